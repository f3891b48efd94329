"""The tables that each dialect's module in this package fills."""

from __future__ import annotations

from payload_ir.ir.attributes import TypedAttr
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting.folding import Fold, Folded, Folder, MakeConstant
from payload_ir.rewriting.patterns import Pattern, PatternSet
from payload_ir.schema.models import ModelTable

__all__ = ["CANONICALIZATION", "CONSTANTS", "FOLDER", "FOLDS", "IN_PLACE_FOLDS", "PATTERNS", "Folded"]

_PACKAGE = "payload_ir.transforms.canonicalization"

FOLDS = ModelTable[Fold](_PACKAGE)
"""`(op) -> Folded`, which changes nothing. An op may have several: the first that gives something counts."""

IN_PLACE_FOLDS = ModelTable[Pattern](_PACKAGE)
"""Patterns that only update the op's own operands and attributes. Like folds, they run with any set of patterns."""

PATTERNS = ModelTable[Pattern](_PACKAGE)
"""`(op, rewriter) -> bool`, for any other simplification."""

CONSTANTS = ModelTable[MakeConstant](_PACKAGE)
"""`(attribute, type) -> op or None`: makes the constants that an op folds to, if its dialect has its own."""

FOLDER = Folder(FOLDS, IN_PLACE_FOLDS, CONSTANTS)
CANONICALIZATION = PatternSet(PATTERNS)


@CONSTANTS.of(Operation)
def _standard_constant(value: Attribute, type: Type) -> Operation | None:
    from payload_ir.dialects import arith, ub

    if value.mnemonic == "ub.poison":
        return ub.Poison.create(result_types=[type], attributes={"value": value})
    if isinstance(value, TypedAttr) and value.type is type:
        return arith.Constant.create(result_types=[type], attributes={"value": value})
    return None
