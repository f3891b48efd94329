"""The ranges and counters of a structured op's loops."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.affine import AffineMap
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine, shapes
from payload_ir.transforms.building.arith import as_value


def loop_range(builder: Builder, op: linalg.Structured, loop: int) -> Mixed:
    """How many times a loop runs. It starts at 0, and its step is 1."""
    return shapes.dim(builder, *op.dims_spanned_by(loop)[0])


def loop_ranges(builder: Builder, op: linalg.Structured) -> list[Mixed]:
    """Any `dim` ops come in the order of the operands, as in mlir-opt's output."""
    in_operand_order = dict.fromkeys(loop for map in op.indexing_maps for loop in map.dim_positions)
    ranges = {loop: loop_range(builder, op, loop) for loop in in_operand_order if loop is not None}
    return [ranges[loop] for loop in range(op.num_loops)]


def substitute_counters(
    rewriter: Rewriter, op: linalg.Structured, counters: AffineMap, symbols: Sequence[Mixed] = ()
) -> None:
    """After the loops of an op have changed, makes each `linalg.index` compute its old value from the new loops."""
    for index in op.index_ops:
        builder, formula = rewriter.before(index), counters.with_results([counters.results[index.dim]])
        new = [builder.value(linalg.Index(dim=dim)) if dim in formula.used_dims else 0 for dim in range(op.num_loops)]
        rewriter.replace(index, [as_value(builder, affine.apply(builder, formula, [*new, *symbols]))])
