"""Builds a pipelined loop: a prologue that fills the pipeline, a kernel, and an epilogue that drains it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from payload_ir.dialects import arith, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.limits import check_new_ops
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.transforms.building.arith import number_constant
from payload_ir.transforms.building.motion import captured_uses
from payload_ir.transforms.loops import ranges
from payload_ir.transforms.loops.pipelining.stages import Stages, choose_stages, origin_of

_Version = tuple[Value, int]
"""A value of the old body, in the iteration of that number."""

_OPS_PER_COUNTER = 3


def pipeline(rewriter: Rewriter, loop: scf.For, interval: int, read_latency: int) -> scf.For:
    """Gives the kernel. A loop that may be too short for its pipeline also stays as it is, in the else of a guard.

    for i = 0 to 8            x0 = load(0)
      x = load(i)      ->     x7 = for i = 0 to 7 iter_args(x = x0) { next = load(i + 1); use(x); yield next }
      use(x)                  use(x7)
    """
    known = ranges.static_range(loop)
    if not (stages := choose_stages(loop, interval, read_latency, rewriter.analyses)):
        raise Refusal("its body is empty", loop.location)
    depth = max(stages.values())
    if known is not None and depth and not known[depth - 1 :]:
        raise Refusal(f"it has {len(known)} iterations, and filling the pipeline takes {depth}", loop.location).advise(
            "raise iteration_interval, or lower read_latency"
        )
    if depth not in ranges.counter_values(loop):
        raise Refusal(f"'{loop.step.type}' cannot count the {depth} iterations that fill the pipeline", loop.location)
    check_new_ops(loop, (depth + 1) * (len(loop.walk()) + 2 * _OPS_PER_COUNTER), f"a pipeline of {depth + 1} stages")

    builder = rewriter.before(loop)
    if known is not None:
        trips = None if _suits_signed_formula(loop, known, depth) else _trip_count(builder, loop)
        kernel, results = _Pipeline(builder, loop, stages, trips).build()
        rewriter.replace(loop, results)
        return kernel
    trips = _trip_count(builder, loop)
    is_long_enough = arith.CmpI(predicate="uge", lhs=trips, rhs=number_constant(builder, depth, trips.type))
    guard = builder.insert(scf.If.of(builder.value(is_long_enough), loop.result_types))
    then, otherwise = (rewriter.at_end(region.entry) for region in guard.regions)
    kernel, results = _Pipeline(then, loop, stages, trips).build()
    then.insert(scf.Yield(values=results))
    otherwise.insert(scf.Yield(values=otherwise.clone(loop).results))
    rewriter.replace(loop, guard.results)
    return kernel


def _trip_count(builder: Builder, loop: scf.For) -> Value:
    span = builder.value(arith.SubI(lhs=ranges.clamped_upper(builder, loop), rhs=loop.lower))
    return builder.value(arith.CeilDivUI(lhs=span, rhs=loop.step))


def _suits_signed_formula(loop: scf.For, known: range, depth: int) -> bool:
    """Whether nothing overflows in the arithmetic by which mlir-opt finds where the kernel ends."""
    numbers = known.stop - known.start + known.step, known.stop - depth * known.step
    return not loop.unsigned and all(number in ranges.counter_values(loop) for number in numbers)


class _Pipeline:
    """In the kernel and in the epilogue, iteration 0 is the oldest that has not finished."""

    def __init__(self, builder: Builder, loop: scf.For, stages: Stages, trips: Value | None) -> None:
        """Without `trips`, the bounds are computed as mlir-opt does."""
        self._builder, self._loop, self._stages, self._trips = builder, loop, stages, trips
        self._depth = max(stages.values())
        self._constant = partial(number_constant, type=loop.step.type)

    def build(self) -> tuple[scf.For, Sequence[Value]]:
        """The kernel, and what replaces the loop's results."""
        in_flight = self._in_flight()
        filled = self._prologue()
        kernel = self._kernel(in_flight, [filled.get(*version) for version in in_flight])
        drained = self._epilogue(dict(zip(in_flight, kernel.results, strict=True)))
        return kernel, [drained.get(argument, self._depth) for argument in self._loop.iter_args]

    def _in_flight(self) -> list[_Version]:
        """What a round of the kernel takes over from the one before."""
        loop, depth = self._loop, self._depth
        last_uses: dict[Value, int] = {}
        for op, stage in self._stages.items():
            for value in _inputs(op):
                if value is not loop.induction_variable and loop.contains(value) and stage > self._stage_of(value):
                    last_uses[value] = max(last_uses.get(value, 0), stage)
        versions: list[_Version] = [(argument, depth - self._stage_of(argument)) for argument in loop.iter_args]
        for value, last in last_uses.items():
            versions += ((value, depth - stage) for stage in range(last, self._stage_of(value), -1))
        return versions

    def _stage_of(self, value: Value) -> int:
        source, _ = origin_of(self._loop, value)
        return 0 if source is None else self._stages[source]

    def _prologue(self) -> _Versions:
        loop, builder, counters = self._loop, self._builder, list[Value]()
        inits: dict[_Version, Value] = {(old, 0): init for old, init in zip(loop.iter_args, loop.inits, strict=True)}
        versions = _Versions(loop, inits, counters.__getitem__)
        for round in range(self._depth):
            counters.append(self._advanced(builder, loop.lower, self._constant(builder, round)))
            self._run_round(builder, versions, round)
        return versions

    def _kernel(self, in_flight: Sequence[_Version], inits: Sequence[Value]) -> scf.For:
        loop, builder = self._loop, self._builder
        if self._trips is None:
            lead = _compute(builder, arith.MulI, loop.step, self._constant(builder, self._depth))
            end = _compute(builder, arith.SubI, loop.upper, lead)
        else:
            end = self._advanced(builder, loop.lower, self._rounds_of_kernel())
        kernel = builder.insert(scf.For.of(loop.lower, end, loop.step, inits, unsigned=loop.unsigned))
        inside = builder.rewriter.at_end(kernel.body.entry)
        versions = _Versions(
            loop,
            dict(zip(in_flight, kernel.iter_args, strict=True)),
            lambda iteration: self._advanced(inside, kernel.induction_variable, self._constant(inside, iteration)),
        )
        self._run_round(inside, versions, self._depth)
        inside.insert(scf.Yield(values=[versions.get(value, iteration + 1) for value, iteration in in_flight]))
        return kernel

    def _epilogue(self, in_flight: dict[_Version, Value]) -> _Versions:
        builder, counters = self._builder, list[Value]()
        if self._trips is None:
            iteration, one = self._signed_rounds_of_kernel()
        else:
            iteration, one = self._rounds_of_kernel(), self._constant(builder, 1)
        for _ in range(self._depth):
            counters.append(self._advanced(builder, self._loop.lower, iteration))
            iteration = _compute(builder, arith.AddI, iteration, one)
        versions = _Versions(self._loop, in_flight, counters.__getitem__)
        for round in range(self._depth, 2 * self._depth):
            self._run_round(builder, versions, round, end=self._depth)
        return versions

    def _run_round(self, builder: Builder, versions: _Versions, round: int, end: int | None = None) -> None:
        """Leaves out the iterations from `end` on."""
        for op, stage in self._stages.items():
            if (iteration := round - stage) >= 0 and (end is None or iteration < end):
                versions.clone(builder, op, iteration)

    def _advanced(self, builder: Builder, counter: Value, steps: Value) -> Value:
        return _compute(builder, arith.AddI, counter, _compute(builder, arith.MulI, self._loop.step, steps))

    def _rounds_of_kernel(self) -> Value:
        assert self._trips is not None
        return _compute(self._builder, arith.SubI, self._trips, self._constant(self._builder, self._depth))

    def _signed_rounds_of_kernel(self) -> tuple[Value, Value]:
        """Unfolded, as mlir-opt builds it. Also gives its constant 1."""
        loop, builder = self._loop, self._builder
        compute, constant = partial(_compute, builder), partial(self._constant, builder)
        zero, one = constant(0), constant(1)
        runs_backwards = builder.value(arith.CmpI(predicate="slt", lhs=loop.step, rhs=zero))
        rounding = builder.value(arith.Select(condition=runs_backwards, true_value=one, false_value=constant(-1)))
        span = compute(arith.AddI, compute(arith.SubI, loop.upper, loop.lower), loop.step)
        trips = compute(arith.DivSI, compute(arith.AddI, span, rounding), loop.step)
        return compute(arith.MaxSI, zero, compute(arith.SubI, trips, constant(self._depth))), one


class _Versions:
    """What stands for each value of the old body, by iteration."""

    def __init__(self, loop: scf.For, known: dict[_Version, Value], counter: Callable[[int], Value]) -> None:
        self._loop, self._known, self._counter = loop, known, counter

    def get(self, value: Value, iteration: int) -> Value:
        loop = self._loop
        while (value, iteration) not in self._known and value in loop.iter_args:
            value, iteration = loop.yielded[loop.iter_args.index(value)], iteration - 1
        if value is loop.induction_variable:
            return self._counter(iteration)
        return self._known[value, iteration] if loop.contains(value) else value

    def clone(self, builder: Builder, op: Operation, iteration: int) -> None:
        """Each use is looked up by itself, since mlir-opt computes the counter anew for each."""
        values = [self.get(use.value, iteration) for use in captured_uses(op)]
        copy = builder.clone(op)
        for use, value in zip(captured_uses(copy), values, strict=True):
            builder.rewriter.set_operand(*use, value)
        self._known.update(((old, iteration), new) for old, new in zip(op.results, copy.results, strict=True))


def _inputs(op: Operation) -> list[Value]:
    """Its operands, and then what its regions use from outside."""
    return [*op.operands, *(use.value for use in captured_uses(op) if use.op is not op)]


def _compute(builder: Builder, kind: type[arith.IntegerBinary], lhs: Value, rhs: Value) -> Value:
    return builder.value(kind(lhs=lhs, rhs=rhs))
