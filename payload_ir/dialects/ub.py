"""The ub dialect: undefined behaviour."""

from __future__ import annotations

from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.schema import ConstantLike, Terminator, attribute, result_of
from payload_ir.schema.kinds import attr_of


class PoisonAttr(Attribute):
    mnemonic = "ub.poison"


POISON = PoisonAttr()


class Poison(ConstantLike, name="ub.poison", syntax="attr-dict (`<` qualified($value)^ `>`)? `:` type($result)"):
    value: PoisonAttr = attribute(attr_of(PoisonAttr), default=POISON)
    result: Value = result_of()


class Unreachable(Terminator, name="ub.unreachable", syntax="attr-dict"):
    pass
