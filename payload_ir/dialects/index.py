"""The index dialect: arithmetic on numbers as wide as the target's pointers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from payload_ir.dialects.arith import INTEGER_PREDICATES
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import NestedPrinter, TermReader
from payload_ir.ir.types import index
from payload_ir.schema import (
    AddressArithmetic,
    Commutative,
    ConstantLike,
    NoEffects,
    Pure,
    attribute,
    operand,
    result_of,
)
from payload_ir.schema.constraints import BOOL, INDEX, INTEGER
from payload_ir.schema.enums import EnumAttr, read_case
from payload_ir.schema.kinds import BOOLEAN, INDEX_ATTR, enum_of


class Predicate(EnumAttr):
    mnemonic = "index.cmp_predicate"
    cases = INTEGER_PREDICATES

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        return cls(read_case(reader, cls.cases))

    def print(self, nested: NestedPrinter) -> str:
        return f"#index<cmp_predicate {self.value}>"


class Constant(ConstantLike, name="index.constant", syntax="attr-dict $value"):
    value: int = attribute(INDEX_ATTR)
    result: Value = result_of(INDEX)

    def result_names(self) -> Sequence[str]:
        return (f"idx{self.value}",)


class BoolConstant(ConstantLike, name="index.bool.constant", syntax="attr-dict $value"):
    value: bool = attribute(BOOLEAN)
    result: Value = result_of(BOOL)

    def result_names(self) -> Sequence[str]:
        return (str(self.constant),)


class SizeOf(Pure, name="index.sizeof", syntax="attr-dict"):
    result: Value = result_of(INDEX)


class Cmp(Pure, name="index.cmp", syntax="$predicate `(` $lhs `,` $rhs `)` attr-dict"):
    predicate: str = attribute(enum_of(Predicate, bare=True), key="pred")
    lhs: Value = operand(INDEX)
    rhs: Value = operand(INDEX)
    result: Value = result_of(BOOL)


class Conversion(Pure, syntax="$input attr-dict `:` type($input) `to` type($result)"):
    input: Value = operand(INTEGER | INDEX)
    result: Value = result_of(INTEGER | INDEX)

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if (source is index) == (target is index):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


class Binary(NoEffects, syntax="$lhs `,` $rhs attr-dict"):
    lhs: Value = operand(INDEX)
    rhs: Value = operand(INDEX)
    result: Value = result_of(INDEX)


class Associative(Binary, Pure, Commutative):
    pass


# fmt: off
class CastS(Conversion, name="index.casts"): ...
class CastU(Conversion, name="index.castu"): ...
class Add(Associative, AddressArithmetic, name="index.add"): ...
class Mul(Associative, name="index.mul"): ...
class MaxS(Associative, name="index.maxs"): ...
class MaxU(Associative, name="index.maxu"): ...
class MinS(Associative, name="index.mins"): ...
class MinU(Associative, name="index.minu"): ...
class And(Associative, name="index.and"): ...
class Or(Associative, name="index.or"): ...
class XOr(Associative, name="index.xor"): ...
class Sub(Binary, Pure, name="index.sub"): ...
class Shl(Binary, Pure, name="index.shl"): ...
class ShrS(Binary, Pure, name="index.shrs"): ...
class ShrU(Binary, Pure, name="index.shru"): ...
class DivS(Binary, name="index.divs"): ...
class DivU(Binary, name="index.divu"): ...
class CeilDivS(Binary, name="index.ceildivs"): ...
class CeilDivU(Binary, name="index.ceildivu"): ...
class FloorDivS(Binary, name="index.floordivs"): ...
class RemS(Binary, name="index.rems"): ...
class RemU(Binary, name="index.remu"): ...
# fmt: on
