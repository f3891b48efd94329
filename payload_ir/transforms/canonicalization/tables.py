"""The tables that each dialect's module in this package fills."""

from __future__ import annotations

from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting.folding import CONSTANTS, FOLDER, FOLDS, IN_PLACE_FOLDS, Folded
from payload_ir.rewriting.patterns import Pattern, PatternSet, PatternTable

__all__ = ["CANONICALIZATION", "CONSTANTS", "FOLDER", "FOLDS", "IN_PLACE_FOLDS", "PATTERNS", "Folded"]

PATTERNS = PatternTable[Pattern]("payload_ir.transforms.canonicalization")
"""`(op, rewriter) -> bool`, for any simplification that is not a fold."""

CANONICALIZATION = PatternSet(PATTERNS)


@CONSTANTS.of(Operation)
def _standard_constant(value: Attribute, type: Type) -> Operation | None:
    from payload_ir.dialects import arith, ub

    if value.mnemonic == "ub.poison":
        return ub.Poison.create(result_types=[type], attributes={"value": value})
    if isinstance(value, TypedAttr) and value.type is type:
        return arith.Constant.create(result_types=[type], attributes={"value": value})
    return None
