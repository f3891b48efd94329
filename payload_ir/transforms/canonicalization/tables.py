"""The tables that each dialect's module in this package fills."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import LOADING
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting.folding import CONSTANTS, FOLDER, FOLDS, IN_PLACE_FOLDS, Folded
from payload_ir.rewriting.patterns import Pattern, PatternSet, PatternTable

__all__ = ["CANONICALIZATION", "CONSTANTS", "FOLDER", "FOLDS", "IN_PLACE_FOLDS", "PATTERNS", "Folded"]

PATTERNS = PatternTable[Pattern]("payload_ir.transforms.canonicalization")
"""`(op, rewriter) -> bool`, for any simplification that is not a fold."""

CANONICALIZATION = PatternSet(PATTERNS)


class CanonicalizationOf:
    """A part of canonicalization: the patterns of some kinds of ops but those `without`, and some further ones."""

    def __init__(
        self, *kinds: type[Operation], patterns: Collection[Pattern] = (), without: Collection[Pattern] = ()
    ) -> None:
        self._kinds, self._patterns, self._without = kinds, patterns, without

    def all(self, op: Operation) -> Sequence[Pattern]:
        if isinstance(op, self._kinds):
            return [pattern for pattern in CANONICALIZATION.all(op) if pattern not in self._without]
        return [pattern for pattern in CANONICALIZATION.all(op) if pattern in self._patterns] if self._patterns else ()


@CONSTANTS.of(Operation)
def _standard_constant(value: Attribute, type: Type) -> Operation | None:
    with LOADING:
        from payload_ir.dialects import arith, complex, ub

    if value.mnemonic == "ub.poison":
        return ub.Poison.create(result_types=[type], attributes={"value": value})
    if isinstance(value, TypedAttr) and value.type is type:
        return arith.Constant.create(result_types=[type], attributes={"value": value})
    if complex.has_parts_of(value, type):
        return complex.Constant.create(result_types=[type], attributes={"value": value})
    return None
