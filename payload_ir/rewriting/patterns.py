"""Local rewrites, and sets of them: MLIR's `RewritePattern` and `RewritePatternSet`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from payload_ir.ir.graph import Operation
from payload_ir.schema.models import ModelTable, Registration

if TYPE_CHECKING:
    from payload_ir.rewriting.rewriter import Rewriter

Pattern = Callable[[Any, "Rewriter"], bool]
"""Takes an op of a class that it was registered for. It rewrites and says True, or changes nothing and returns
`rewriter.no_match(reason)`, which is False."""

_Pattern = TypeVar("_Pattern", bound=Callable[..., bool])
_Added = TypeVar("_Added", bound=Callable[..., bool])

DEFAULT_BENEFIT = 1


def name_of(pattern: Callable[..., object]) -> str:
    """The name that it was registered under, or else that of its function."""
    function = getattr(pattern, "func", pattern)  # of a partial
    return getattr(pattern, "pattern_name", None) or getattr(function, "__name__", type(function).__name__).strip("_")


def benefit_of(pattern: Callable[..., object]) -> int:
    return getattr(pattern, "benefit", DEFAULT_BENEFIT)


class Attempt(NamedTuple):
    """One try of a pattern on an op, for `Rewriter.log_attempt`."""

    op: Operation
    pattern: str
    benefit: int
    applied: bool
    reason: str | None

    def __str__(self) -> str:
        outcome = "applied" if self.applied else ": ".join(filter(None, ["no match", self.reason]))
        return f"{self.op.location}: '{self.op.name}': {self.pattern} (benefit {self.benefit}): {outcome}"


def apply_first(patterns: Sequence[Pattern], op: Operation, rewriter: Rewriter) -> Pattern | None:
    """Tries patterns in turn, and gives the one that rewrote."""
    log = rewriter.log_attempt
    for pattern in patterns:
        if log is None:
            applied = pattern(op, rewriter)
        else:
            rewriter.mismatch = None
            applied = pattern(op, rewriter)
            log(Attempt(op, name_of(pattern), benefit_of(pattern), applied, rewriter.mismatch))
        if applied:
            return pattern
    return None


class PatternSource(Protocol):
    """A `PatternSet`, or a `PatternTable`, which loads each dialect's patterns on first use."""

    def all(self, op: Operation) -> Sequence[Pattern]: ...


class PatternTable(ModelTable[_Pattern]):
    """Models that are patterns. Those of greater benefit are tried first."""

    def of(
        self, *kinds: type[Operation], benefit: int | None = None, name: str | None = None
    ) -> Callable[[_Added], _Added]:
        """A decorator that adds a pattern for ops of these classes or their subclasses."""
        register: Callable[[Any], object] = super().of(*kinds)

        def add(pattern: _Added) -> _Added:
            for key, value in (("benefit", benefit), ("pattern_name", name)):
                if value is not None:
                    setattr(pattern, key, value)
            register(pattern)
            return pattern

        return add

    def _rank(self, kind: type[Operation], entry: Registration) -> tuple[int, ...]:
        return -benefit_of(entry.model), *super()._rank(kind, entry)


class PatternSet(PatternTable[Pattern]):
    """Patterns, indexed by the class of the op that they start from. Among equal benefits, the first added goes first.

        CLEANUPS = PatternSet()

        @CLEANUPS.of(memref.Copy, benefit=2)
        def drop_self_copy(op: memref.Copy, rewriter: Rewriter) -> bool:
            if op.source is not op.target:
                return rewriter.no_match("it copies to another buffer")
            rewriter.erase(op)
            return True

    `CLEANUPS | OTHERS` is a new set with the patterns of both.
    """

    def __init__(self, *included: PatternSource) -> None:
        super().__init__()
        self._included = included

    def all(self, op: Operation) -> list[Pattern]:
        """The patterns to try on an op."""
        own = super().all(op)
        if not self._included:
            return own
        patterns: list[Pattern] = []
        sources = 1 if own else 0
        for source in self._included:
            if found := source.all(op):
                patterns += found
                sources += 1
        patterns += own
        return sorted(patterns, key=benefit_of, reverse=True) if sources > 1 else patterns

    def _rank(self, kind: type[Operation], entry: Registration) -> tuple[int, ...]:
        return (-benefit_of(entry.model),)

    def __or__(self, other: PatternSource) -> PatternSet:
        return PatternSet(self, other)
