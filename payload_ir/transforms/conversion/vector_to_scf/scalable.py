"""Splits the write of a vector whose leading dimension is scalable, which LLVM has no type for."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.vector.contents import mask_sizes, vscale_multiple
from payload_ir.dialects import arith, vector
from payload_ir.ir.graph import Value
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.building.vector import create_mask
from payload_ir.transforms.conversion.vector_to_scf.rows import Counting, Rows


def write_columns(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """Writes each column of the vector before its transpose.

    transfer_write (transpose %v), %m[%i, %j]    ->    for %c = 0 to 4 * vscale {
      : vector<[4]x2xf32>                                transfer_write [%v[0, %c], %v[1, %c]], %m[%i + %c, %j] }
    """
    transpose = op.vector.producer
    if op.vector_type.scalable != (True, False) or not isinstance(transpose, vector.Transpose):
        return rewriter.no_match("it does not write a transpose with a scalable and then a fixed dimension")
    if not op.permutation_map.is_identity or not op.is_in_bounds or list(transpose.permutation) != [1, 0]:
        return rewriter.no_match("its map is no identity, it may be out of bounds, or its transpose does nothing")
    sizes = mask_sizes(op.mask) if op.mask else None
    if op.mask and sizes is None:
        return rewriter.no_match("its mask is not given by sizes")
    builder, (height, width) = rewriter.before(op), vector.dims_of(op.vector.type)
    check_new_ops(op, 2 * width.size, "unrolling the transfer")
    lines = [builder.value(vector.Extract.of(transpose.source, [line])) for line in range(width.size)]
    counting = Counting.along(builder, height)
    if op.mask and sizes:
        counting = counting._replace(end=_unmasked_count(builder, op.mask, sizes[0], height, counting.end))
    rows, mask = Rows.of(op, 1), create_mask(builder, sizes[1:], [width]) if sizes else None

    def iteration(builder: Builder, column: Value, *tensors: Value) -> Sequence[Value]:
        row = rows.inner(tensors[0] if tensors else op.base, rows.indices_of(builder, column), mask)
        elements = [builder.value(vector.Extract.of(line, [column])) for line in lines]
        return row.write(builder, builder.value(vector.FromElements(elements=elements, result_types=[row.type])))

    rewriter.replace(op, counting.loop(builder, [op.base] * len(op.results), iteration))
    return True


def _unmasked_count(builder: Builder, mask: Value, size: Mixed, dim: vector.Dim, lanes: Value) -> Value:
    """The size of a mask may exceed the dimension, and then stands for all lanes."""
    if isinstance(mask.producer, vector.ConstantMask) and size:
        return lanes
    factor = size if isinstance(size, int) else vscale_multiple(size)
    if factor is not None and factor <= dim.size:
        return as_value(builder, size)
    return builder.value(arith.MinSI(lhs=as_value(builder, size), rhs=lanes))
