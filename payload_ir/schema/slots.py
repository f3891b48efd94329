"""The fields of an op declaration: operands, results, attributes, regions and successors.

Each function returns a slot but is typed as what the field will hold, in the manner of `dataclasses.field`.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import Any, Literal, TypeVar

from payload_ir.ir.terms import Attribute, Type
from payload_ir.schema.constraints import ANY, Constraint, Exactly
from payload_ir.schema.effects import NO_ACCESS, Access
from payload_ir.schema.kinds import FLAG, Kind

_Value = TypeVar("_Value")


class Arity(Enum):
    ONE = auto()
    OPTIONAL = auto()
    VARIADIC = auto()


class Slot:
    field = ""
    arity = Arity.ONE

    def __set_name__(self, owner: type, field: str) -> None:
        self.field = field


class TypedSlot(Slot):
    def __init__(self, arity: Arity, constraint: Constraint | Type, effect: Access = NO_ACCESS) -> None:
        self.arity = arity
        self.constraint = Exactly(constraint) if isinstance(constraint, Type) else constraint
        self.effect = effect


class OperandSlot(TypedSlot):
    pass


class ResultSlot(TypedSlot):
    def __init__(self, arity: Arity, constraint: Constraint | Type, effect: Access = NO_ACCESS, hint: str = "") -> None:
        super().__init__(arity, constraint, effect)
        self.hint = hint


class RegionSlot(Slot):
    def __init__(self, arity: Arity, blocks: BlockCount) -> None:
        self.arity = arity
        self.blocks = blocks


class SuccessorSlot(Slot):
    def __init__(self, arity: Arity) -> None:
        self.arity = arity


BlockCount = Literal["one", "at most one", "any"]
_REQUIRED: Any = object()


class AttributeSlot(Slot):
    def __init__(self, kind: Kind[Any], key: str, default: Any, stored: bool) -> None:
        self.kind = kind
        self.key = key
        self.arity = Arity.ONE if default is _REQUIRED else Arity.OPTIONAL
        self.absent_value = None if default is _REQUIRED else default
        self.default = None if self.absent_value is None or kind is FLAG else kind.encode(default)
        self.stores_default = stored and self.default is not None

    def __set_name__(self, owner: type, field: str) -> None:
        self.field = field
        self.key = self.key or field

    def encode(self, value: Any) -> Attribute | None:
        """None where the attribute is to be absent."""
        if value is None or (self.kind is FLAG and not value):
            return self.default if self.stores_default else None
        return self.kind.encode(value)


def operand(constraint: Constraint | Type = ANY, *, effect: Access = NO_ACCESS) -> Any:
    return OperandSlot(Arity.ONE, constraint, effect)


def optional_operand(constraint: Constraint | Type = ANY, *, effect: Access = NO_ACCESS) -> Any:
    return OperandSlot(Arity.OPTIONAL, constraint, effect)


def variadic_operand(constraint: Constraint | Type = ANY, *, effect: Access = NO_ACCESS) -> Any:
    return OperandSlot(Arity.VARIADIC, constraint, effect)


def result_of(
    constraint: Constraint | Type = ANY, *, effect: Access = NO_ACCESS, hint: str = "", init: Literal[False] = False
) -> Any:
    """`hint` is the SSA name that the printer gives the result."""
    return ResultSlot(Arity.ONE, constraint, effect, hint)


def optional_result(constraint: Constraint | Type = ANY, *, hint: str = "", init: Literal[False] = False) -> Any:
    return ResultSlot(Arity.OPTIONAL, constraint, hint=hint)


def variadic_result(constraint: Constraint | Type = ANY, *, hint: str = "", init: Literal[False] = False) -> Any:
    return ResultSlot(Arity.VARIADIC, constraint, hint=hint)


def attribute(kind: Kind[_Value], *, key: str = "", default: _Value | None = _REQUIRED, stored: bool = True) -> Any:
    """An attribute, which the field gives as a Python value.

    `key` is its name in MLIR text, where that is not the field's. With `default=None` it is optional. Any other
    default is put on the op, and so shows in the generic form, unless `stored` is false.
    """
    return AttributeSlot(kind, key, default, stored)


def flag(*, key: str = "") -> Any:
    """A unit attribute, which the field gives as a bool."""
    return AttributeSlot(FLAG, key, False, stored=False)


def region(blocks: BlockCount = "one") -> Any:
    return RegionSlot(Arity.ONE, blocks)


def variadic_region(blocks: BlockCount = "one") -> Any:
    return RegionSlot(Arity.VARIADIC, blocks)


def successor() -> Any:
    return SuccessorSlot(Arity.ONE)


def variadic_successor() -> Any:
    return SuccessorSlot(Arity.VARIADIC)
