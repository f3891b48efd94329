"""What can be proved of index values and of the sizes of tensors and buffers: MLIR's `ValueBoundsConstraintSet`.

Index arithmetic is taken not to overflow. An answer holds wherever the values in question are defined.

Transforms ask this module alone. Behind it, `facts` gathers linear constraints from the models of each dialect and
`inequalities` solves them, `polynomials` compares products of values, `divisibility` finds common factors, `symbolic`
gives bounds as formulas, and `intervals` finds looser ones where those fail.
"""

from __future__ import annotations

from math import inf
from typing import Literal

from payload_ir.analysis.indices.bounds.divisibility import known_divisor, known_divisor_of_map
from payload_ir.analysis.indices.bounds.facts import (
    Assumption,
    Facts,
    Quantity,
    Size,
    ValueBounds,
    each_result,
    stated_range,
)
from payload_ir.analysis.indices.bounds.polynomials import are_identical
from payload_ir.analysis.indices.bounds.symbolic import symbolic_upper_bound
from payload_ir.ir.graph import Operation, Value

__all__ = [
    "Assumption",
    "Facts",
    "Quantity",
    "Size",
    "ValueBounds",
    "constant_difference",
    "constant_value",
    "each_result",
    "full_tile_bound",
    "known_divisor",
    "known_divisor_of_map",
    "largest_at",
    "lower_bound",
    "proves",
    "stated_range",
    "symbolic_upper_bound",
    "upper_bound",
]

Relation = Literal["<", "<=", "==", ">=", ">"]

_DIFFERENCES = {"<": (-inf, -1), "<=": (-inf, 0), "==": (0, 0), ">=": (0, inf), ">": (1, inf)}


def lower_bound(quantity: Quantity) -> int | None:
    """A number that the quantity is never below."""
    low, _ = ValueBounds().range_of(quantity)
    return None if low == -inf else int(low)


def upper_bound(quantity: Quantity) -> int | None:
    """A number that the quantity is never above."""
    _, high = ValueBounds().range_of(quantity)
    return None if high == inf else int(high)


def largest_at(quantity: Value | Size, user: Operation) -> int | None:
    """An upper bound for when the op runs. Where `upper_bound` finds none it tries harder, and may give a loose one."""
    if (bound := upper_bound(quantity)) is not None:
        return bound
    from payload_ir.analysis.indices.bounds.intervals import interval_at

    _, high = interval_at(quantity, user)
    return None if high == inf else int(high)


def full_tile_bound(quantity: Quantity) -> int | None:
    """An upper bound that, for the size of a tile, is that of a full one, even if its loop is too short to have any."""
    _, high = ValueBounds(knows_counters=False).range_of(quantity)
    return upper_bound(quantity) if high == inf else int(high)


def constant_value(quantity: Quantity) -> int | None:
    return constant_difference(quantity, 0)


def constant_difference(lhs: Quantity, rhs: Quantity) -> int | None:
    """`lhs - rhs`, if that is always the same."""
    low, high = ValueBounds().range_of(lhs, rhs)
    return int(low) if low == high else None


def proves(lhs: Quantity, relation: Relation, rhs: Quantity, assume: Assumption | None = None) -> bool:
    """False means only that no proof was found."""
    (low, high), (least, most) = ValueBounds().range_of(lhs, rhs, assume), _DIFFERENCES[relation]
    return (least <= low and high <= most) or (relation == "==" and low <= 0 <= high and are_identical(lhs, rhs))
