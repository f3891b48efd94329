"""Rewrites affine ops into those of arith, scf, memref and vector."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from payload_ir.dialects import affine, arith, memref, scf, vector
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import ModelTable
from payload_ir.transforms.building.affine_expansion import expand_map
from payload_ir.transforms.building.arith import bool_constant, index_constant
from payload_ir.transforms.building.reductions import can_reduce, neutral_element, reduce_pair
from payload_ir.transforms.conversion.affine_indices import check_divisors, delinearize, extremum, linearize

_LOWERINGS = ModelTable[Callable[[Any, Builder], Operation | Sequence[Value]]]()
"""`(op, builder)` gives what replaces the op."""


@define_pass("lower-affine")
def lower_affine(rewriter: Rewriter, root: Operation) -> None:
    """Rewrites affine ops into those of arith, scf, memref and vector."""
    ops = [op for op in root.walk() if op.dialect == "affine" and op is not root and not isinstance(op, affine.Yield)]
    for op in ops:
        check_divisors(op)
        for kind, type in zip(op.reductions, op.result_types, strict=True) if isinstance(op, affine.Parallel) else ():
            if not can_reduce(kind, type):
                raise Refusal(f"arith has no '{kind}' reduction of '{type}' with a neutral element", op.location)
    for op in ops:
        lowering = _LOWERINGS.get(op)
        assert lowering is not None
        rewriter.replace(op, lowering(op, rewriter.before(op)))


@_LOWERINGS.of(affine.Apply)
def _apply(op: affine.Apply, builder: Builder) -> Sequence[Value]:
    return expand_map(builder, *op.bound_map)


@_LOWERINGS.of(affine.Extremum)
def _extremum(op: affine.Extremum, builder: Builder) -> Sequence[Value]:
    return [extremum(builder, arith.MaxSI if isinstance(op, affine.Max) else arith.MinSI, op.bound_map)]


@_LOWERINGS.of(affine.DelinearizeIndex)
def _delinearize(op: affine.DelinearizeIndex, builder: Builder) -> Sequence[Value]:
    return delinearize(builder, op.linear_index, op.inner_basis) if op.results else ()


@_LOWERINGS.of(affine.LinearizeIndex)
def _linearize(op: affine.LinearizeIndex, builder: Builder) -> Sequence[Value]:
    return [linearize(builder, op.digits, op.inner_basis, disjoint=op.disjoint)]


# Control flow


def _limits(builder: Builder, lower: BoundMap, upper: BoundMap) -> tuple[Value, Value]:
    return extremum(builder, arith.MaxSI, lower), extremum(builder, arith.MinSI, upper)


def _take_regions(builder: Builder, new: Operation, old: Operation) -> Operation:
    builder.insert(new)
    for source, target in zip(old.regions, new.regions, strict=True):
        builder.rewriter.move_blocks(source, target)
    return new


def _yield_as_scf(rewriter: Rewriter, op: Operation) -> None:
    for leave in [block.terminator for region in op.regions for block in region.blocks]:
        rewriter.replace(leave, scf.Yield(values=leave.operands))


@_LOWERINGS.of(affine.For)
def _for(loop: affine.For, builder: Builder) -> Operation:
    (lower, upper), step = _limits(builder, loop.lower, loop.upper), index_constant(builder, loop.step)
    _yield_as_scf(builder.rewriter, loop)
    new = scf.For.create([lower, upper, step, *loop.inits], loop.result_types, regions=[Region()])
    return _take_regions(builder, new, loop)


@_LOWERINGS.of(affine.If)
def _if(op: affine.If, builder: Builder) -> Operation:
    zero, holds = index_constant(builder, 0), None
    for constraint, is_equality in zip(op.condition.constraints, op.condition.equalities, strict=True):
        (value,) = expand_map(builder, op.constraints.map.with_results([constraint]), op.operands)
        test = builder.value(arith.CmpI(predicate="eq" if is_equality else "sge", lhs=value, rhs=zero))
        holds = test if holds is None else builder.value(arith.AndI(lhs=holds, rhs=test))
    _yield_as_scf(builder.rewriter, op)
    new = scf.If.create([holds or bool_constant(builder, True)], op.result_types, regions=[Region(), Region()])
    return _take_regions(builder, new, op)


@_LOWERINGS.of(affine.Parallel)
def _parallel(loop: affine.Parallel, builder: Builder) -> Operation | Sequence[Value]:
    rewriter, body = builder.rewriter, loop.body.entry
    if not loop.steps:
        return builder.inline_body(body)
    lower, upper = zip(*[_limits(builder, *limits) for limits in loop.limits], strict=True)
    steps = [index_constant(builder, step) for step in loop.steps]
    inits = [neutral_element(builder, *pair) for pair in zip(loop.reductions, loop.result_types, strict=True)]
    rewriter.replace(body.terminator, reduce := scf.Reduce.of(body.terminator.operands))
    for kind, reduction in zip(loop.reductions, reduce.reductions, strict=True):
        inside = rewriter.at_end(reduction.entry)
        inside.insert(scf.ReduceReturn(value=reduce_pair(inside, kind, *reduction.entry.arguments)))
    new = scf.Parallel(lower=lower, upper=upper, step=steps, inits=inits, body=Region(), result_types=loop.result_types)
    return _take_regions(builder, new, loop)


# Memory

_ACCESSES: dict[type[Operation], type[Operation]] = {
    affine.Load: memref.Load,
    affine.Store: memref.Store,
    affine.Prefetch: memref.Prefetch,
    affine.VectorLoad: vector.Load,
    affine.VectorStore: vector.Store,
}


@_LOWERINGS.of(affine.Access)
def _access(op: affine.Access, builder: Builder) -> Operation:
    operands = [*op.operands[: op.positions_of("indices").start], *expand_map(builder, *op.subscripts)]
    kept = {key: op.attributes[key] for key in sorted(op.definition.property_keys) if key != "map"}
    return _ACCESSES[type(op)].create(operands, op.result_types, kept)


@_LOWERINGS.of(affine.DmaStart, affine.DmaWait)
def _dma(op: affine.DmaStart | affine.DmaWait, builder: Builder) -> Operation:
    *ends, tag = [[buffer, *expand_map(builder, *subscripts)] for buffer, subscripts in op.elements]
    if not ends:
        return memref.DmaWait.create([*tag, *op.counts])
    return memref.DmaStart.create([*ends[0], *ends[1], op.counts[0], *tag, *op.counts[1:]])
