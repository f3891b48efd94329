"""Writes arith and math ops with Python's operators, so that a formula reads as it would on paper."""

from __future__ import annotations

from typing import Any

from payload_ir.dialects import arith
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.graph import Block, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IntegerType, i1
from payload_ir.schema import Op


class Real:
    """A scalar in a block. Each operation on it appends an op, with the `flags` if it takes any."""

    def __init__(self, value: Value, block: Block, flags: arith.FastMath) -> None:
        self.value, self._block, self._flags = value, block, flags

    def apply(self, kind: type[Op], *others: Real | float, type: Type | None = None, **fields: Any) -> Real:
        """The op on this number and the others. Its result has this number's type, unless one is given."""
        operands = [self.value, *(self.like(other).value for other in others)]
        slots = {slot.field: slot for slot in kind.definition.attributes}
        fields |= {"fastmath": self._flags} if "fastmath" in slots and self._flags.flags else {}
        encoded = {slots[name].key: attr for name, value in fields.items() if (attr := slots[name].encode(value))}
        return self._append(kind.create(operands, [type or self.value.type], kind.definition.stored_defaults | encoded))

    def like(self, number: Real | float) -> Real:
        """A Python number becomes a constant of this one's type."""
        if isinstance(number, Real):
            return number
        if isinstance(type := self.value.type, FloatType):
            return self._append(arith.Constant(value=FloatAttr.of(number, type)))
        return self._append(arith.Constant(value=IntegerAttr(int(number), self.value.type_as(IntegerType))))

    def _append(self, op: Op) -> Real:
        return Real(self._block.append(op).results[0], self._block, self._flags)

    def compare(self, predicate: str, other: Real | float) -> Real:
        return self.apply(arith.CmpF, other, type=i1, predicate=predicate)

    def equals(self, other: Real | float) -> Real:
        return self.compare("oeq", other)

    def choose(self, if_true: Real | float, if_false: Real) -> Real:
        return self.apply(arith.Select, if_false.like(if_true), if_false, type=if_false.value.type)

    def __add__(self, other: Real | float) -> Real:
        return self.apply(arith.AddF, other)

    def __sub__(self, other: Real | float) -> Real:
        return self.apply(arith.SubF, other)

    def __mul__(self, other: Real | float) -> Real:
        return self.apply(arith.MulF, other)

    def __truediv__(self, other: Real | float) -> Real:
        return self.apply(arith.DivF, other)

    def __neg__(self) -> Real:
        return self.apply(arith.NegF)

    def __lt__(self, other: Real | float) -> Real:
        return self.compare("olt", other)

    def __and__(self, other: Real) -> Real:
        return self.apply(arith.AndI, other)

    def __or__(self, other: Real) -> Real:
        return self.apply(arith.OrI, other)
