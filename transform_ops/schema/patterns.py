"""Ops that name a set of rewrite patterns inside `transform.apply_patterns`."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.rewriting.patterns import PatternSet
from payload_ir.schema import WRITE, Effect, Op


class PatternsOp(Op, syntax="attr-dict"):
    def patterns(self) -> PatternSet:
        raise NotImplementedError

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]
