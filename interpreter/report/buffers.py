"""Which ops allocate buffers, and which ops free or return each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal

from interpreter.report.names import LastingNames
from interpreter.report.places import shortened
from interpreter.report.trace import Buffer, Release
from payload_ir.analysis.buffers import AliasAnalysis, FunctionSummaries, Origin, accessed, buffers_among
from payload_ir.ir.graph import Operation, Value
from payload_ir.schema import ALLOCATE, ALLOCATE_ON_STACK, ReturnLike, Terminator
from payload_ir.schema.functions import CallLike, FunctionLike

_Kind = Literal["free", "return"]
_Analysis = Callable[[Operation], AliasAnalysis]


class BufferHistory:
    """Where a lifetime starts and ends follows from where these ops stand, so moving them needs no work here."""

    def __init__(self, number_of: Callable[[Operation], int], names: LastingNames) -> None:
        self._number_of = number_of
        self._names = names
        self.buffers: list[Buffer] = []
        self.releases: list[Release] = []
        self._numbers: dict[Value, int] = {}
        self._open: dict[Operation, dict[tuple[int, _Kind], Release]] = {}
        self._dependents: dict[Value, dict[Operation, None]] = defaultdict(dict)
        """The releasing ops that a value flows into. Only an edit on that way calls for a new analysis."""

    def update(self, edited: Iterable[Operation], moment: int) -> None:
        ops = [op for op in edited if not op.erased and buffers_among((*op.operands, *op.results))]
        summaries = FunctionSummaries()
        analysis = cache(summaries.aliasing)
        ops += [release for op in ops for value in _fed_by(op) for release in self._dependents.pop(value, ())]
        functions = {op: function for op in ops if not op.erased and (function := op.enclosing(FunctionLike))}
        for op, function in functions.items():
            self._note_allocations(op, function, analysis)
        for op, function in functions.items():
            self._note_releases(op, self._released_by(op, function, summaries, analysis), moment)

    def _note_allocations(self, op: Operation, function: Operation, analysis: _Analysis) -> None:
        for result in buffers_among(op.results):
            on_stack = result in accessed(op, ALLOCATE_ON_STACK)
            returned = isinstance(op, CallLike) and Origin.HEAP in analysis(function).origins(result)
            if result not in self._numbers and (on_stack or returned or result in accessed(op, ALLOCATE)):
                self._numbers[result] = len(self.buffers)
                self.buffers.append(
                    Buffer(
                        op=self._number_of(op),
                        name=self._names.of(result),
                        type=shortened(str(result.type)),
                        storage="stack" if on_stack else "heap",
                    )
                )

    def _released_by(
        self, op: Operation, function: Operation, summaries: FunctionSummaries, analysis: _Analysis
    ) -> list[tuple[int, _Kind]]:
        returns = isinstance(op, ReturnLike) and op.parent is function
        sources: list[Value] = []
        for buffer in buffers_among(op.operands) if returns else [buffer for buffer, _ in summaries.frees(op)]:
            is_plain = buffer in self._numbers and not isinstance(buffer.producer, CallLike)
            sources += [buffer] if is_plain else analysis(function).upstream(buffer)
        for source in sources:
            self._dependents[source][op] = None
        return [(self._numbers[each], "return" if returns else "free") for each in sources if each in self._numbers]

    def _note_releases(self, op: Operation, released: list[tuple[int, _Kind]], moment: int) -> None:
        known = self._open.setdefault(op, {})
        for key in known.keys() - released:
            known.pop(key).until = moment
        for buffer, kind in released:
            if (buffer, kind) not in known:
                known[buffer, kind] = Release(since=moment, op=self._number_of(op), buffer=buffer, kind=kind)
                self.releases.append(known[buffer, kind])


def _fed_by(op: Operation) -> list[Value]:
    """The values into which the op's operands may flow."""
    owner = op.parent if isinstance(op, Terminator) and op.parent else op
    blocks = op.successors or [region.entry for region in owner.regions if region.blocks]
    return [*owner.results, *(argument for block in blocks for argument in block.arguments)]
