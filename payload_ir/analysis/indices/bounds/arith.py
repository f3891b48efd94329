"""What arith ops say of the indices that they compute."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, VALUE_FACTS, Facts, Size
from payload_ir.dialects import arith
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineExpr, AffineMap, symbol_exprs
from payload_ir.ir.graph import Value
from payload_ir.ir.types import IntegerType
from payload_ir.schema.mixed import constant_int

_WIDEST_SMALL_INTEGER = 8
"""The range of a wider type is no size that a transform should pad or allocate for."""

_LHS, _RHS = symbol_exprs(2)
_FORMULAS: dict[type[arith.IntegerBinary], AffineExpr] = {
    arith.AddI: _LHS + _RHS,
    arith.SubI: _LHS - _RHS,
    arith.MulI: _LHS * _RHS,
    arith.FloorDivSI: _LHS // _RHS,
    arith.CeilDivSI: _LHS.ceildiv(_RHS),
}


@VALUE_FACTS.of(*_FORMULAS)
def _formula(op: arith.IntegerBinary, value: Value, facts: Facts) -> None:
    facts.equal(value, BoundMap(AffineMap(0, 2, (_FORMULAS[type(op)],)), op.operands))


@VALUE_FACTS.of(arith.MinSI, arith.MaxSI)
def _extremum(op: arith.IntegerBinary, value: Value, facts: Facts) -> None:
    facts.extremum(value, op.operands, greatest=isinstance(op, arith.MaxSI))


@VALUE_FACTS.of(arith.RemSI, arith.RemUI)
def _remainder(op: arith.IntegerBinary, value: Value, facts: Facts) -> None:
    if (divisor := constant_int(op.rhs) or 0) > 0:
        facts.at_most(0 if isinstance(op, arith.RemUI) else 1 - divisor, value)
        facts.at_most(value, divisor - 1)


@VALUE_FACTS.of(arith.MinUI, arith.AndI)
def _capped(op: arith.IntegerBinary, value: Value, facts: Facts) -> None:
    for cap in map(constant_int, op.operands):
        if cap is not None and cap >= 0:
            facts.at_most(0, value)
            facts.at_most(value, cap)


@VALUE_FACTS.of(arith.IndexCastUI)
def _widened(op: arith.IndexCastUI, value: Value, facts: Facts) -> None:
    if isinstance(narrow := op.operands[0].type, IntegerType) and narrow.width <= _WIDEST_SMALL_INTEGER:
        facts.at_most(0, value)
        facts.at_most(value, (1 << narrow.width) - 1)


@VALUE_FACTS.of(arith.Select)
def _select(op: arith.Select, value: Value, facts: Facts) -> None:
    facts.one_of(value, op.operands[1:])


@SIZE_FACTS.of(arith.Select)
def _selected_size(op: arith.Select, size: Size, facts: Facts) -> None:
    facts.one_of(size, [Size(option, size.dimension) for option in op.operands[1:]])
