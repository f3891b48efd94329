"""Unrolls a loop, and fuses the copies of its inner loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from payload_ir.analysis.indices.trip_counts import constant_trip_counts
from payload_ir.dialects import arith, scf
from payload_ir.dialects.arith.reductions import combining_kind
from payload_ir.ir.cloning import ValueMap
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.traits import constant_of
from payload_ir.transforms.building.arith import number_attr, number_constant
from payload_ir.transforms.building.reductions import combine
from payload_ir.transforms.loops import ranges
from payload_ir.transforms.loops.carried_tensors import CarriedTensor
from payload_ir.transforms.loops.jamming.carried import Reduced, Relayed, Sharing, how_to_share
from payload_ir.transforms.loops.jamming.layout import For, Layout
from payload_ir.transforms.loops.jamming.legality import check_dependences, check_inner_bounds
from payload_ir.transforms.loops.promotion import promote_if_one_iteration
from payload_ir.transforms.loops.unrolling import Advance, check_copies, lengthen_step
from payload_ir.transforms.structured.overflow import drop_flags_after

_Slot = tuple[int, int]
"""For a value that a new loop carries: the copy that it is for, and its position in the old loop."""


def unroll_and_jam(rewriter: Rewriter, loop: For, factor: int) -> None:
    """A second nest does the iterations that are left over. A factor above the trip count stands for that.

    for i = 0 to 4                 for i = 0 to 4 step 2
      a(i)                  ->       a(i); a(i + 1)
      for j { b(i, j) }              for j { b(i, j); b(i + 1, j) }
    """
    if loop.body.entry.first is loop.body.entry.last:
        return
    (trips,) = constant_trip_counts(loop)
    factor = factor if trips is None else min(factor, trips)
    if factor > 1:
        check_copies(loop, factor)
        check_inner_bounds(layout := Layout(loop))
        sharings = [how_to_share(layout, position) for position in range(len(loop.results))]
        check_dependences(layout, sharings, factor, rewriter.analyses)
        with rewriter.transaction():
            loop = _Jam(rewriter, layout, sharings, factor, _lengthen_step(rewriter, loop, factor)).run()
    promote_if_one_iteration(rewriter, loop)


def _lengthen_step(rewriter: Rewriter, loop: For, factor: int) -> Advance:
    """With a constant step, mlir-opt folds the products that `unroll` leaves, and only the factor stays behind."""
    if not isinstance(loop, scf.For) or (step := ranges.checked_step(loop)) is None:
        return lengthen_step(rewriter, loop, factor)
    if factor in ranges.counter_values(loop):
        number_constant(rewriter.before(loop), factor, loop.step.type)
    lengthen_step(rewriter, loop, factor)
    return lambda builder, counter, steps: builder.value(
        arith.AddI(lhs=counter, rhs=number_constant(builder, step * steps, counter.type))
    )


class _Scope(NamedTuple):
    """What is known at one place in the new nest."""

    builder: Builder
    copies: Sequence[ValueMap]
    tensors: dict[int, tuple[Value, Value]]
    """For each tensor that the copies take turns at, its latest version in the old nest and in the new one."""


class _Jam:
    def __init__(
        self, rewriter: Rewriter, layout: Layout, sharings: Sequence[Sharing], factor: int, advance: Advance
    ) -> None:
        self._rewriter, self._layout, self._factor, self._advance = rewriter, layout, factor, advance
        self._loop, self._sharings = layout.outermost, dict(enumerate(sharings))
        self._tensor_of = {
            version: position
            for position, sharing in self._sharings.items()
            if isinstance(sharing, CarriedTensor)
            for version in sharing.versions
        }

    def run(self) -> For:
        loop, rewriter = self._loop, self._rewriter
        reductions = {position: each for position, each in self._sharings.items() if isinstance(each, Reduced)}
        drop_flags_after(rewriter, [loop.iter_args[position] for position in reductions])
        scope = _Scope(rewriter.before(loop), [{} for _ in range(self._factor)], {})
        starts = {at: _start_of_copy(scope.builder, loop.inits[at], each) for at, each in reductions.items()}
        slots = self._slots(loop, list(reductions))
        jammed = self._build(scope, loop, slots, [starts[at] if copy else loop.inits[at] for copy, at in slots])
        results = list[Value](jammed.results[: len(loop.results)])
        for position, reduction in reductions.items():
            for copy in reversed(scope.copies[1:]):
                kind = combining_kind(reduction.combiner)
                assert kind is not None
                results[position] = combine(scope.builder, kind, results[position], copy[loop.results[position]])
        rewriter.replace(loop, results)
        return jammed

    def _slots(self, loop: For, repeated: Sequence[int]) -> list[_Slot]:
        extra = [(copy, position) for copy in range(1, self._factor) for position in repeated]
        return [*((0, position) for position in range(len(loop.results))), *extra]

    def _share(self, scope: _Scope, loop: For) -> None:
        slots = self._slots(loop, [at for at, value in enumerate(loop.iter_args) if value not in self._tensor_of])
        self._build(scope, loop, slots, [self._value(scope, copy, loop.inits[at]) for copy, at in slots])

    def _build(self, scope: _Scope, loop: For, slots: Sequence[_Slot], inits: Sequence[Value]) -> For:
        rewriter, counter = self._rewriter, loop.induction_variable
        bounds = [scope.copies[0].get(operand, operand) for operand in loop.operands]
        new = scope.builder.insert(loop.like(operands=bounds, result_types=types_of(inits)))
        rewriter.update(new, inits=inits)
        body = rewriter.add_block(new.body, [counter.type, *types_of(inits)])
        copies = [{**values, counter: new.induction_variable} for values in scope.copies]
        inside = _Scope(rewriter.at_end(body), copies, dict(scope.tensors))
        self._bind(inside, slots, loop.iter_args, new.iter_args)
        for number, part in enumerate([*self._layout.parts[loop], []]):
            relayed = self._relayed_at(number) if loop is self._loop else []
            self._repeat(inside, part if isinstance(part, list) else [], relayed)
            if not isinstance(part, list):
                self._share(inside, part)
        yielded = [self._yielded(inside, loop, *slot) for slot in slots]
        inside.builder.insert(loop.body.entry.terminator.like(operands=yielded))
        self._bind(scope, slots, loop.results, new.results)
        return new

    def _yielded(self, scope: _Scope, loop: For, copy: int, position: int) -> Value:
        is_relayed = loop is self._loop and isinstance(self._sharings[position], Relayed)
        return self._value(scope, self._factor - 1 if is_relayed else copy, loop.yielded[position])

    def _relayed_at(self, part: int) -> list[int]:
        return [at for at, each in self._sharings.items() if isinstance(each, Relayed) and each.part == part]

    def _bind(self, scope: _Scope, slots: Sequence[_Slot], old: Sequence[Value], new: Sequence[Value]) -> None:
        for (copy, position), value in zip(slots, new, strict=True):
            is_tensor = old[position] in self._tensor_of
            if is_tensor:
                scope.tensors[self._tensor_of[old[position]]] = old[position], value
            for values in scope.copies if is_tensor else [scope.copies[copy]]:
                values[old[position]] = value

    def _repeat(self, scope: _Scope, ops: Sequence[Operation], relayed: Sequence[int]) -> None:
        """Runs the ops for one copy after another. Each first takes over the relayed values at those positions."""
        loop, counter = self._loop, self._loop.induction_variable
        entering = {position: old for position, (old, _) in scope.tensors.items()}
        for copy, values in enumerate(scope.copies):
            for at in relayed if copy else ():
                values[loop.iter_args[at]] = self._value(scope, copy - 1, loop.yielded[at])
            values.update({old: scope.tensors[position][1] for position, old in entering.items()})
            if ops and counter.is_used:
                values[counter] = self._value(scope, copy, counter)
            for op in ops:
                scope.builder.clone(op, values)
                for version in filter(self._tensor_of.__contains__, op.results):
                    scope.tensors[self._tensor_of[version]] = version, values[version]

    def _value(self, scope: _Scope, copy: int, value: Value) -> Value:
        if value is self._loop.induction_variable and copy:
            return self._advance(scope.builder, scope.copies[0][value], copy)
        if value in self._tensor_of:
            return scope.tensors[self._tensor_of[value]][1]
        return scope.copies[copy].get(value, value)


def _start_of_copy(builder: Builder, init: Value, reduction: Reduced) -> Value:
    """The init itself, where counting it several times does no harm."""
    is_idempotent = combining_kind(reduction.combiner) not in ("add", "mul", "xor")
    if is_idempotent or constant_of(init) is number_attr(reduction.neutral, init.type):
        return init
    return number_constant(builder, reduction.neutral, init.type)
