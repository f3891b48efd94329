"""Which ops of a function may access which buffers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cache

from payload_ir.analysis.buffers.accesses import buffers_among
from payload_ir.analysis.buffers.aliasing import Origin
from payload_ir.analysis.buffers.cached import CachedAliasing
from payload_ir.analysis.buffers.provenance import Provenance, function_around
from payload_ir.ir.graph import Operation, Value
from payload_ir.rewriting.analyses import AnalysisManager
from payload_ir.schema import MEMORY, AsyncWait, Op
from payload_ir.schema.functions import CallLike


class ModRef:
    """Which ops may access a buffer: MLIR's `AliasAnalysis::getModRef`.

    A call, or the wait for a DMA, may access any buffer. Another op of unknown effects may access
    those that it is given.
    """

    def __init__(self, inside: Operation, analyses: AnalysisManager | None = None) -> None:
        """For the function that the op is, or lies in. With a rewriter's analyses, making one costs nothing."""
        function, analyses = function_around(inside), analyses or AnalysisManager()
        self.aliasing = analyses[CachedAliasing].of(function)
        self._provenance = Provenance(function, analyses)

    def may_touch(self, op: Operation, buffer: Value) -> bool:
        effects = op.effects() if isinstance(op, Op) else None
        if effects is not None:
            touched = (effect.value for effect in effects if effect.resource == MEMORY)
            return any(each is None or self.may_alias(each, buffer) for each in touched)
        return isinstance(op, CallLike | AsyncWait) or any(
            self.may_alias(operand, buffer) for operand in buffers_among(op.operands)
        )

    def may_alias(self, left: Value, right: Value) -> bool:
        """Different arguments count as apart, unless a call in the module may pass one buffer for both."""
        if not self.aliasing.may_alias(left, right):
            return False
        are_arguments = self.aliasing.origins(left) == self.aliasing.origins(right) == Origin.ARGUMENT
        return not are_arguments or self._provenance.links(left, right)

    def aliases_among(self, buffers: Collection[Value]) -> Callable[[Value], list[Value]]:
        """A look-up of those that may alias a given buffer, which compares only such as have a source in common."""
        by_source = defaultdict[Hashable, list[Value]](list)
        for buffer in buffers:
            for source in self._sources(buffer) or [None]:
                by_source[source].append(buffer)

        @cache
        def aliases(buffer: Value) -> list[Value]:
            sources = self._sources(buffer)
            related = (each for source in (None, *sources) for each in by_source[source]) if sources else buffers
            return [each for each in dict.fromkeys(related) if self.may_alias(buffer, each)]

        return aliases

    def _sources(self, buffer: Value) -> Sequence[Hashable] | None:
        """Two buffers that may alias have one in common. None for a buffer of which that can't be said."""
        origins = self.aliasing.origins(buffer)
        if origins == Origin.ARGUMENT:
            return self._provenance.all_sources(buffer)
        return [self.aliasing.family(buffer)] if origins in Origin.HEAP | Origin.STACK else None

    def is_shown_to_alias(self, left: Value, right: Value) -> bool:
        """Like `may_alias`, but all buffers of unknown origin count as apart, unless the module links them."""
        return self.aliasing.may_alias(left, right) and self._provenance.links(left, right)
