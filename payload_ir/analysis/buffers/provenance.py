"""Whether a module shows a way for two buffers to be one.

Aliasing asks what is possible, and any two buffers from outside may be the same. No kernel could be scheduled under
that rule. Here, what enters the module separately counts as separate, and all that the module does is followed: views,
branches, globals, buffers of buffers, and calls in both directions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from payload_ir.analysis.buffers.aliasing import Aliasing, buffers_among
from payload_ir.dialects import bufferization, func, memref
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore, reachable_from
from payload_ir.schema.functions import CallLike, FunctionLike
from payload_ir.schema.symbols import Symbols

_Source = Value | memref.Global


class _Question(NamedTuple):
    """Whether two buffers meet, each given by all that it may come from within one function."""

    function: Operation
    left: frozenset[_Source]
    right: frozenset[_Source]


class Provenance:
    """For the buffers of one function. It holds until values are added or replaced."""

    def __init__(self, function: Operation, aliasing: Aliasing) -> None:
        self._function, self._module, self._symbols = function, function.parent or function, Symbols()
        self._aliasings = {function: aliasing}
        self._contents: dict[Operation, dict[Value, list[Value]]] = {}

    def links(self, left: Value, right: Value) -> bool:
        first = _Question(self._function, self._sources([left]), self._sources([right]))
        return any(not each.left.isdisjoint(each.right) for each in explore([first], self._ask_callers))

    def _ask_callers(self, question: _Question) -> Iterator[_Question]:
        """One call at a time: calls that swap two buffers never pass one for both."""
        function, *sides = question
        arguments = function.regions[0].entry.arguments
        positions = [[argument.position for argument in arguments if argument in side] for side in sides]
        shared = [frozenset(each for each in side if isinstance(each, memref.Global)) for side in sides]
        if any(positions) and all(own or common for own, common in zip(positions, shared, strict=True)):
            for call in self._callers.get(function, ()):
                left, right = (
                    self._sources([call.passed[position] for position in own]) | common
                    for own, common in zip(positions, shared, strict=True)
                )
                yield _Question(function_around(call), left, right)

    def _sources(self, buffers: Sequence[_Source]) -> frozenset[_Source]:
        """The values of their own function, and the globals, that some buffers may come from."""
        return frozenset(reachable_from(buffers, self._sources_and_returned_globals))

    def _sources_and_returned_globals(self, source: _Source) -> Iterator[_Source]:
        yield from self._direct_sources(source)
        if returned := self._returned(source):
            inside = explore(returned, lambda each: (*self._direct_sources(each), *self._returned(each)))
            yield from (each for each in inside if isinstance(each, memref.Global))

    def _direct_sources(self, source: _Source) -> Iterator[_Source]:
        if not isinstance(source, Value) or (op := source.definer) is None:
            return
        function = function_around(op)
        aliasing = self._aliasing_of(function)
        yield aliasing.base(source)
        yield from aliasing.sources(source)
        yield from self._contents_in(function).get(source, ())
        if isinstance(op, memref.GetGlobal):
            # Buffers can disturb each other only if one is written, which a constant never is.
            if isinstance(found := self._symbols.resolve(op, op.symbol), memref.Global) and not found.constant:
                yield found
        elif isinstance(op, bufferization.ToBuffer):
            yield op.tensor
        elif isinstance(op, memref.Load):
            yield op.memref

    def _returned(self, source: _Source) -> list[_Source]:
        """What the callee gives for a result of a call."""
        if not (isinstance(source, Value) and isinstance(call := source.producer, CallLike)):
            return []
        return [end.values[source.position] for callee in self._callees(call) for end in callee.walk(func.Return)]

    def _callees(self, call: CallLike) -> list[Operation]:
        """An indirect call may reach each function of its type whose address is taken."""
        if call.callee_reference is not None:
            return [*filter(None, [call.resolve(self._symbols)])]
        taken = (op for op in self._addresses if op.result.type is call.operands[0].type)
        return [*filter(None, (self._symbols.resolve(op, op.value) for op in taken))]

    @cached_property
    def _callers(self) -> dict[Operation, list[CallLike]]:
        callers = defaultdict(list)
        for call in self._module.walk(CallLike):
            for callee in self._callees(call):
                callers[callee].append(call)
        return callers

    @cached_property
    def _addresses(self) -> list[func.Constant]:
        return self._module.walk(func.Constant)

    def _aliasing_of(self, function: Operation) -> Aliasing:
        if function not in self._aliasings:
            self._aliasings[function] = Aliasing(function)
        return self._aliasings[function]

    def _contents_in(self, function: Operation) -> dict[Value, list[Value]]:
        """For each buffer of buffers, those that the function stores into it."""
        if function not in self._contents:
            contents = self._contents[function] = defaultdict(list)
            for op in function.walk(memref.Store):
                contents[self._aliasing_of(function).base(op.memref)] += buffers_among([op.value])
        return self._contents[function]


def function_around(op: Operation) -> Operation:
    return op if isinstance(op, FunctionLike) else op.enclosing(FunctionLike) or op.root
