"""The contents of constants, and folding an elementwise op whose operands are all constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat

from payload_ir.analysis.evaluation import Evaluator, Poisoned, Undefined, evaluator_of
from payload_ir.analysis.evaluation.integers import wrap
from payload_ir.analysis.evaluation.table import width_of
from payload_ir.dialects import ub
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr, number_type
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FloatType, IndexType, IntegerType, RankedType
from payload_ir.schema.traits import constant_of

MAX_SPELLED_OUT = 256
"""A fold makes no constant with more elements than this out of a splat, or out of one that stays in use."""


def is_poison(value: Value) -> bool:
    return constant_of(value) is ub.POISON


def dense_constant(value: Value) -> DenseElementsAttr | None:
    constant = constant_of(value)
    return constant if isinstance(constant, DenseElementsAttr) else None


def splat_value(value: Value) -> Attribute | None:
    constant = dense_constant(value)
    return None if constant is None else constant.splat_value


def stored_bits(value: Value) -> list[int] | None:
    """Of each element of a constant. A scalar or a splat has one."""
    match constant := constant_of(value):
        case FloatAttr(bits):
            return [bits]
        case IntegerAttr(number, type):
            return [wrap(type.width, number)]
        case DenseElementsAttr(type) if number_type(type.element) is type.element:
            width = width_of(value)
            stored = constant.reshaped(type.with_shape([1] * type.rank)) if constant.is_splat else constant
            return [wrap(width, number) for number in stored.numbers()]
    return None


def constant_from_bits(elements: Sequence[int], type: Type) -> Attribute | None:
    """None for a type that has no constants, as its shape is dynamic."""
    if isinstance(type, FloatType):
        return FloatAttr(elements[0], type)
    if isinstance(type, IntegerType | IndexType):
        return IntegerAttr(elements[0], type)
    return DenseElementsAttr.of_numbers(elements, type) if isinstance(type, RankedType) and type.is_static else None


def fold_numbers(op: Operation, worthwhile: Callable[..., bool] = lambda *_: True) -> list[Attribute] | None:
    """The results, unless an element has none, or `worthwhile` turns down the bits of its operands.

    Poison in any operand gives poison.
    """
    if any(map(is_poison, op.operands)):
        return [ub.POISON] * len(op.results)
    columns = []
    for operand in op.operands:
        if (column := stored_bits(operand)) is None:
            return None
        columns.append(column)
    count = next((len(column) for column in columns if len(column) != 1), 1)
    rows = list(zip(*(repeat(column[0], count) if len(column) == 1 else column for column in columns), strict=True))
    evaluate = evaluator_of(op)
    if evaluate is None or not all(worthwhile(*row) for row in rows):
        return None
    try:
        outcomes = [_refined(evaluate, row) for row in rows]
    except (Poisoned, Undefined):
        return None
    results = [constant_from_bits([each[result.position] for each in outcomes], result.type) for result in op.results]
    return None if None in results else [result for result in results if result is not None]


def _refined(evaluate: Evaluator, operands: Sequence[int]) -> tuple[int, ...]:
    """Any number may stand for poison; the one that the op gives without its flags surprises least."""
    try:
        outcome = evaluate(*operands)
    except Poisoned as poison:
        if poison.unflagged is None:
            raise
        outcome = poison.unflagged
    return outcome if isinstance(outcome, tuple) else (outcome,)
