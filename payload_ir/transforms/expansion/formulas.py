"""A short way to write formulas in the arith dialect."""

from __future__ import annotations

from payload_ir.dialects import arith
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, RankedType, ShapedType, element_type, with_element
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import number_constant


def has_constants(type: Type) -> bool:
    """Whether a constant can have this type. A tensor of dynamic shape has none."""
    return not isinstance(type, ShapedType) or (isinstance(type, RankedType) and type.is_static)


class Formula:
    """Builds ops before an elementwise op, on scalars, vectors or tensors of its shape, and then replaces it."""

    def __init__(self, rewriter: Rewriter, op: Operation) -> None:
        self.builder = rewriter.before(op)
        self._op = op
        self._type = op.results[0].type

    def constants(self, element: Type, *numbers: float) -> list[Value]:
        return [number_constant(self.builder, number, with_element(self._type, element)) for number in numbers]

    def binary(self, kind: type[arith.IntegerBinary], lhs: Value, rhs: Value) -> Value:
        return self.builder.value(kind(lhs=lhs, rhs=rhs))

    def compare(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        kind = arith.CmpF if isinstance(element_type(lhs.type), FloatType) else arith.CmpI
        return self.builder.value(kind(predicate=predicate, lhs=lhs, rhs=rhs))

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.builder.value(arith.Select(condition=condition, true_value=yes, false_value=no))

    def cast(self, kind: type[arith.Conversion], value: Value, element: Type) -> Value:
        return self.builder.value(kind(input=value, result_types=[with_element(self._type, element)]))

    def give(self, result: Value) -> bool:
        self.builder.rewriter.replace(self._op, [result])
        return True
