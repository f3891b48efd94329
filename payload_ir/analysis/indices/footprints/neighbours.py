"""An index of accesses to buffers: by the memory that they may use, and by where in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import gcd

from payload_ir.analysis.buffers import ModRef
from payload_ir.analysis.indices.bounds.polynomials import ONE, ZERO, Algebra, Polynomial
from payload_ir.analysis.indices.footprints.meetings import Access, ranges_of, step_of
from payload_ir.analysis.indices.footprints.places import Place, Places, Span
from payload_ir.dialects import memref
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.graph import Value
from payload_ir.ir.types import RankedType
from payload_ir.schema import Loop
from payload_ir.schema.mixed import constant_int

Whereabouts = tuple[Value | None, Place]
"""A buffer, or None for any, and a place in it."""


class Locator:
    """For the accesses in one loop, or in several with the same bounds."""

    def __init__(self, *loops: Loop) -> None:
        self._loops, self._algebra = loops, Algebra()
        self._steps: dict[Polynomial, int] = {}
        for dim, (counter, *others) in enumerate(zip(*(loop.induction_variables for loop in loops), strict=True)):
            self._steps[self._algebra.of(counter)] = constant_int(step_of(loops[0], dim)) or 1
            for other in others:
                self._algebra.assume(other, counter)

    def locate(self, access: Access) -> Whereabouts:
        """Two accesses whose places in one buffer lie apart meet in no two iterations."""
        op, whole = access
        if whole is None or not isinstance(whole.type, RankedType) or (ranges := ranges_of(op, whole)) is None:
            return whole, ()
        of = self._algebra.of_quantity
        ends = [(of(offset), of(offset) + (of(size) - ONE) * of(stride)) for offset, size, stride in ranges]
        while isinstance(view := whole.producer, memref.SubView | memref.Cast):
            if not isinstance(view.source.type, RankedType):
                break
            if isinstance(view, memref.SubView):
                kept = dict(zip(without_dims(range(view.source.type.rank), view.dropped_dims), ends, strict=True))
                ends = [
                    (of(offset) + first * of(stride), of(offset) + last * of(stride))
                    for dim, (offset, stride) in enumerate(zip(view.offsets, view.strides, strict=True))
                    for first, last in [kept.get(dim, (ZERO, ZERO))]
                ]
            whole = view.source
        return whole, () if self._varies(whole) else tuple(self._span(*each) for each in ends)

    def _span(self, first: Polynomial, last: Polynomial) -> Span:
        """What changes within the loops moves it by multiples of a period, so only its place in a period counts."""
        span, period = Span.of(first, (last - first).constant), 0
        for monomial, factor in first.terms:
            term = Polynomial.of([(monomial, 1)])
            if term in self._steps:
                period = gcd(period, factor * self._steps[term])
            elif any(map(self._varies, self._algebra.inputs(term))):
                period = gcd(period, factor)
        if not period:
            return span
        shift = span.first - span.first % period
        return Span(span.base, span.first - shift, span.last - shift) if span.last - shift < period else Span()

    def _varies(self, value: Value) -> bool:
        return any(loop.contains(value) for loop in self._loops)


class Neighbours:
    def __init__(self, memory: ModRef, accesses: Sequence[Whereabouts]) -> None:
        self._count = len(accesses)
        by_buffer = defaultdict[Value | None, list[tuple[int, Place]]](list)
        for number, (buffer, place) in enumerate(accesses):
            by_buffer[buffer].append((number, place))
        self._anywhere = [number for number, _ in by_buffer.pop(None, ())]
        self._places = {buffer: Places(places) for buffer, places in by_buffer.items() if buffer is not None}
        self._aliases = memory.aliases_among(self._places)

    def of(self, buffer: Value | None, place: Place) -> Sequence[int]:
        """The positions of the accesses that may share an element with this one, in order."""
        if buffer is None:
            return range(self._count)
        found = list(self._anywhere)
        for alias in self._aliases(buffer):
            found += self._places[alias].near(place if alias is buffer else ())
        return sorted(found)
