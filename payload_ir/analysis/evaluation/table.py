"""The table of evaluators, and the ways in which an evaluation gives no number."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from payload_ir.ir.elements import NumberType
from payload_ir.ir.floats import FloatFormat
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import FloatType, element_type
from payload_ir.schema.models import ModelTable

Evaluator = Callable[..., int | tuple[int, ...]]
"""Takes the bits of each operand, and gives those of the result, or a tuple for several results."""

EVALUATORS = ModelTable[Callable[[Any], Evaluator]]("payload_ir.analysis.evaluation")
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
