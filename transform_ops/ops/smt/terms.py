"""The integer and boolean ops of the smt dialect. Each computes its result from known operands."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import IntegerType
from payload_ir.schema import HasParent, Op, ReturnLike, attribute, operand, result_of, variadic_operand
from payload_ir.schema.constraints import Exactly, instance_of, type_of
from payload_ir.schema.kinds import BOOLEAN, STRING, Kind, numbered_enum
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class IntType(Type):
    mnemonic = "smt.int"


class BoolType(Type):
    mnemonic = "smt.bool"


INT, BOOL = Exactly(IntType()), Exactly(BoolType())
ANY_SORT = instance_of("any SMT value type", IntType, BoolType)

Known = int | None
"""An integer or a truth value. None comes from a division by zero, whose result SMT-LIB leaves open."""


def _encode_numeral(number: int) -> IntegerAttr:
    width = number.bit_length() + 1 if number else 64
    return IntegerAttr(number, IntegerType(width, "u"))


def _decode_numeral(attr: IntegerAttr) -> int:
    """The bits are in two's complement, whatever the type says of its sign."""
    sign = 1 << attr.type.width >> 1
    return (attr.value + sign) % (2 * sign) - sign if sign else 0


_NUMERAL = Kind[int](
    "arbitrary integer attribute",
    lambda attr: isinstance(attr, IntegerAttr),
    _decode_numeral,
    _encode_numeral,
    lambda reader: _encode_numeral(reader.integer()),
    lambda attr, _: str(_decode_numeral(attr)),
)


class Term(Op):
    """An op whose result follows from its operands."""

    def evaluate(self, operands: Sequence[Known]) -> Known:
        known = [each for each in operands if each is not None]
        return self.compute(known) if len(known) == len(operands) else None

    def compute(self, operands: Sequence[int]) -> Known:
        raise NotImplementedError


class BoolConstant(Term, name="smt.constant", syntax="$value attr-dict"):
    value: bool = attribute(BOOLEAN)
    result: Value = result_of(BOOL)

    def compute(self, operands: Sequence[int]) -> Known:
        return self.value

    def result_names(self) -> Sequence[str]:
        return (str(self.value).lower(),)


class IntConstant(Term, name="smt.int.constant", syntax="$value attr-dict"):
    value: int = attribute(_NUMERAL)
    result: Value = result_of(INT)

    def compute(self, operands: Sequence[int]) -> Known:
        return self.value

    def result_names(self) -> Sequence[str]:
        return (f"c{self.value}",)


class _OfIntegers(Term):
    inputs: Sequence[Value] = variadic_operand(INT)
    result: Value = result_of(INT)


class Add(_OfIntegers, name="smt.int.add", syntax="$inputs attr-dict"):
    def compute(self, operands: Sequence[int]) -> Known:
        return sum(operands)


class Mul(_OfIntegers, name="smt.int.mul", syntax="$inputs attr-dict"):
    def compute(self, operands: Sequence[int]) -> Known:
        return prod(operands)


class _OfTwoIntegers(Term):
    lhs: Value = operand(INT)
    rhs: Value = operand(INT)
    result: Value = result_of(INT)


class Sub(_OfTwoIntegers, name="smt.int.sub", syntax="$lhs `,` $rhs attr-dict"):
    def compute(self, operands: Sequence[int]) -> Known:
        return operands[0] - operands[1]


class Div(_OfTwoIntegers, name="smt.int.div", syntax="$lhs `,` $rhs attr-dict"):
    """Euclidean: it rounds so that the remainder is not negative."""

    def compute(self, operands: Sequence[int]) -> Known:
        dividend, divisor = operands
        return (dividend - dividend % abs(divisor)) // divisor if divisor else None


class Mod(_OfTwoIntegers, name="smt.int.mod", syntax="$lhs `,` $rhs attr-dict"):
    """Never negative."""

    def compute(self, operands: Sequence[int]) -> Known:
        dividend, divisor = operands
        return dividend % abs(divisor) if divisor else None


class Abs(Term, name="smt.int.abs", syntax="$input attr-dict"):
    input: Value = operand(INT)
    result: Value = result_of(INT)

    def compute(self, operands: Sequence[int]) -> Known:
        return abs(operands[0])


class Cmp(Term, name="smt.int.cmp", syntax="$pred $lhs `,` $rhs attr-dict"):
    pred: str = attribute(numbered_enum("lt", "le", "gt", "ge"))
    lhs: Value = operand(INT)
    rhs: Value = operand(INT)
    result: Value = result_of(BOOL)

    def compute(self, operands: Sequence[int]) -> Known:
        lhs, rhs = operands
        return {"lt": lhs < rhs, "le": lhs <= rhs, "gt": lhs > rhs, "ge": lhs >= rhs}[self.pred]


def _read_common_sort(reader: Reader, inputs: Sequence[Value]) -> tuple[list[Type]]:
    return ([reader.type()] * len(inputs),)


def _print_common_sort(printer: Printer, inputs: Sequence[Value], _: object) -> str:
    return printer.types_of(inputs[:1])


class _Comparison(Term):
    inputs: Sequence[Value] = variadic_operand(ANY_SORT)
    result: Value = result_of(BOOL)

    common_sort = Directive(_read_common_sort, _print_common_sort)

    def verify(self) -> None:
        if len(self.inputs) < 2:
            raise self.error(f"'inputs' must have at least size 2, but got {len(self.inputs)}")
        if len({each.type for each in self.inputs}) > 1:
            raise self.error("requires all operands to have the same type")


_COMPARISON = "$inputs attr-dict `:` custom<common_sort>(ref($inputs), type($inputs))"


class Eq(_Comparison, name="smt.eq", syntax=_COMPARISON):
    def compute(self, operands: Sequence[int]) -> Known:
        return len(set(operands)) == 1


class Distinct(_Comparison, name="smt.distinct", syntax=_COMPARISON):
    def compute(self, operands: Sequence[int]) -> Known:
        return len(set(operands)) == len(operands)


class Ite(Term, name="smt.ite", syntax="$condition `,` $then_value `,` $else_value attr-dict `:` type($result)"):
    condition: Value = operand(BOOL)
    then_value: Value = operand(type_of("result"))
    else_value: Value = operand(type_of("result"))
    result: Value = result_of(ANY_SORT)

    def evaluate(self, operands: Sequence[Known]) -> Known:
        condition, then_value, else_value = operands
        return None if condition is None else then_value if condition else else_value


class Not(Term, name="smt.not", syntax="$input attr-dict"):
    input: Value = operand(BOOL)
    result: Value = result_of(BOOL)

    def compute(self, operands: Sequence[int]) -> Known:
        return not operands[0]


class _Connective(Term):
    inputs: Sequence[Value] = variadic_operand(BOOL)
    result: Value = result_of(BOOL)


class And(_Connective, name="smt.and", syntax="$inputs attr-dict"):
    def evaluate(self, operands: Sequence[Known]) -> Known:
        return False if False in operands else None if None in operands else True


class Or(_Connective, name="smt.or", syntax="$inputs attr-dict"):
    def evaluate(self, operands: Sequence[Known]) -> Known:
        return True if True in operands else None if None in operands else False


class Xor(_Connective, name="smt.xor", syntax="$inputs attr-dict"):
    def compute(self, operands: Sequence[int]) -> Known:
        return sum(operands) % 2 == 1


class Implies(Term, name="smt.implies", syntax="$lhs `,` $rhs attr-dict"):
    lhs: Value = operand(BOOL)
    rhs: Value = operand(BOOL)
    result: Value = result_of(BOOL)

    def evaluate(self, operands: Sequence[Known]) -> Known:
        premise, conclusion = operands
        return True if premise == 0 or conclusion else None if None in operands else False


class DeclareFun(Op, name="smt.declare_fun", syntax="($name_prefix^)? attr-dict `:` type($result)"):
    """A free variable. It is read and printed, but only a solver could give it a value."""

    name_prefix: str | None = attribute(STRING, key="namePrefix", default=None)
    result: Value = result_of(ANY_SORT)

    def result_names(self) -> Sequence[str]:
        return (self.name_prefix,) if self.name_prefix else ()


class Assert(Op, name="smt.assert", syntax="$input attr-dict"):
    input: Value = operand(BOOL)


class Yield(ReturnLike, HasParent, name="smt.yield", syntax="($values^ `:` type($values))? attr-dict"):
    values: Sequence[Value] = variadic_operand(ANY_SORT)

    parents = ("transform.smt.constrain_params",)
