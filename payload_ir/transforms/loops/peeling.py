"""Moves the first iteration of a loop, or its last and partial one, into a loop of its own."""

from __future__ import annotations

from functools import partial

from payload_ir.analysis.indices.affine_maps import composed
from payload_ir.analysis.indices.bounds import Facts, proves
from payload_ir.dialects import affine, arith, scf
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineExpr, AffineMap, symbol_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.affine import maximum, minimum
from payload_ir.transforms.building.arith import as_value, number_constant
from payload_ir.transforms.loops import ranges
from payload_ir.transforms.loops.simplification import decide_extremum

_LOWER, _UPPER, _STEP = symbol_exprs(3)


def peel_last(rewriter: Rewriter, loop: scf.For) -> scf.For:
    """Leaves the loop only whole steps, and gives the loop after it that does the rest.

    for i = 0 to 10 step 4   ->   for i = 0 to 8 step 4; for i = 8 to 10 step 4

    Each `affine.min` or `affine.max` inside that this decides, such as the size of a tile, is simplified.
    """
    known = ranges.static_range(loop)
    if known is not None and not known:
        raise Refusal("it has no iterations", loop.location)
    excess = composed(_over_bounds(loop, (_UPPER - _LOWER) % _STEP)).map.single_constant
    if ranges.checked_step(loop) == 1 or (excess == 0 if known is None else known[-1] + known.step == known.stop):
        raise Refusal("its step divides its range already", loop.location)
    upper, split = loop.upper, _end_of_whole_steps(rewriter.before(loop), loop)
    rest = ranges.split_off_rest(rewriter, loop, {"upper": split}, {"lower": split})
    for part in (loop, rest) if ranges.counts_in_index(loop) else ():
        for op in part.walk(affine.Extremum):
            decide_extremum(op, rewriter, partial(_assume_room, loop=part, end=upper, is_whole=part is loop))
    return rest


def _assume_room(facts: Facts, loop: scf.For, end: Value, is_whole: bool) -> None:
    """States that `counter + step <= end` in the main loop, and the opposite in the peeled one."""
    counter, step = symbol_exprs(2)
    following = BoundMap(AffineMap.of(0, 2, [counter + step]), (loop.induction_variable, loop.step))
    if is_whole:
        facts.at_most(following, end)
    else:
        facts.at_most(end, following, gap=1)


def _end_of_whole_steps(builder: Builder, loop: scf.For) -> Value:
    if (known := ranges.static_range(loop)) is not None:
        return number_constant(builder, known[-1], loop.step.type)
    if ranges.counts_in_index(loop):
        split = _apply(builder, loop, _UPPER - (_UPPER - _LOWER) % _STEP)
        return split if ranges.never_runs_backwards(loop) else as_value(builder, maximum(builder, [split, loop.lower]))
    upper = ranges.clamped_upper(builder, loop)
    excess = builder.value(arith.RemUI(lhs=builder.value(arith.SubI(lhs=upper, rhs=loop.lower)), rhs=loop.step))
    return builder.value(arith.SubI(lhs=upper, rhs=excess))


def peel_first(rewriter: Rewriter, loop: scf.For) -> scf.For:
    """Gives the loop before this one that does the first iteration, if there is one.

    for i = 0 to 10 step 4   ->   for i = 0 to 4 step 4; for i = 4 to 10 step 4
    """
    builder, known = rewriter.before(loop), ranges.static_range(loop)
    if known is not None and not known[1:]:
        raise Refusal("it has at most one iteration", loop.location)
    if known is not None:
        split = end = number_constant(builder, known[1], loop.step.type)
    elif ranges.counts_in_index(loop):
        split = end = _apply(builder, loop, _LOWER + _STEP)
        if not proves(loop.lower, "<", loop.upper):
            end = as_value(builder, minimum(builder, [split, loop.upper]))
    else:
        span = builder.value(arith.SubI(lhs=ranges.clamped_upper(builder, loop), rhs=loop.lower))
        split = end = builder.value(arith.AddI(lhs=loop.lower, rhs=builder.value(arith.MinUI(lhs=span, rhs=loop.step))))
    first = builder.clone(loop)
    rewriter.update(first, upper=end)
    rewriter.update(loop, lower=split, inits=first.results)
    return first


def _over_bounds(loop: scf.For, expr: AffineExpr) -> BoundMap:
    return BoundMap(AffineMap.of(0, 3, [expr]), (loop.lower, loop.upper, loop.step))


def _apply(builder: Builder, loop: scf.For, expr: AffineExpr) -> Value:
    bound = _over_bounds(loop, expr)
    return builder.fold(affine.Apply(map=bound.map, inputs=bound.operands))
