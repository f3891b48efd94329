"""Repeats the body of a loop, so that one iteration does the work of several."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from payload_ir.analysis.indices.affine_maps import Inputs, composed
from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.indices.trip_counts import constant_trip_counts, trip_count_map
from payload_ir.dialects import affine, arith, scf
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineDim
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import index
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import CountingLoop
from payload_ir.transforms.building.affine import apply_op
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.loops import ranges
from payload_ir.transforms.loops.promotion import promote_if_one_iteration

Advance = Callable[[Builder, Value, int], Value]
"""Builds the value that a counter has some of the original steps later."""

_WIDE_ENOUGH = 32
"""A dynamic step of this many bits is taken not to overflow when it is multiplied by the factor."""


def unroll(rewriter: Rewriter, loop: scf.For | affine.For, factor: int) -> None:
    """A second loop does the iterations that are left over. Either loop gives way to its body if it runs once.

    for i = 0 to 5 { body(i) }   ->   for i = 0 to 4 step 2 { body(i); body(i + 1) }; body(4)
    """
    body = loop.body.entry
    if factor > 1 and body.first is not body.last and _has_enough_iterations(loop, factor):
        check_copies(loop, factor)
        _repeat_body(rewriter, loop, factor, lengthen_step(rewriter, loop, factor))
    promote_if_one_iteration(rewriter, loop)


def _has_enough_iterations(loop: scf.For | affine.For, factor: int) -> bool:
    if isinstance(loop, scf.For):
        return (known := ranges.static_range(loop)) is None or bool(known[factor - 1 :])
    if (trips := constant_trip_counts(loop)[0]) is not None and trips < factor:
        raise Refusal(f"the factor {factor} exceeds its {trips} iterations", loop.location)
    return True


def lengthen_step(rewriter: Rewriter, loop: scf.For | affine.For, factor: int) -> Advance:
    """Makes the loop visit the first of each whole group of `factor` iterations. A second loop does the rest."""
    if isinstance(loop, scf.For):
        return _lengthen_scf_step(rewriter, loop, factor)
    return _lengthen_affine_step(rewriter, loop, factor)


def _lengthen_scf_step(rewriter: Rewriter, loop: scf.For, factor: int) -> Advance:
    builder, step, known = rewriter.before(loop), loop.step, ranges.static_range(loop)
    long_step = _multiplied_step(builder, loop, factor)
    split: Value | None = None
    if known is None:
        split = _end_of_whole_groups(builder, loop, factor)
    elif (end := known[factor - 1 :: factor][-1] + known.step) < known.stop:
        split = number_constant(builder, end, step.type)
    if split is not None:
        promote_if_one_iteration(rewriter, ranges.split_off_rest(rewriter, loop, {"upper": split}, {"lower": split}))
    rewriter.update(loop, step=long_step)

    def advance(builder: Builder, counter: Value, steps: int) -> Value:
        distance = builder.value(arith.MulI(lhs=step, rhs=number_constant(builder, steps, step.type)))
        return builder.value(arith.AddI(lhs=counter, rhs=distance))

    return advance


def _multiplied_step(builder: Builder, loop: scf.For, factor: int) -> Value:
    step, type = ranges.checked_step(loop), loop.step.type
    if step is None and ranges.counter_width(loop) < _WIDE_ENOUGH:
        raise Refusal(f"its step is dynamic, and {factor} times that may not fit in '{type}'", loop.location)
    if (step or 1) * factor not in ranges.counter_values(loop):
        raise Refusal(f"{factor} times its step does not fit in '{type}'", loop.location)
    if step is None:
        return builder.value(arith.MulI(lhs=loop.step, rhs=number_constant(builder, factor, type)))
    return number_constant(builder, step * factor, type)


def _end_of_whole_groups(builder: Builder, loop: scf.For, factor: int) -> Value:
    """Where the counter stands once fewer than `factor` iterations are left. Unfolded, as mlir-opt builds it."""

    def compute(kind: type[arith.IntegerBinary], lhs: Value, rhs: Value) -> Value:
        return builder.value(kind(lhs=lhs, rhs=rhs))

    constant = partial(number_constant, builder, type=loop.step.type)
    if ranges.counts_in_index(loop):
        # With a step of 1, a negative count stays negative, and both loops are empty as they should be.
        upper = loop.upper if ranges.checked_step(loop) == 1 else ranges.clamped_upper(builder, loop)
        span = compute(arith.SubI, upper, loop.lower)
        rounded_up = compute(arith.AddI, span, compute(arith.SubI, loop.step, constant(1)))
        count = compute(arith.DivUI, rounded_up, loop.step)
        left_over = compute(arith.RemSI, count, constant(factor))
    else:
        span = compute(arith.SubI, ranges.clamped_upper(builder, loop), loop.lower)
        count = compute(arith.CeilDivUI, span, loop.step)
        left_over = compute(arith.RemUI, count, constant(factor))
    return compute(arith.AddI, loop.lower, compute(arith.MulI, compute(arith.SubI, count, left_over), loop.step))


def _lengthen_affine_step(rewriter: Rewriter, loop: affine.For, factor: int) -> Advance:
    step, counts = loop.step, trip_count_map(loop)
    if step * factor >= 1 << index.width - 1:
        raise Refusal(f"{factor} times its step does not fit in 'index'", loop.location)
    if counts is None or any(count.largest_known_divisor % factor for count in counts.map.results):
        if counts is None or len(counts.map.results) > 1:
            raise Refusal("a bound is a min or a max, so the iterations left over have no affine start", loop.location)
        promote_if_one_iteration(rewriter, _split_off_affine_rest(rewriter, loop, counts, factor))
    rewriter.update(loop, step=step * factor)

    def advance(builder: Builder, counter: Value, steps: int) -> Value:
        return apply_op(builder, AffineDim(0) + steps * step, [counter])

    return advance


def _split_off_affine_rest(rewriter: Rewriter, loop: affine.For, counts: BoundMap, factor: int) -> affine.For:
    inputs = Inputs()
    (lower,), (count,) = inputs.adopt(loop.lower), inputs.adopt(counts)
    split = lower + (count - count % factor) * loop.step
    end = composed(inputs.bind([split]))
    start = end if proves(counts, ">=", 0) else composed(inputs.bind([split, lower]))
    return ranges.split_off_rest(
        rewriter,
        loop,
        {"upper_map": end.map, "upper_operands": end.operands},
        {"lower_map": start.map, "lower_operands": start.operands},
    )


def check_copies(loop: CountingLoop, factor: int) -> None:
    check_new_ops(loop, len(loop.walk()) * factor, f"{factor} copies of its body")


def _repeat_body(rewriter: Rewriter, loop: CountingLoop, factor: int, advance: Advance) -> None:
    *ops, terminator = loop.regions[0].entry.ops
    builder, is_counter_used, carried = rewriter.before(terminator), loop.induction_variable.is_used, loop.yielded
    for steps in range(1, factor):
        values: dict[Value, Value] = dict(zip(loop.iter_args, carried, strict=True))
        if is_counter_used:
            values[loop.induction_variable] = advance(builder, loop.induction_variable, steps)
        for op in ops:
            builder.clone(op, values)
        carried = tuple(values.get(value, value) for value in loop.yielded)
    rewriter.modify(terminator, operands=carried)
