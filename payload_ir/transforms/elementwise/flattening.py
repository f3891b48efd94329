"""Merges all loops of an elementwise op into one."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, linalg, memref, tensor
from payload_ir.dialects.linalg.named import FixedLoops
from payload_ir.dialects.memref.layouts import collapsed_type
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.types import DYNAMIC, MemRefType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building.arith import as_value
from payload_ir.transforms.structured.generalization import generic_like
from payload_ir.transforms.structured.ranges import loop_ranges


def flatten(rewriter: Rewriter, op: linalg.Structured) -> linalg.Structured:
    """`add(a: 4x8, b: 4x8)` becomes `expand(add(collapse(a): 32, collapse(b): 32))`."""
    if op.num_loops <= 1:
        return op
    groups = [list(range(op.num_loops))]
    for position, (operand, map) in enumerate(zip(op.operands, op.indexing_maps, strict=True)):
        if map.results and not map.is_identity:
            raise Refusal(f"operand #{position} is transposed or broadcast", op.location)
        if (
            map.results
            and isinstance(type := operand.type, MemRefType)
            and not collapsed_type(type, groups, proven=True)
        ):
            raise Refusal(f"operand #{position} is not known to be contiguous", op.location)

    builder, collapse = rewriter.before(op), tensor.CollapseShape if op.results else memref.CollapseShape
    ranges = loop_ranges(builder, op) if op.index_ops or op.results else []
    operands = [
        builder.value(collapse(source=operand, reassociation=groups)) if linalg.shape_of(operand) else operand
        for operand in op.operands
    ]
    flat = _with_one_loop(rewriter, op, operands)
    if flat.index_ops:
        _delinearize_counters(rewriter, flat, ranges)
    results = []
    for new, old in zip(flat.results, op.results, strict=True):
        shape = linalg.shape_of(old)
        sizes = [as_value(builder, n) if size == DYNAMIC else size for size, n in zip(shape, ranges, strict=True)]
        results.append(builder.value(tensor.ExpandShape.of(new, groups, sizes)))
    rewriter.replace(op, results)
    return flat


def _with_one_loop(rewriter: Rewriter, op: linalg.Structured, operands: Sequence[Value]) -> linalg.Structured:
    """A named op keeps its name, unless that or its attributes tell the rank."""
    if isinstance(op, FixedLoops | linalg.Transpose | linalg.Broadcast | linalg.Reduce | linalg.Generic):
        maps = [AffineMap.minor_identity(1, len(linalg.shape_of(operand))) for operand in operands]
        return generic_like(rewriter, op, operands, maps, [linalg.PARALLEL])
    inputs, inits = operands[: len(op.inputs)], operands[len(op.inputs) :]
    flat = rewriter.rebuild(op, types_of(inits if op.results else ()), inputs=inputs, inits=inits)
    if "indexing_maps" in flat.attributes:
        rewriter.update(flat, indexing_maps=[AffineMap.minor_identity(1, len(linalg.shape_of(v))) for v in operands])
    return flat


def _delinearize_counters(rewriter: Rewriter, op: linalg.Structured, ranges: Sequence[Mixed]) -> None:
    old, builder = op.index_ops, rewriter.at_start(op.body)
    rest, counters = builder.value(linalg.Index(dim=0)), list[Value]()
    for extent in reversed(ranges[1:]):
        size = as_value(builder, extent)
        counters.insert(0, builder.fold(arith.RemSI(lhs=rest, rhs=size)))
        rest = builder.fold(arith.DivSI(lhs=rest, rhs=size))
    for index in old:
        rewriter.replace(index, [[rest, *counters][index.dim]])
