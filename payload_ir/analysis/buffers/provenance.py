"""Whether a module shows a way for two buffers to be one.

Alias analysis asks what is possible, and any two buffers from outside may be the same. No kernel could be scheduled
under that rule. Here, what enters the module separately counts as separate, and all that the module does is followed:
views, branches, globals, buffers of buffers, and calls in both directions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from payload_ir.analysis.buffers.accesses import accessed, holds_buffers, loaded_from
from payload_ir.analysis.buffers.aliasing import AliasAnalysis
from payload_ir.analysis.buffers.cached import CachedAliasing, CachedSummaries
from payload_ir.ir.graph import BlockArgument, Operation, Value
from payload_ir.ir.reachability import explore, reachable_from
from payload_ir.rewriting.analyses import AnalysisManager, CachedSymbols
from payload_ir.schema import WRITE, GlobalAccess, GlobalBuffer, SharesMemory
from payload_ir.schema.functions import CallLike, FunctionLike

_Source = Value | GlobalBuffer
_MOST_SOURCES = 32


class _Question(NamedTuple):
    """Whether two buffers meet, each given by all that it may come from within one function."""

    function: Operation
    left: frozenset[_Source]
    right: frozenset[_Source]


class Provenance:
    """For the buffers of one function. It holds until values are added or replaced."""

    def __init__(self, function: Operation, analyses: AnalysisManager) -> None:
        self._function, self._symbols, self._summaries = function, analyses[CachedSymbols], analyses[CachedSummaries]
        self._aliasing_of, self._unlinked = analyses[CachedAliasing].of, analyses[CachedAliasing].unlinked
        self._known_sources: dict[Value, frozenset[_Source]] = {}
        self._contents: dict[Operation, dict[Value, list[Value]]] = {}

    def links(self, left: Value, right: Value) -> bool:
        """Whether the two have a source in common, here or in some chain of callers."""
        first = _Question(self._function, self._sources_of(left), self._sources_of(right))
        asked = []
        for question in explore([first], lambda each: () if each in self._unlinked else self._ask_callers(each)):
            if not question.left.isdisjoint(question.right):
                return True
            asked.append(question)
        self._unlinked.update(asked[1:])
        return False

    def all_sources(self, buffer: Value) -> list[_Source] | None:
        """What it may come from, here or in any caller. Linked buffers share one. None if there are very many."""
        starts: list[_Source] = [buffer]
        found = list(islice(explore(starts, self._sources_or_passed), _MOST_SOURCES + 1))
        return found if len(found) <= _MOST_SOURCES else None

    def _sources_or_passed(self, source: _Source) -> Iterator[_Source]:
        yield from self._direct_sources(source)
        if isinstance(source, BlockArgument) and source.owner.is_entry:
            function = source.owner.parent
            if isinstance(function, FunctionLike):
                calls = self._summaries.call_graph(function).callers(function)
                yield from (call.passed[source.position] for call in calls)

    def _ask_callers(self, question: _Question) -> Iterator[_Question]:
        """The same question at each call of the function. Calls are kept apart, as two may pass buffers swapped."""
        function, *sides = question
        entry = function.regions[0].entry
        positions = [
            [each.position for each in side if isinstance(each, BlockArgument) and each.owner is entry]
            for side in sides
        ]
        shared = [frozenset(each for each in side if isinstance(each, GlobalBuffer)) for side in sides]
        if any(positions) and all(own or common for own, common in zip(positions, shared, strict=True)):
            for call in self._summaries.call_graph(function).callers(function):
                left, right = (
                    self._sources([call.passed[position] for position in own]) | common
                    for own, common in zip(positions, shared, strict=True)
                )
                yield _Question(function_around(call), left, right)

    def _sources(self, buffers: Sequence[_Source]) -> frozenset[_Source]:
        """The values of their own function, and the globals, that some buffers may come from."""
        return frozenset(reachable_from(buffers, self._direct_sources))

    def _sources_of(self, buffer: Value) -> frozenset[_Source]:
        if buffer not in self._known_sources:
            self._known_sources[buffer] = self._sources([buffer])
        return self._known_sources[buffer]

    def _direct_sources(self, source: _Source) -> Iterator[_Source]:
        if not isinstance(source, Value) or (op := source.definer) is None:
            return
        function = function_around(op)
        aliasing = self._aliasing_of(function)
        yield aliasing.base(source)
        yield from aliasing.sources(source)  # for a call all that it is given, as a callee without a body may return it
        if holds_buffers(source):
            yield from self._contents_in(function).get(source, ())
        if isinstance(call := source.producer, CallLike):
            yield from self._returned(call, source.position)
        elif isinstance(op, GlobalAccess):
            yield from self._mutable_globals(op, [op.global_name])
        elif isinstance(op, SharesMemory):
            yield from op.operands
        else:
            yield from loaded_from(source)

    def _returned(self, call: CallLike, position: int) -> Iterator[_Source]:
        """The globals and the earlier results that a result of a call may be."""
        summary = self._summaries.of_call(call)
        returned = summary.results[position]
        yield from (call.results[earlier] for earlier in returned.earlier_results)
        yield from self._mutable_globals(call, summary.globals if returned.untraceable else returned.globals)
        if returned.untraceable:
            yield from filter(holds_buffers, call.passed)

    def _mutable_globals(self, user: Operation, names: Iterable[str]) -> Iterator[GlobalBuffer]:
        """Buffers can disturb each other only if one is written, which a constant never is."""
        found = (self._symbols.resolve(user, name) for name in names)
        return (each for each in found if isinstance(each, GlobalBuffer) and not each.is_constant)

    def _contents_in(self, function: Operation) -> dict[Value, list[Value]]:
        """For each buffer of buffers, those that the function stores into it, and the others that it is filled from."""
        if function not in self._contents:
            aliasing, contents = AliasAnalysis(function), defaultdict[Value, list[Value]](list)
            for op in aliasing.flow.ops:
                if tables := [operand for operand in op.operands if holds_buffers(operand)]:
                    stored = [*self._summaries.stores(op, aliasing), *tables]
                    for table in tables if isinstance(op, CallLike) else filter(holds_buffers, accessed(op, WRITE)):
                        contents[aliasing.base(table)] += stored
            accesses = defaultdict[str, list[Value]](list)
            for op in aliasing.flow.ops:
                if isinstance(op, GlobalAccess) and holds_buffers(op.results[0]):
                    accesses[op.global_name].append(op.results[0])
            for first, *others in accesses.values():  # they are one table
                for other in others:
                    contents[first].append(other)
                    contents[other].append(first)
            self._contents[function] = contents
        return self._contents[function]


def function_around(op: Operation) -> Operation:
    return op if isinstance(op, FunctionLike) else op.enclosing(FunctionLike) or op.root
