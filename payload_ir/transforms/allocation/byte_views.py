"""Taking a buffer from a block of bytes, in place of allocating it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.bounds import Size, largest_at
from payload_ir.dialects import bufferization, memref
from payload_ir.ir.data_layout import buffer_bytes, element_stride, layout_of
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import DYNAMIC, MemRefType, i8
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import merge_mixed
from payload_ir.transforms.building.shapes import dynamic_sizes

Allocating = memref.Alloc | memref.Alloca | bufferization.Clone

MALLOC_ALIGNMENT = 16
"""What `malloc` gives unasked, and code that casts a buffer to vectors relies on."""
MOST_BYTES_ON_STACK = 1 << 16
"""What a transform may add to the stack unasked."""
_LARGEST_BOUND = 1 << 32
"""A bound of this many bytes says what an integer type can hold, rather than what a program needs."""


class Room(NamedTuple):
    """Enough for a buffer at its largest, in bytes."""

    size: int
    alignment: int


def room_for(op: Allocating) -> Room:
    """Raises a `Refusal` where no number of bytes is known to be enough. Even an empty buffer gets an address."""
    if not isinstance(op.results[0].type, MemRefType):
        raise Refusal("its rank is not known", op.location)
    type = _allocated_type(op)
    if (element := layout_of(type.element)) is None:
        raise Refusal(f"the size of a '{type.element}' is not known", op.location)
    shape = list(type.shape)
    for position, dim in enumerate(type.dynamic_dims):
        length = Size(op.input, dim) if isinstance(op, bufferization.Clone) else op.dynamic_sizes[position]
        if (bound := largest_at(length, op)) is None:
            raise Refusal(f"its size in dimension {dim} has no known bound", op.location)
        shape[dim] = max(bound, 0)
    size = buffer_bytes(type.replace(shape=tuple(shape)))
    if size is None or (layout := type.strided) is None or (type.layout is not None and DYNAMIC in layout.strides):
        raise Refusal("its layout has no constant strides and offset", op.location)
    if not type.is_static and size >= _LARGEST_BOUND:
        raise Refusal(f"the bound on its size, {size:,} bytes, is too large to set aside", op.location)
    size = max(size, 1)
    stated = 1 if isinstance(op, bufferization.Clone) else op.alignment or 1
    return Room(size, max(stated, element.alignment, min(1 << size.bit_length() - 1, MALLOC_ALIGNMENT)))


def bytes_type(size: int, memory_space: Attribute | None) -> MemRefType:
    return MemRefType((size,), i8, None, memory_space)


def view_instead(
    builder: Builder, op: Allocating, source: Value, offset: Value, attributes: Mapping[str, Attribute]
) -> Value:
    """What the op gives, but at an offset in some bytes. A view has no layout, so a cast adds any."""
    type = _allocated_type(op)
    sizes = dynamic_sizes(builder, op.input) if isinstance(op, bufferization.Clone) else op.dynamic_sizes

    def view(viewed: MemRefType, sizes: Sequence[Value]) -> Value:
        made = memref.View(
            source=source, byte_shift=offset, dynamic_sizes=sizes, attributes=dict(attributes), result_types=[viewed]
        )
        return builder.value(made)

    if type.layout is None:
        buffer = view(type, sizes)
    else:
        layout, stride = type.strided, element_stride(type.element)
        assert layout is not None and stride is not None
        flat = view(type.replace(shape=(room_for(op).size // stride,), layout=None), ())
        shape = merge_mixed(type.shape, sizes)
        buffer = builder.value(memref.ReinterpretCast.of(flat, layout.offset, shape, layout.strides, type))
    if isinstance(op, bufferization.Clone):
        builder.insert(memref.Copy(source=op.input, target=buffer))
    return buffer if type is op.results[0].type else builder.value(memref.Cast.of(buffer, op.results[0].type))


def _allocated_type(op: Allocating) -> MemRefType:
    """A clone is contiguous if its type allows."""
    type = op.results[0].type_as(MemRefType)
    plain = type.replace(layout=None)
    return plain if isinstance(op, bufferization.Clone) and memref.Cast.is_legal(plain, type) else type
