"""Local rewrites, and sets of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter

Pattern = Callable[[Any, Rewriter], bool]
"""Takes an op of a class that it was registered for. It rewrites and says True, or changes nothing and says False."""

_Pattern = TypeVar("_Pattern", bound=Pattern)


def apply_first(patterns: Sequence[Pattern], op: Operation, rewriter: Rewriter) -> bool:
    """Tries patterns in turn, until one rewrites."""
    for pattern in patterns:  # noqa: SIM110 - a generator would cost more than most patterns
        if pattern(op, rewriter):
            return True
    return False


class PatternSource(Protocol):
    """A `PatternSet`, or a `ModelTable` of patterns, which loads each dialect's on first use."""

    def all(self, op: Operation) -> Sequence[Pattern]: ...


class PatternSet:
    """Patterns, indexed by the class of the op that they start from. They are tried in the order of registration.

        CLEANUPS = PatternSet()

        @CLEANUPS.of(memref.Copy)
        def drop_self_copy(op: memref.Copy, rewriter: Rewriter) -> bool: ...

    `CLEANUPS | OTHERS` is a new set with the patterns of both.
    """

    def __init__(self, *included: PatternSource) -> None:
        self._included = included
        self._registered: list[tuple[tuple[type[Operation], ...], Pattern]] = []
        self._own: dict[type[Operation], list[Pattern]] = {}

    def of(self, *kinds: type[Operation]) -> Callable[[_Pattern], _Pattern]:
        """A decorator that adds a pattern for ops of these classes or their subclasses."""

        def register(pattern: _Pattern) -> _Pattern:
            self._registered.append((kinds, pattern))
            self._own.clear()
            return pattern

        return register

    def all(self, op: Operation) -> Sequence[Pattern]:
        """The patterns to try on an op."""
        kind = type(op)
        if kind not in self._own:
            self._own[kind] = [pattern for kinds, pattern in self._registered if issubclass(kind, kinds)]
        if not self._included:
            return self._own[kind]
        patterns: list[Pattern] = []
        for source in self._included:
            patterns += source.all(op)
        return patterns + self._own[kind]

    def __or__(self, other: PatternSource) -> PatternSet:
        return PatternSet(self, other)
