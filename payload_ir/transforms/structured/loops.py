"""Turns structured ops on buffers into loops of loads and stores."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg, memref, scf
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import MemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building import affine
from payload_ir.transforms.building.arith import as_values
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.structured.ranges import loop_ranges

TO_LOOPS = PatternSet()


def convert_to_loops(rewriter: Rewriter, op: linalg.Structured) -> list[scf.For]:
    """Replaces an op by one `scf.for` for each of its loops, and gives those, outermost first.

    linalg.exp ins(a) outs(b)    ->    for i = 0 to n: store(exp(load a[i]), b[i])
    """
    if op.results:
        raise Refusal("unable to lower to loops operations with return values", op.location).advise(
            "bufferize the op first"
        )
    builder, loops = rewriter.before(op), []
    for lower, upper, step in [as_values(builder, (0, size, 1)) for size in loop_ranges(builder, op)]:
        loops.append(builder.insert(scf.For.of(lower, upper, step)))
        builder = rewriter.before(rewriter.at_end(loops[-1].body.entry).insert(scf.Yield()))
    _build_one_iteration(builder, op, [loop.induction_variables[0] for loop in loops])
    rewriter.erase(op)
    return loops


def _build_one_iteration(builder: Builder, op: linalg.Structured, point: Sequence[Value]) -> None:
    values: dict[Value, Value] = {index.result: point[index.dim] for index in op.index_ops}
    for operand, map, argument in zip(op.operands, op.indexing_maps, op.body.arguments, strict=True):
        if not isinstance(operand.type, MemRefType):
            values[argument] = operand
        elif argument.is_used:
            values[argument] = builder.value(memref.Load(memref=operand, indices=_subscripts(builder, map, point)))
    for scalar_op in op.body.ops[:-1]:
        if not isinstance(scalar_op, linalg.Index):
            builder.clone(scalar_op, values)
    for value, init, map in zip(op.yielded, op.inits, op.init_maps, strict=True):
        indices = _subscripts(builder, map, point)
        builder.insert(memref.Store(value=values.get(value, value), memref=init, indices=indices))


def _subscripts(builder: Builder, map: AffineMap, point: Sequence[Value]) -> list[Value]:
    return as_values(builder, affine.apply_each(builder, map, point))


@TO_LOOPS.of(linalg.Structured)
def _convert_op_on_buffers(op: linalg.Structured, rewriter: Rewriter) -> bool:
    if op.results:
        return rewriter.no_match("it works on tensors")
    convert_to_loops(rewriter, op)
    return True


@define_pass("convert-linalg-to-loops")
def convert_linalg_to_loops(rewriter: Rewriter, root: Operation) -> None:
    """Turns every structured op on buffers into `scf.for` loops."""
    apply_patterns(rewriter, root, TO_LOOPS)
