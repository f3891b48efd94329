"""`tensor.concat` as insertions of slices."""

from __future__ import annotations

from payload_ir.dialects import tensor
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes

DECOMPOSE_CONCAT = PatternSet()


@DECOMPOSE_CONCAT.of(tensor.Concat)
def _insert_each_input(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """`concat(a, b)` becomes `insert_slice b into (insert_slice a into empty)`."""
    builder, type = rewriter.before(op), op.result.type_as(TensorType)
    places: list[Slice] = []
    end: Mixed = 0
    for part in op.inputs:
        sizes = shapes.sizes(builder, part)
        places.append(Slice.of([end if dim == op.dim else 0 for dim in range(type.rank)], sizes))
        end = affine.apply(builder, lambda start, size: start + size, [end, sizes[op.dim]])
    sizes = [end if dim == op.dim else size for dim, size in enumerate(places[0].sizes)]
    whole = builder.value(tensor.Empty.of(sizes, type.element, type.encoding))
    for part, place in zip(op.inputs, places, strict=True):
        if not place.overrun(whole.type_as(TensorType).shape):  # as an empty part at the very end does
            whole = builder.value(tensor.InsertSlice.of(part, whole, place))
    rewriter.replace(op, [shapes.cast(builder, whole, type)])
    return True
