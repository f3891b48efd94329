"""Runs a structured op on dense local copies of its subviews."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from payload_ir.analysis.indices.bounds import Size, constant_value, full_tile_bound
from payload_ir.analysis.linalg.overlap import overlapping_buffers
from payload_ir.dialects import arith, linalg, memref
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.data_layout import element_stride
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import DYNAMIC, MemRefType, i8
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import as_values, constant, index_constant
from payload_ir.transforms.padding.neutrality import check_extra_iterations, harmless_padding


class PromotionOptions(NamedTuple):
    operands: Collection[int]
    """The operands to promote, as far as they are subviews."""
    full_tiles: Collection[int] = ()
    """The operands for which the op gets the whole buffer, with padding, and not just the part that was copied."""
    exact_sizes: bool = False
    """Whether a buffer has the size of its subview, and not the upper bound of that."""
    on_stack: bool = False
    memory_space: Attribute | None = None
    alignment: int | None = None


_WITH_EQUAL_SHAPES = (linalg.Broadcast, linalg.Map, linalg.Reduce, linalg.Transpose)
"""These need a size to be static in all of their operands or in none."""

_Sizes = Mapping[int, Sequence[int | None]]
"""The static sizes of each operand's buffer, with None for one that is the subview's own."""


def promote(rewriter: Rewriter, op: linalg.Structured, options: PromotionOptions) -> None:
    """Copies subviews into new buffers before the op, and those of its inits back after it.

    op ins(%a) outs(%b)    ->    copy %a to %x, copy %b to %y
                                 op ins(%x) outs(%y)
                                 copy %y to %b, free %x and %y
    """
    sizes = _buffer_sizes(op, options)
    if overlap := overlapping_buffers(op, sizes.keys(), rewriter.analyses):
        raise Refusal(f"{overlap}, and a copy would miss writes to it", op.location)
    padding = _padding(op, sizes, [position for position in sizes if position in options.full_tiles])

    builder, operands = rewriter.before(op), list(op.operands)
    storage, parts = [], {}
    for position, bounds in sizes.items():
        own = shapes.sizes(builder, op.operands[position])
        full = [size if bound is None else bound for size, bound in zip(own, bounds, strict=True)]
        view = _allocate(builder, linalg.scalar_type(op.operands[position]), full, options)
        storage.append(view.source)
        parts[position] = shapes.take_slice(builder, view.result, Slice.at_origin(as_values(builder, own)))
        operands[position] = view.result if position in options.full_tiles else parts[position]
        if isinstance(op, _WITH_EQUAL_SHAPES) and len(sizes) < len(op.operands):
            type = operands[position].type_as(MemRefType).replace(shape=linalg.shape_of(op.operands[position]))
            operands[position] = shapes.cast(builder, operands[position], type)
        if value := padding.get(position):
            builder.insert(linalg.Fill(inputs=[constant(builder, value)], inits=[view.result]))
    after = rewriter.after(op)
    for position, part in parts.items():
        if _needs_old_contents(op, position):
            builder.insert(linalg.Copy(inputs=[op.operands[position]], inits=[part]))
        if position in op.init_positions:
            after.insert(linalg.Copy(inputs=[part], inits=[op.operands[position]]))
    for buffer in () if options.on_stack else storage:
        after.insert(memref.Dealloc(memref=buffer))
    rewriter.modify(op, operands=operands)


def _needs_old_contents(op: linalg.Structured, position: int) -> bool:
    """An init that is not read must still keep the elements that no iteration writes. Named ops get every copy."""
    is_partly_written = position in op.init_positions and not op.indexing_maps[position].is_permutation
    return not isinstance(op, linalg.Generic) or op.body.arguments[position].is_used or is_partly_written


def _buffer_sizes(op: linalg.Structured, options: PromotionOptions) -> _Sizes:
    if not op.on_buffers:
        raise Refusal("it works on tensors: bufferize it first, or pad it", op.location)
    sizes = {}
    for position, operand in enumerate(op.operands):
        if position in options.operands and isinstance(operand.producer, memref.SubView):
            if element_stride(element := linalg.scalar_type(operand)) is None:
                raise Refusal(f"'{element}', the element of operand #{position}, has no known size", op.location)
            dims = range(len(linalg.shape_of(operand)))
            sizes[position] = [None if options.exact_sizes else full_tile_bound(Size(operand, dim)) for dim in dims]
    if not sizes:
        raise Refusal("none of the operands to promote comes from a memref.subview: tile it first", op.location)
    return sizes


def _padding(op: linalg.Structured, sizes: _Sizes, full_tiles: Sequence[int]) -> dict[int, TypedAttr]:
    """What to fill each full tile with, so that the iterations past its subview change nothing."""
    extents = {
        (position, dim): bound
        for position in full_tiles
        for dim, bound in enumerate(sizes[position])
        if bound is not None and constant_value(Size(op.operands[position], dim)) != bound
    }
    loops = {op.indexing_maps[position].dim_positions[dim] for position, dim in extents}
    growing = [loop for loop in range(op.num_loops) if loop in loops]
    for loop in growing:
        _check_agreement(op, loop, extents)
    check_extra_iterations(op, growing)
    values = harmless_padding(op, growing, advice="promote it without full tiles")
    return {position: value for position in full_tiles if isinstance(value := values[position], TypedAttr)}


def _check_agreement(op: linalg.Structured, loop: int, extents: Mapping[tuple[int, int], int]) -> None:
    """A loop that runs over one full tile must find a tile of the same size in every operand that it indexes."""
    seen = set()
    for position, map in enumerate(op.indexing_maps):
        for dim, subscript in enumerate(map.results):
            if loop in subscript.used_dims:
                seen.add(extent := extents.get((position, dim)) if map.dim_positions[dim] == loop else None)
                if extent is None or len(seen) > 1:
                    raise Refusal(
                        f"a full tile makes dimension {loop} run past the end of operand #{position}: "
                        "use full tiles of one size for all operands, or for none",
                        op.location,
                    )


def _allocate(builder: Builder, element: Type, sizes: Sequence[Mixed], options: PromotionOptions) -> memref.View:
    extents = as_values(builder, sizes)
    factors = [*extents, index_constant(builder, element_stride(element) or 0)]
    length = reduce(lambda lhs, rhs: builder.fold(arith.MulI(lhs=lhs, rhs=rhs)), factors)
    static = constant_int(length)
    type = MemRefType((DYNAMIC if static is None else static,), i8, None, options.memory_space)
    kind = memref.Alloca if options.on_stack else memref.Alloc
    storage: Value = builder.value(kind.of(type, [length] if static is None else [], options.alignment))
    viewed = type.replace(shape=(DYNAMIC,) * len(sizes), element=element)
    start = index_constant(builder, 0)
    return builder.insert(memref.View(source=storage, byte_shift=start, dynamic_sizes=extents, result_types=[viewed]))
