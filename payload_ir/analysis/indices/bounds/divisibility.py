"""The numbers that an index is known to be a multiple of, such as the size of the tile that starts there."""

from __future__ import annotations

from math import gcd, prod

from payload_ir.analysis.indices.affine_maps import composed
from payload_ir.analysis.indices.bounds.facts import ValueBounds
from payload_ir.dialects import affine, arith
from payload_ir.ir.affine import dim_exprs
from payload_ir.ir.graph import Value
from payload_ir.schema import Loop
from payload_ir.schema.mixed import Mixed, constant_int

_DEPTH = 6


def known_divisor(item: Mixed, depth: int = _DEPTH) -> int:
    """A number of which it is always a multiple. That is 0 only if it is always 0."""
    if (number := constant_int(item)) is not None:
        return abs(number)
    assert isinstance(item, Value)
    if not depth:
        return 1
    if isinstance(loop := item.definer, Loop) and loop.bounds and item in loop.induction_variables:
        bounds = loop.bounds[item.position]
        never_steps = ValueBounds().range_of(item, bounds.lower) == (0, 0)
        step = 0 if never_steps else known_divisor(bounds.step, depth - 1)
        return gcd(known_divisor(bounds.lower, depth - 1), step)
    if isinstance(item.producer, arith.MulI):
        return prod(known_divisor(factor, depth - 1) for factor in item.producer.operands)
    if isinstance(item.producer, affine.Apply):
        return known_divisor_of_map(item.producer.bound_map, depth - 1)
    return 1


def known_divisor_of_map(bound: affine.BoundMap, depth: int = _DEPTH) -> int:
    """`known_divisor` for the one result of a map."""
    map, operands = composed(bound)
    names = dim_exprs(len(operands))
    multiples = [name * known_divisor(operand, depth) for name, operand in zip(names, operands, strict=True)]
    return map.results[0].substitute(multiples[: map.num_dims], multiples[map.num_dims :]).largest_known_divisor
