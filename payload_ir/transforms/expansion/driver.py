"""Applies expansions without folding anything."""

from __future__ import annotations

from payload_ir.ir.graph import Operation
from payload_ir.rewriting.patterns import PatternSet, apply_first
from payload_ir.rewriting.rewriter import Rewriter


def expand_each(rewriter: Rewriter, root: Operation, patterns: PatternSet) -> None:
    """Tries the patterns once on each op that is there now, and not on those that they make."""
    for op in list(root.walk()):
        apply_first(patterns.all(op), op, rewriter)
