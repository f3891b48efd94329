"""Replacing an op by values that exist already, or by constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import IntegerType, element_type
from payload_ir.rewriting.patterns import Pattern, PatternTable, apply_first
from payload_ir.schema.models import ModelTable
from payload_ir.schema.traits import Commutative, ConstantLike, IsolatedFromAbove
from payload_ir.syntax.limits import MAX_LITERAL_WIDTH

if TYPE_CHECKING:
    from payload_ir.rewriting.rewriter import Rewriter

Folded = Value | Attribute | Sequence[Value | Attribute] | None
"""What an op's result equals, or one such item for each of its results; None where nothing simpler is known."""

Fold = Callable[[Any], Folded]
MakeConstant = Callable[[Attribute, Type], Operation | None]

_MODELS = "payload_ir.transforms.canonicalization"

FOLDS = ModelTable[Fold](_MODELS)
"""`(op) -> Folded`, which changes nothing. An op may have several: the first that gives something counts."""

IN_PLACE_FOLDS = PatternTable[Pattern](_MODELS)
"""Patterns that only update the op's own operands and attributes. Like folds, they run with any set of patterns."""

CONSTANTS = ModelTable[MakeConstant](_MODELS)
"""`(attribute, type) -> op or None`: makes the constants that an op folds to, as `materializeConstant` does."""


@dataclass(frozen=True)
class Folder:
    """Carries out the folds of some tables."""

    folds: ModelTable[Fold]
    in_place: ModelTable[Pattern]
    constants: ModelTable[MakeConstant]

    def replacements(self, rewriter: Rewriter, op: Operation) -> list[Value] | None:
        """Values that can stand for the results of an op. Constants among them are inserted before it."""
        if isinstance(op, ConstantLike):
            return None
        for fold in self.folds.all(op):
            if (folded := fold(op)) is not None and (values := self._materialize(rewriter, op, folded)) is not None:
                return values
        return None

    def _materialize(
        self, rewriter: Rewriter, op: Operation, folded: Value | Attribute | Sequence[Value | Attribute]
    ) -> list[Value] | None:
        values, constants = [], []
        items = [folded] if isinstance(folded, Value | Attribute) else folded
        for item, result in zip(items, op.results, strict=True):
            if isinstance(item, Attribute):
                if (constant := self.constant_for(op, item, result.type)) is None:
                    return None
                constants.append(constant)
                item = constant.results[0]
            elif item.producer is op:  # in a graph region an op can be its own operand
                return None
            assert item.type is result.type, f"{op!r} folds to a {item.type}, not a {result.type}"
            values.append(item)
        for constant in constants:
            rewriter.before(op).insert(constant)
        return values

    def constant_for(self, op: Operation, value: Attribute, type: Type) -> Operation | None:
        """An op, in no block yet, that makes a constant to which `op` folds."""
        if _is_too_wide(type):
            return None
        return next(filter(None, (make(value, type) for make in self.constants.all(op))), None)

    def update(self, rewriter: Rewriter, op: Operation) -> bool:
        """Simplifies the operands or attributes of an op that stays."""
        if apply_first(self.in_place.all(op), op, rewriter):
            return True
        return isinstance(op, Commutative) and _move_constants_right(rewriter, op)


FOLDER = Folder(FOLDS, IN_PLACE_FOLDS, CONSTANTS)


def _is_too_wide(type: Type) -> bool:
    """For a constant, which could then be neither printed nor read back."""
    element = element_type(type)
    return isinstance(element, IntegerType) and element.width > MAX_LITERAL_WIDTH


def _move_constants_right(rewriter: Rewriter, op: Operation) -> bool:
    operands = tuple(sorted(op.operands, key=lambda operand: isinstance(operand.producer, ConstantLike)))
    if operands == op.operands:
        return False
    rewriter.modify(op, operands=operands)
    return True


class ConstantPool:
    """Keeps one op for each constant, at the start of the nearest isolated region."""

    def __init__(self, rewriter: Rewriter, scope: Region) -> None:
        self._rewriter = rewriter
        self._scope = scope
        self._by_value: dict[tuple[Region, str, Attribute, Type], Operation] = {}
        self._members: set[Operation | None] = set()

    def add(self, op: ConstantLike) -> None:
        """Erases the op if the pool has its equal."""
        assert op.block is not None
        home = home_of_constants(op.block, self._scope)
        first = self._by_value.setdefault((home, op.dialect, op.constant, op.results[0].type), op)
        if first is not op:
            self._rewriter.replace(op, first.results)
            return
        if op.block is not home.entry or not (op.previous is None or op.previous in self._members):
            self._rewriter.at_start(home.entry).move(op)
        self._members.add(op)


def home_of_constants(block: Block, scope: Region | None = None) -> Region:
    """The region at whose start the constants for a block go: the nearest isolated one, or else `scope`."""
    while True:
        region = block.region
        assert region is not None and region.op is not None
        if region is scope or region.op.block is None or isinstance(region.op, IsolatedFromAbove | UnregisteredOp):
            return region
        block = region.op.block
