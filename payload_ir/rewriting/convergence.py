"""Notices patterns that would go on for ever, before they fill the memory."""

from __future__ import annotations

from collections import Counter, deque

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.limits import MAX_NEW_OPS
from payload_ir.rewriting.patterns import Pattern, name_of

_SHORTEST_ENDLESS_CHAIN = 2_000
_EARLY = 50


class Watchdog:
    """A rewrite has a depth: one more than the rewrite that made its op worth a look.

    A chain of useful rewrites passes each op only a few times, so one that is far longer than the program is a cycle.
    The ops that early rewrites create count as part of the program, since a lowering may expand one op into many.
    One run may create `MAX_NEW_OPS` ops, on top of 50 for each op that it started with.
    """

    def __init__(self, op_count: int) -> None:
        self._max_depth = _SHORTEST_ENDLESS_CHAIN + 4 * op_count
        self._ops_left = MAX_NEW_OPS + 50 * op_count
        self._recent: deque[Pattern] = deque(maxlen=256)

    def rewrote(self, op: Operation, pattern: Pattern | None, depth: int, new_ops: int) -> None:
        """`pattern` is None for a fold. Raises DiagnosticError past a limit."""
        if pattern is not None:
            self._recent.append(pattern)
        self._ops_left -= new_ops
        if depth < _EARLY:
            self._max_depth += 4 * new_ops
        if depth > self._max_depth:
            raise self._failure(op, "each keeps making work for the next")
        if self._ops_left < 0:
            raise self._failure(op, f"they have created more than {MAX_NEW_OPS:,} ops")

    def _failure(self, op: Operation, reason: str) -> DiagnosticError:
        counts = Counter(map(name_of, self._recent))
        cycle = sorted(name for name, count in counts.items() if count > 1) or sorted(counts)
        culprits = ", ".join(f"'{name}'" for name in cycle) if cycle else f"the folds of '{op.name}'"
        return DiagnosticError(f"the patterns do not converge: {culprits}; {reason}", op.location).advise(
            "apply sets that undo each other in separate steps; --debug-patterns shows each rewrite"
        )
