"""The ranges of a structured op's loops, as numbers or values."""

from __future__ import annotations

from payload_ir.dialects import linalg
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import shapes


def loop_range(builder: Builder, op: linalg.Structured, loop: int) -> Mixed:
    """How many times a loop runs. It starts at 0, and its step is 1."""
    return shapes.dim(builder, *op.dims_spanned_by(loop)[0])


def loop_ranges(builder: Builder, op: linalg.Structured) -> list[Mixed]:
    """Any `dim` ops come in the order of the operands, as in mlir-opt's output."""
    in_operand_order = dict.fromkeys(loop for map in op.indexing_maps for loop in map.dim_positions)
    ranges = {loop: loop_range(builder, op, loop) for loop in in_operand_order if loop is not None}
    return [ranges[loop] for loop in range(op.num_loops)]
