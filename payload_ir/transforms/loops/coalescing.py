"""Merges perfectly nested loops into one that counts through all their combinations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import TypeVar

from payload_ir.analysis.indices.bounds import proves
from payload_ir.analysis.indices.trip_counts import constant_bound, trip_count_map
from payload_ir.dialects import affine, arith, scf
from payload_ir.dialects.affine.operands import is_valid_symbol, scope_of
from payload_ir.ir.affine import AffineDim, AffineExpr, AffineMap, symbol_exprs
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Value
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import Bounds, CountingLoop
from payload_ir.schema.mixed import Mixed
from payload_ir.transforms.building import affine as indexing
from payload_ir.transforms.building.arith import as_value, convert, index_constant, number_constant
from payload_ir.transforms.building.control import inits_of, replace_by_block
from payload_ir.transforms.loops import ranges

_Loop = TypeVar("_Loop", scf.For, affine.For)

_COUNTER, (_FIRST, _SECOND) = AffineDim(0), symbol_exprs(2)


def coalesce(rewriter: Rewriter, outermost: scf.For | affine.For) -> None:
    """Merges each band of the nest that can be, from the inside out, into the band's outermost loop.

    for i = 0 to 4 { for j = 0 to 3 { body(i, j) } }   ->   for k = 0 to 12 { body(k / 3, k % 3) }
    """
    if isinstance(outermost, scf.For):
        for band in _bands(outermost):
            _coalesce_scf(rewriter, band)
    else:
        for affine_band in _bands(outermost):
            _coalesce_affine(rewriter, affine_band)


# Which loops can merge


def _bands(outermost: _Loop) -> list[list[_Loop]]:
    """The runs of perfectly nested loops that can merge, innermost first."""
    nest = [outermost]
    while isinstance(inner := nest[-1].body.entry.first, type(outermost)) and inner.next is nest[-1].body.entry.last:
        nest.append(inner)
    if len(nest) == 1 and isinstance(outermost, scf.For):  # MLIR lets a lone affine.for pass
        raise Refusal("its body is not just another loop of its kind", outermost.location)
    bands = [[nest.pop()]]
    obstacle: Refusal | None = None
    for loop in reversed(nest):
        if found := _obstacle(loop, bands[-1]):
            obstacle = found
            bands.append([loop])
        else:
            bands[-1].insert(0, loop)
    if obstacle and all(len(band) == 1 for band in bands):
        raise obstacle
    return [band for band in bands if len(band) > 1]


def _obstacle(outer: _Loop, band: Sequence[_Loop]) -> Refusal | None:
    """Why a loop cannot join the band directly inside it."""
    inner = band[0]
    for loop in band:
        if any(map(outer.contains, loop.operands[: loop.init_positions.start])):
            return Refusal("the bounds of this loop change with a loop around it", loop.location)
    if inits_of(inner) != list(outer.iter_args) or outer.yielded != inner.results:
        return Refusal("this loop does not carry just the values of the loop around it, in their order", inner.location)
    for carried in outer.iter_args:
        if user := next((user for user in carried.users if user is not inner), None):
            # One merged loop has no place for the value that an outer iteration started with.
            return Refusal("this op uses a value that the outer loop carries, not the inner one", user.location)
    # The loops of a band that has grown were checked when they joined it.
    return _affine_obstacle(outer) or _affine_obstacle(inner)


def _affine_obstacle(loop: CountingLoop) -> Refusal | None:
    if not isinstance(loop, affine.For):
        return None
    if len(loop.lower_map.results) > 1:
        return Refusal("the lower bound of this loop is a max", loop.location)
    if not all(is_valid_symbol(value, scope_of(loop)) for value in (*loop.lower_operands, *loop.upper_operands)):
        return Refusal("the trip count of this loop is not an affine symbol", loop.location)
    return None


# Merging


def _flatten(rewriter: Rewriter, band: Sequence[CountingLoop], counters: Sequence[Value]) -> None:
    """Puts the innermost body into the outermost loop, with other values for all counters."""
    outermost, inner, *_ = band
    rewriter.replace_uses(outermost.induction_variable, counters[0], lambda use: inner.contains(use.op))
    for loop, counter in zip(band[1:], counters[1:], strict=True):
        replace_by_block(rewriter, loop, loop.regions[0].entry, [counter, *inits_of(loop)])


def _total(builder: Builder, counts: Sequence[Mixed]) -> tuple[Mixed, list[Mixed]]:
    """The trip count of the merged loop, and the basis that delinearizes its induction variable.

    A loop that would run backwards has a negative count, and two of those must not cancel out.
    """
    if any(isinstance(count, int) and count <= 0 for count in counts):
        return 0, [1] * len(counts)
    doubtful = [at for at, count in enumerate(counts) if not proves(count, ">=", 0)][1:]
    basis = [indexing.maximum(builder, [count, 0]) if at in doubtful else count for at, count in enumerate(counts)]
    if prod(count for count in basis if isinstance(count, int)) >= 1 << index.width - 1:
        raise Refusal("the merged loop would have more iterations than an index can count", builder.location)
    return reduce(lambda total, count: indexing.apply(builder, _FIRST * _SECOND, [total, count]), basis), basis


def _coalesce_scf(rewriter: Rewriter, band: Sequence[scf.For]) -> None:
    outermost, builder = band[0], rewriter.before(band[0])
    known = [found for loop in band if (found := ranges.static_range(loop))]
    is_uniform = all(loop.lower.type is outermost.lower.type and not loop.unsigned for loop in band)
    if not ranges.counts_in_index(outermost) and is_uniform and len(known) == len(band):
        counts = [_length(each) for each in known]
        if prod(counts) in ranges.counter_values(outermost):
            _coalesce_narrow(rewriter, band, counts)
            return
    limits = [_index_bounds(builder, loop) for loop in band]
    total, basis = _total(builder, [indexing.apply(builder, _trips, each) for each in limits])
    lower, upper, step = index_constant(builder, 0), as_value(builder, total), index_constant(builder, 1)

    builder = rewriter.at_start(outermost.body.entry)
    rewriter.set_type(outermost.induction_variable, index)
    digits = builder.insert(affine.DelinearizeIndex.of(outermost.induction_variable, basis)).results
    counters = []
    for digit, (start, _, stride), loop in zip(digits, limits, band, strict=True):
        counter = indexing.apply(builder, _COUNTER * _SECOND + _FIRST, [digit, start, stride])
        counters.append(convert(builder, as_value(builder, counter), loop.lower.type))
    _flatten(rewriter, band, counters)
    rewriter.update(outermost, lower=lower, upper=upper, step=step, unsigned=False)


def _length(counted: range) -> int:
    return (counted[-1] - counted.start) // counted.step + 1


def _trips(lower: AffineExpr, upper: AffineExpr, step: AffineExpr) -> AffineExpr:
    return (upper - lower).ceildiv(step)


def _index_bounds(builder: Builder, loop: scf.For) -> Bounds:
    """The merged loop counts in `index`, where a product of narrower counts has room."""
    ranges.checked_step(loop)
    if ranges.counter_width(loop) + loop.unsigned > index.width:
        raise Refusal("the bounds of this loop may not fit in a signed index", loop.location)
    numbers = ((limit, constant_bound(limit, loop.unsigned)) for limit in (loop.lower, loop.upper, loop.step))
    return Bounds(*(convert(builder, v, index, unsigned=loop.unsigned) if n is None else n for v, n in numbers))


def _coalesce_narrow(rewriter: Rewriter, band: Sequence[scf.For], counts: Sequence[int]) -> None:
    """For constant bounds of one integer type, which is kept since the merged trip count fits in it."""
    outermost, builder = band[0], rewriter.before(band[0])
    type = outermost.lower.type
    sizes = [number_constant(builder, count, type) for count in counts]
    upper = reduce(lambda total, size: builder.value(arith.MulI(lhs=total, rhs=size)), sizes)
    lower, step = number_constant(builder, 0, type), number_constant(builder, 1, type)

    builder, counters = rewriter.at_start(outermost.body.entry), []
    remaining: Value = outermost.induction_variable
    for loop, size in zip(reversed(band), reversed(sizes), strict=True):
        counter = remaining
        if loop is not outermost:
            counter = builder.value(arith.RemSI(lhs=remaining, rhs=size))
            remaining = builder.value(arith.DivSI(lhs=remaining, rhs=size))
        scaled = builder.fold(arith.MulI(lhs=counter, rhs=loop.step))
        counters.append(builder.fold(arith.AddI(lhs=scaled, rhs=loop.lower)))
    _flatten(rewriter, band, counters[::-1])
    rewriter.update(outermost, lower=lower, upper=upper, step=step)


def _coalesce_affine(rewriter: Rewriter, band: Sequence[affine.For]) -> None:
    outermost, builder = band[0], rewriter.before(band[0])
    counts = [found for loop in band if (found := trip_count_map(loop))]
    total, basis = _total(builder, [indexing.minimum(builder, each.operands, each.map) for each in counts])
    starts = [indexing.apply(builder, loop.lower_map, loop.lower_operands) for loop in band]
    upper = as_value(builder, total)

    builder, counters = rewriter.at_start(outermost.body.entry), []
    remaining: Mixed = outermost.induction_variable
    for loop, size, start in reversed(list(zip(band, basis, starts, strict=True))):
        digit = remaining
        if loop is not outermost:
            digit = indexing.apply(builder, _COUNTER % _FIRST, [remaining, size])
            remaining = indexing.apply(builder, _COUNTER // _FIRST, [remaining, size])
        counters.append(as_value(builder, indexing.apply(builder, _COUNTER * loop.step + _FIRST, [digit, start])))
    _flatten(rewriter, band, counters[::-1])
    lower_map, upper_map = AffineMap.constant(0), AffineMap.of(0, 1, [_FIRST])
    rewriter.update(
        outermost, lower_map=lower_map, lower_operands=(), upper_map=upper_map, upper_operands=[upper], step=1
    )
