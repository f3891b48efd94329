"""Makes the copy that an insertion implies explicit, and turns copies of buffers into `memref.copy`."""

from __future__ import annotations

from payload_ir.dialects import linalg, memref
from payload_ir.dialects.tensor.shaping import SliceInsertion
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.types import MemRefType, element_type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.motion import place_before


def insert_slice_to_copy(rewriter: Rewriter, op: SliceInsertion) -> linalg.Copy:
    """Copies the source into the slice that it is to replace, and inserts the result. A source that is a copy stays.

    insert_slice x into d[s]    ->    insert_slice copy(x to d[s]) into d[s]
    """
    if isinstance(op.source.producer, linalg.Copy):
        return op.source.producer
    builder = rewriter.before(place_before(op))
    place = shapes.take_slice(builder, op.dest, op.slice, op.part_type.shape)
    copy = builder.insert(linalg.Copy(inputs=[op.source], inits=[shapes.cast(builder, place, op.source.type)]))
    rewriter.update(op, source=copy.results[0])
    return copy


def copy_to_memref_copy(rewriter: Rewriter, op: linalg.Copy) -> memref.Copy:
    """Replaces a `linalg.copy` between buffers of one element type."""
    source, dest = op.operands
    if op.results:
        raise Refusal("cannot transform a linalg.copy on tensors into a memref.copy", op.location)
    if not isinstance(source.type, MemRefType):
        raise Refusal("cannot transform a linalg.copy which input has no shape", op.location)
    if source.type.element is not element_type(dest.type):
        raise Refusal("cannot transform a linalg.copy with different source and destination element types", op.location)
    rewriter.replace(op, copy := memref.Copy(source=source, target=dest))
    return copy
