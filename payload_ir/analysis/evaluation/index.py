"""Evaluators of the index dialect, on a 64-bit target."""

from __future__ import annotations

from functools import partial

from payload_ir.analysis.evaluation import integers
from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, width_of
from payload_ir.dialects import index

_BINARY: dict[type[index.Binary], integers.Binary] = {
    index.Add: integers.add,
    index.Sub: integers.subtract,
    index.Mul: integers.multiply,
    index.DivS: integers.divide_signed,
    index.DivU: integers.divide_unsigned,
    index.CeilDivS: integers.ceil_divide_signed,
    index.CeilDivU: integers.ceil_divide_unsigned,
    index.FloorDivS: integers.floor_divide_signed,
    index.RemS: integers.remainder_signed,
    index.RemU: integers.remainder_unsigned,
    index.And: integers.bitwise_and,
    index.Or: integers.bitwise_or,
    index.XOr: integers.bitwise_xor,
    index.Shl: integers.shift_left,
    index.ShrS: integers.shift_right_signed,
    index.ShrU: integers.shift_right_unsigned,
    index.MaxS: integers.max_signed,
    index.MaxU: integers.max_unsigned,
    index.MinS: integers.min_signed,
    index.MinU: integers.min_unsigned,
}


def at_any_width(op: index.Binary | index.Cmp) -> integers.Binary:
    return integers.comparison(op.predicate) if isinstance(op, index.Cmp) else _BINARY[type(op)]


@EVALUATORS.of(index.Binary, index.Cmp)
def _binary(op: index.Binary | index.Cmp) -> Evaluator:
    return partial(at_any_width(op), width_of(op.lhs))


@EVALUATORS.of(index.Conversion)
def _resize(op: index.Conversion) -> Evaluator:
    return partial(integers.resize, width_of(op.input), width_of(op.result), as_signed=isinstance(op, index.CastS))


@EVALUATORS.of(index.SizeOf)
def _size(op: index.SizeOf) -> Evaluator:
    return partial(width_of, op.result)
