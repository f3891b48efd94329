"""The table of evaluators, and the ways in which an evaluation gives no number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from payload_ir.dialects import complex
from payload_ir.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr
from payload_ir.ir.elements import NumberType
from payload_ir.ir.floats import FloatFormat
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import ComplexType, FloatType, element_type
from payload_ir.schema.models import ModelTable

Evaluator = Callable[..., int | tuple[int, ...]]
"""Takes the bits of each operand, and gives those of the result, or a tuple for several results."""

EVALUATORS = ModelTable[Callable[[Any], Evaluator | None]]("payload_ir.analysis.evaluation")
"""`(op) -> Evaluator`, so that types and attributes are looked at once for all elements."""


class Undefined(Exception):
    """Running the op on these numbers is undefined behaviour."""


class Poisoned(Exception):
    """The result is poison. Where only a flag such as `nsw` makes it so, `unflagged` is the result without it."""

    def __init__(self, reason: str, unflagged: int | None = None) -> None:
        super().__init__(reason)
        self.unflagged = unflagged


def evaluator_of(op: Operation) -> Evaluator | None:
    model = EVALUATORS.get(op)
    return model(op) if model else None


def width_of(value: Value) -> int:
    element = element_type(value.type)
    assert isinstance(element, NumberType)
    return element.width


def format_of(value: Value) -> FloatFormat:
    element = element_type(value.type)
    assert isinstance(element, FloatType)
    return element.format


def split_bits(bits: Any, type: Type) -> list[Any]:
    """Those of the two parts, or of the number itself if it is real. They may be an `int` or an array."""
    if not isinstance(type, ComplexType):
        return [bits]
    return [bits & ((1 << type.width // 2) - 1), bits >> type.width // 2]


def join_bits(parts: Sequence[Any], type: Type) -> Any:
    return parts[0] | parts[1] << type.width // 2 if isinstance(type, ComplexType) else parts[0]


def scalar_bits(constant: Attribute | None) -> int | None:
    """Of an attribute that is one number. A complex one is an array of its parts."""
    match constant:
        case IntegerAttr(value, type):
            return value & ((1 << type.width) - 1)
        case FloatAttr(bits):
            return bits
        case ArrayAttr((FloatAttr(real, type), FloatAttr(imaginary))):
            return real | imaginary << type.width
        case complex.NumberAttr():
            return scalar_bits(constant.parts)
    return None
