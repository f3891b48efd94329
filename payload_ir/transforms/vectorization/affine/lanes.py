"""What the iterations of an affine loop do side by side, once they are the lanes of a vector."""

from __future__ import annotations

from payload_ir.analysis.indices.affine_maps import composed, identifiers
from payload_ir.analysis.indices.bounds import (
    Facts,
    Size,
    constant_difference,
    each_result,
    known_divisor_of_map,
    proves,
)
from payload_ir.analysis.indices.trip_counts import trip_count_map
from payload_ir.dialects import affine
from payload_ir.dialects.affine import BoundMap
from payload_ir.dialects.arith.reductions import reduction_kind_of
from payload_ir.ir.affine import AffineExpr, dim_exprs, symbol_exprs
from payload_ir.ir.graph import Operation, Value
from payload_ir.transforms.building.reductions import neutral_of


def moving_dims(access: affine.Access, loop: affine.For) -> list[int]:
    """The dimensions of the buffer whose subscripts depend on the loop's counter."""
    subscripts = each_result(composed(access.subscripts))
    return [dim for dim, each in enumerate(subscripts) if loop.induction_variable in composed(each).operands]


def is_contiguous(access: affine.Access, loop: affine.For, dim: int) -> bool:
    """Whether each iteration goes on to the next element along a dimension."""
    subscript = _subscript(access, dim)
    return constant_difference(_shifted(subscript, loop.induction_variable), subscript) == 1


def fills_whole_vectors(loop: affine.For, size: int) -> bool:
    counts = trip_count_map(loop)
    return counts is not None and all(known_divisor_of_map(count) % size == 0 for count in each_result(counts))


def ends_with_buffer(access: affine.Access, loop: affine.For, dim: int) -> bool:
    """Whether the lanes past the end of the loop lie past the end of the buffer, where a transfer touches nothing."""
    subscript, counter = _subscript(access, dim), loop.induction_variable
    past = _shifted(subscript, counter)

    def reaches_end(upper: BoundMap) -> bool:
        def is_last_iteration(facts: Facts) -> None:
            facts.at_most(upper, counter, gap=-1)

        return proves(past, ">=", Size(access.buffer, dim), is_last_iteration)

    return all(map(reaches_end, each_result(loop.upper)))


def combiners_of(loop: affine.For) -> list[Operation] | None:
    """For each carried value, the op that accumulates into it. None unless all are plain reductions."""
    combiners = []
    for old, new in zip(loop.iter_args, loop.yielded, strict=True):
        combiner = new.producer
        if combiner is None or not reduction_kind_of(combiner) or neutral_of(combiner) is None:
            return None
        if old not in combiner.operands or not (old.has_one_use and new.has_one_use):
            return None
        combiners.append(combiner)
    return combiners


def _subscript(access: affine.Access, dim: int) -> BoundMap:
    return composed(each_result(access.subscripts)[dim])


def _shifted(bound: BoundMap, counter: Value) -> BoundMap:
    """As it is in the next iteration."""
    values = identifiers(bound)

    def shift(names: tuple[AffineExpr, ...]) -> list[AffineExpr]:
        return [name + 1 if values[name] is counter else name for name in names]

    dims, symbols = shift(dim_exprs(bound.map.num_dims)), shift(symbol_exprs(bound.map.num_symbols))
    return BoundMap(
        bound.map.with_results(each.substitute(dims, symbols) for each in bound.map.results), bound.operands
    )
