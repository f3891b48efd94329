"""When affine ops cannot divide by zero."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.speculation.requirements import IS_VALID
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.ir.affine import AffineBinary, AffineExpr, AffineKind


def _has_positive_divisors(bound: BoundMap) -> bool:
    def is_valid(expr: AffineExpr) -> bool:
        if not isinstance(expr, AffineBinary):
            return True
        divisor = BoundMap(bound.map.with_results([expr.rhs]), bound.operands)
        divides = expr.kind not in (AffineKind.ADD, AffineKind.MUL)
        return is_valid(expr.lhs) and is_valid(expr.rhs) and (not divides or proves(divisor, ">", 0))

    return all(map(is_valid, bound.map.results))


@IS_VALID.of(affine.Apply, affine.Min, affine.Max)
def _affine_map(op: affine.Apply | affine.Min | affine.Max) -> bool:
    return _has_positive_divisors(BoundMap(op.map, op.operands))


@IS_VALID.of(affine.For)
def _affine_loop(op: affine.For) -> bool:
    return _has_positive_divisors(op.lower) and _has_positive_divisors(op.upper)


@IS_VALID.of(affine.Parallel)
def _affine_parallel(op: affine.Parallel) -> bool:
    return all(_has_positive_divisors(limit) for limits in op.limits for limit in limits)


@IS_VALID.of(affine.If)
def _affine_if(op: affine.If) -> bool:
    return _has_positive_divisors(BoundMap(op.condition.as_map, op.operands))


@IS_VALID.of(affine.DelinearizeIndex)
def _delinearize(op: affine.DelinearizeIndex) -> bool:
    return all(proves(size, ">", 0) for size in op.operands[1:])
