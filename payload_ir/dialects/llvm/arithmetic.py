"""Constants, arithmetic and comparisons. Each op is the LLVM instruction of its name."""

from __future__ import annotations

from payload_ir.dialects.llvm.attributes import FAST_MATH, NO_FLAGS, OVERFLOW, FastMath
from payload_ir.dialects.llvm.types import COMPATIBLE, FLOATS, INTEGERS, POINTERS, lanes_of, scalars_in
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr, quote
from payload_ir.ir.elements import ElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import IntegerType, i1
from payload_ir.schema import Commutative, ConstantLike, Pure, attribute, flag, operand, result_of
from payload_ir.schema.constraints import BOOL_LIKE, SameType, booleans_like
from payload_ir.schema.kinds import ANY_ATTR, Kind, numbered_enum

_INTEGERS, _FLOATS, _ANY = SameType(INTEGERS), SameType(FLOATS), SameType(COMPATIBLE)
OVERFLOW_SYNTAX = "(`overflow` `` $overflow^)?"


class Constant(ConstantLike, name="llvm.mlir.constant", syntax="`(` $value `)` attr-dict `:` type($result)"):
    value: Attribute = attribute(ANY_ATTR)
    result: Value = result_of(COMPATIBLE)

    def verify(self) -> None:
        value, type = self.value, self.result.type
        if isinstance(value, IntegerAttr) and not isinstance(type, IntegerType):
            raise self.error("expected integer type")
        if isinstance(value, FloatAttr) and getattr(type, "width", None) != value.type.width:
            raise self.error(f"expected float type of width {value.type.width}")
        if isinstance(value, ElementsAttr) and value.type.element_count != scalars_in(type):
            raise self.error("type and attribute have a different number of elements")
        if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr | StringAttr | ArrayAttr):
            raise self.error("only supports integer, float, string or elements attributes")


class Special(Pure, syntax="attr-dict `:` type($result)"):
    """Zero, undef or poison, which every type has."""

    result: Value = result_of(COMPATIBLE)


class IntegerBinary(Pure, syntax="$lhs `,` $rhs attr-dict `:` type($result)"):
    lhs: Value = operand(_INTEGERS)
    rhs: Value = operand(_INTEGERS)
    result: Value = result_of(_INTEGERS)


class Overflowing(IntegerBinary, syntax=f"$lhs `,` $rhs {OVERFLOW_SYNTAX} attr-dict `:` type($result)"):
    overflow: frozenset[str] = attribute(OVERFLOW, key="overflowFlags", default=NO_FLAGS)


class MaybeExact(IntegerBinary, syntax="(`exact` $exact^)? $lhs `,` $rhs attr-dict `:` type($result)"):
    exact: bool = flag(key="isExact")


class Division(IntegerBinary):
    @property
    def is_speculatable(self) -> bool:
        return False


class Or(
    IntegerBinary,
    Commutative,
    name="llvm.or",
    syntax="(`disjoint` $disjoint^)? $lhs `,` $rhs attr-dict `:` type($result)",
):
    disjoint: bool = flag(key="isDisjoint")


class WithFastMath(Pure):
    fastmath: FastMath = attribute(FAST_MATH, key="fastmathFlags", default=FastMath())


class FloatBinary(WithFastMath, syntax="$lhs `,` $rhs attr-dict `:` type($result)"):
    lhs: Value = operand(_FLOATS)
    rhs: Value = operand(_FLOATS)
    result: Value = result_of(_FLOATS)


class FNeg(WithFastMath, name="llvm.fneg", syntax="$input attr-dict `:` type($result)"):
    input: Value = operand(_FLOATS)
    result: Value = result_of(_FLOATS)


class Freeze(Pure, name="llvm.freeze", syntax="$input attr-dict `:` type($result)"):
    input: Value = operand(_ANY)
    result: Value = result_of(_ANY)


def _predicates(*cases: str) -> Kind[str]:
    kind = numbered_enum(*cases)
    kind.print = lambda attr, _: quote(kind.decode(attr))
    return kind


_COMPARISON = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)"
_COMPARED = SameType(INTEGERS | POINTERS)


class ICmp(Pure, name="llvm.icmp", syntax=_COMPARISON):
    predicate: str = attribute(_predicates("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"))
    lhs: Value = operand(_COMPARED)
    rhs: Value = operand(_COMPARED)
    result: Value = result_of(booleans_like("lhs"))


class FCmp(WithFastMath, name="llvm.fcmp", syntax=_COMPARISON):
    predicate: str = attribute(
        _predicates(
            *("_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
            *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "_true"),
        )
    )
    lhs: Value = operand(_FLOATS)
    rhs: Value = operand(_FLOATS)
    result: Value = result_of(booleans_like("lhs"))


class Select(
    WithFastMath,
    name="llvm.select",
    syntax="$condition `,` $if_true `,` $if_false attr-dict `:` type($condition) `,` type($result)",
):
    condition: Value = operand(BOOL_LIKE)
    if_true: Value = operand(_ANY)
    if_false: Value = operand(_ANY)
    result: Value = result_of(_ANY)

    def verify(self) -> None:
        if self.condition.type is not i1 and lanes_of(self.condition.type) != lanes_of(self.result.type):
            raise self.error("expected a condition for each lane, or a single one")


# fmt: off
class Undef(Special, name="llvm.mlir.undef"): ...
class Poison(Special, name="llvm.mlir.poison"): ...
class Zero(Special, name="llvm.mlir.zero"): ...

class Add(Overflowing, Commutative, name="llvm.add"): ...
class Sub(Overflowing, name="llvm.sub"): ...
class Mul(Overflowing, Commutative, name="llvm.mul"): ...
class Shl(Overflowing, name="llvm.shl"): ...
class LShr(MaybeExact, name="llvm.lshr"): ...
class AShr(MaybeExact, name="llvm.ashr"): ...
class SDiv(MaybeExact, Division, name="llvm.sdiv"): ...
class UDiv(MaybeExact, Division, name="llvm.udiv"): ...
class SRem(Division, name="llvm.srem"): ...
class URem(Division, name="llvm.urem"): ...
class And(IntegerBinary, Commutative, name="llvm.and"): ...
class XOr(IntegerBinary, Commutative, name="llvm.xor"): ...

class FAdd(FloatBinary, name="llvm.fadd"): ...
class FSub(FloatBinary, name="llvm.fsub"): ...
class FMul(FloatBinary, name="llvm.fmul"): ...
class FDiv(FloatBinary, name="llvm.fdiv"): ...
class FRem(FloatBinary, name="llvm.frem"): ...
# fmt: on
