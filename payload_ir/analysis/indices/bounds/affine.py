"""What affine ops say of the indices that they compute."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds.facts import VALUE_FACTS, Facts, each_result
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineConstant, AffineExpr, AffineMap, AffineSymbol
from payload_ir.ir.graph import Value
from payload_ir.schema.mixed import Mixed, constant_int


@VALUE_FACTS.of(affine.Apply)
def _apply(op: affine.Apply, value: Value, facts: Facts) -> None:
    facts.equal(value, op.bound_map)


@VALUE_FACTS.of(affine.Extremum)
def _extremum(op: affine.Extremum, value: Value, facts: Facts) -> None:
    facts.extremum(value, each_result(op.bound_map), greatest=isinstance(op, affine.Max))


@VALUE_FACTS.of(affine.For)
def _counter(loop: affine.For, value: Value, facts: Facts) -> None:
    facts.counts(value, each_result(loop.lower), each_result(loop.upper), loop.step)


@VALUE_FACTS.of(affine.Parallel)
def _parallel_counter(loop: affine.Parallel, value: Value, facts: Facts) -> None:
    if value.producer is None:
        lower, upper = loop.limits[value.position]
        facts.counts(value, each_result(lower), each_result(upper), loop.steps[value.position])


def _over_operands(op: affine.DelinearizeIndex | affine.LinearizeIndex, expr: AffineExpr) -> BoundMap:
    return BoundMap(AffineMap(0, len(op.operands), (expr,)), op.operands)


def _as_expr(op: affine.DelinearizeIndex | affine.LinearizeIndex, item: Mixed) -> AffineExpr:
    number = constant_int(item)
    return AffineSymbol(op.operands.index(item)) if number is None else AffineConstant(number)


@VALUE_FACTS.of(affine.DelinearizeIndex)
def _digit(op: affine.DelinearizeIndex, value: Value, facts: Facts) -> None:
    stride: AffineExpr = AffineConstant(1)
    for size in op.inner_basis[value.position :]:
        stride *= _as_expr(op, size)
    digit, own_size = AffineSymbol(0) // stride, op.padded_basis[value.position]
    if value.position and own_size is not None:
        digit %= _as_expr(op, own_size)
        facts.at_most(0, value)
        facts.at_most(value, own_size, gap=1)
    facts.equal(value, _over_operands(op, digit))


@VALUE_FACTS.of(affine.LinearizeIndex)
def _linear_index(op: affine.LinearizeIndex, value: Value, facts: Facts) -> None:
    total: AffineExpr = AffineConstant(0)
    for digit, size in zip(op.digits, op.padded_basis, strict=True):
        total = total * _as_expr(op, size or 0) + _as_expr(op, digit)
        if op.disjoint and size is not None:
            facts.at_most(0, digit)
            facts.at_most(digit, size, gap=1)
    facts.equal(value, _over_operands(op, total))
