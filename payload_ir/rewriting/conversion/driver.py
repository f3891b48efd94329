"""Applies conversion patterns until every op is legal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Self

from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import bulk_work
from payload_ir.rewriting.conversion.builder import ConversionBuilder, ConversionPatterns, NotConvertible
from payload_ir.rewriting.conversion.state import ConversionState
from payload_ir.rewriting.conversion.target import ConversionTarget
from payload_ir.rewriting.conversion.types import TypeConverter
from payload_ir.rewriting.events import Event, OpInserted
from payload_ir.rewriting.folding import FOLDER
from payload_ir.rewriting.listeners import Listener
from payload_ir.rewriting.patterns import Attempt, PatternSource, benefit_of, name_of
from payload_ir.rewriting.rewriter import Rewriter

_MAX_NESTING = 200
"""How many patterns may wait, each for the ops that it made to be converted by the next."""


class _Candidate(NamedTuple):
    pattern: Callable[..., bool]
    types: TypeConverter | None
    """None for a pattern that takes a plain rewriter."""
    builder: type[ConversionBuilder]


class Conversion:
    """A target and the patterns that lead to it. With `fold`, an op that folds needs no pattern."""

    def __init__(self, target: ConversionTarget, *, fold: bool = False) -> None:
        self.target = target
        self.fold = fold
        self._sets: list[tuple[ConversionPatterns | PatternSource, TypeConverter | None, type[ConversionBuilder]]] = []

    def add(
        self,
        patterns: ConversionPatterns,
        types: TypeConverter | None = None,
        builder: type[ConversionBuilder] | None = None,
    ) -> Self:
        """`builder` is a subclass of the one that the patterns take."""
        self._sets.append((patterns, types or TypeConverter(), builder or patterns.builder))
        return self

    def add_rewrites(self, patterns: PatternSource) -> Self:
        """Plain patterns, which know nothing of converted types, can be steps on the way."""
        self._sets.append((patterns, None, ConversionBuilder))
        return self

    def apply(self, rewriter: Rewriter, root: Operation, *, full: bool = False, backwards: bool = False) -> None:
        """Converts `root` and all inside it, or raises Refusal and changes nothing.

        An unknown op is converted if it can be. In a `full` conversion it must be, as an illegal op must in any.
        Patterns that split blocks go `backwards` through each block, so that no op is moved more than once.
        """
        with bulk_work(), rewriter.transaction(), rewriter.listening(_Run(self, rewriter)) as run:
            for op in reversed(root.walk_post_order()) if backwards else root.walk():
                if (reasons := run.legalize(op)) is None:
                    continue
                if (is_illegal := self.target.is_legal(op) is False) or full:
                    marked = " that was explicitly marked illegal" if is_illegal else ""
                    cause = f": {'; '.join(reasons)}" if reasons else ""
                    raise Refusal(f"failed to legalize operation '{op.name}'{marked}{cause}", op.location)
            run.casts.settle()

    def _candidates(self, op: Operation) -> list[_Candidate]:
        found = [
            _Candidate(each, types, builder) for patterns, types, builder in self._sets for each in patterns.all(op)
        ]
        return sorted(found, key=lambda candidate: -benefit_of(candidate.pattern))


class _Run(Listener):
    def __init__(self, conversion: Conversion, rewriter: Rewriter) -> None:
        self._conversion = conversion
        self._rewriter = rewriter
        self._waiting: list[tuple[Callable[..., bool], Operation]] = []
        self._candidates: dict[str, list[_Candidate]] = {}
        self._made: list[Operation] = []
        """The ops that the waiting patterns have inserted."""
        self._state = ConversionState(rewriter, conversion.target)
        self.casts = self._state.casts

    def on_event(self, event: Event) -> None:
        if type(event) is OpInserted:
            self._made += event.op.walk() if event.op.regions else (event.op,)

    def legalize(self, op: Operation) -> Sequence[str] | None:
        """None once the op is legal or gone. Otherwise it is as it was, and these are the patterns' reasons."""
        if op.erased or self._conversion.target.is_legal(op) or op in self.casts:
            return None
        if op.block is None:
            return ()
        if (
            self._conversion.fold
            and FOLDER.folds.all(op)
            and self._attempt(op, _fold, partial(_fold, op, self._rewriter)) is None
        ):
            return None
        if op.name not in self._candidates:
            self._candidates[op.name] = self._conversion._candidates(op)
        reasons = []
        for pattern, types, builder in self._candidates[op.name]:
            if (pattern, op) in self._waiting:
                continue
            context = self._rewriter if types is None else builder(self._rewriter, op, types, self._state)
            if (reason := self._attempt(op, pattern, partial(pattern, op, context))) is None:
                return None
            reasons.append(reason)
        return list(dict.fromkeys(filter(None, reasons)))

    def _attempt(self, op: Operation, pattern: Callable[..., bool], rewrite: Callable[[], bool]) -> str | None:
        """None if the pattern and those after it lead to legal ops. Otherwise it is undone, and this is why."""
        rewriter = self._rewriter
        self._check_nesting(op)
        checkpoint = rewriter.checkpoint()
        self._waiting.append((pattern, op))
        try:
            reason = self._rewrite_and_legalize(op, rewrite)
            if reason is not None:
                rewriter.roll_back(checkpoint)
        finally:
            self._waiting.pop()
            rewriter.release_checkpoint()
        if rewriter.log_attempt:
            rewriter.log_attempt(Attempt(op, name_of(pattern), benefit_of(pattern), reason is None, reason))
        return reason

    def _rewrite_and_legalize(self, op: Operation, rewrite: Callable[[], bool]) -> str | None:
        self._rewriter.mismatch = None
        first = len(self._made)
        try:
            if not rewrite():
                return self._rewriter.mismatch or ""
        except NotConvertible as problem:
            return str(problem)
        finally:
            new = self._made[first:]
            del self._made[first:]
        for made in (*new, op):
            if (reasons := self.legalize(made)) is not None:
                return "; ".join(reasons) or f"it leads to '{made.name}', which no pattern makes legal"
        return None

    def _check_nesting(self, op: Operation) -> None:
        if len(self._waiting) >= _MAX_NESTING:
            cycle = sorted({name_of(pattern) for pattern, _ in self._waiting[_MAX_NESTING // 2 :]})
            raise Refusal(f"the patterns do not converge: {', '.join(map(repr, cycle))}", op.location)


def _fold(op: Operation, rewriter: Rewriter) -> bool:
    if (values := FOLDER.replacements(rewriter, op)) is None:
        return rewriter.no_match("it does not fold")
    rewriter.replace(op, values)
    return True
