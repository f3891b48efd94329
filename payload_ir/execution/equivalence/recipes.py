"""What kinds of inputs there are to try, and in which order."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, IndexType, IntegerType, RankedType, ShapedType, element_type, i1


class Trips(Enum):
    """How large the integer arguments and the dynamic sizes are, and so how often loops run."""

    ZERO = auto()
    ONE = auto()
    MANY = auto()
    MIXED = auto()
    NEGATIVE = auto()
    """Integers are negative, and dynamic sizes are as for MANY."""
    SIGNED = auto()
    """Mixed, and each integer has a sign of its own."""


class Palette(NamedTuple):
    """The numbers in arrays and in float arguments.

    Floats are few multiples of a power of two, so that short sums of their products are exact in any order.
    """

    multiples: tuple[int, int]
    unit: float
    integers: tuple[int, int] | None
    """None stands for pairs that cancel, and that overflow when they are added in another order."""


BOTH_SIGNS = Palette((-12, 12), 1 / 4, (-9, 9))
POSITIVE = Palette((1, 12), 1 / 4, (1, 9))
NEGATIVE = Palette((-12, -1), 1 / 4, (-9, -1))
NEAR_OVERFLOW = BOTH_SIGNS._replace(integers=None)

REMEDIES = (
    POSITIVE,
    Palette((-12, 12), 1 / 64, (-1, 1)),
    Palette((1, 15), 1 / 16, (0, 2)),
    Palette((5, 12), 1 / 4, (1, 3)),
    NEGATIVE,
    Palette((1, 12), 1 / 1024, (0, 1)),
    Palette((13, 100), 1, (1, 1)),
)
"""For results that are NaN, infinite or poison: the domains of roots, logarithms and arcs, and less overflow."""

CAUTIOUS = tuple(POSITIVE._replace(integers=integers) for integers in ((1, 9), (0, 2), (1, 3), (0, 0)))
"""For a function that faults, perhaps since it takes the integers in an array as indices or as divisors."""


class Pin(NamedTuple):
    """A number that an argument or a size is given."""

    number: float
    share: float = 1.0
    """How many of the elements of an array get it."""


class Recipe(NamedTuple):
    """With a seed, it decides the inputs."""

    trial: int
    trips: Trips
    palette: Palette
    caution: int = 0
    """0 is free. 1 keeps numbers positive, 2 also makes all sizes equal, and 3 and 4 make sizes roomy."""
    is_bare: bool = False
    """Whether a size may be negative, or too small for the accesses to it, as is fine if they are never reached."""
    pins: Mapping[Hashable, Pin] = {}

    @property
    def may_idle(self) -> bool:
        """Whether it is likely that loops do not run, so that the function only hands its arguments back."""
        return self.trips not in (Trips.MANY, Trips.ONE) and not self.pins

    @property
    def is_risky(self) -> bool:
        """Whether a function may take its numbers for huge counts, as when it reads a negative one as unsigned."""
        return not self.caution and (self.trips in (Trips.NEGATIVE, Trips.SIGNED) or self.palette is NEAR_OVERFLOW)

    def fallbacks(self) -> list[Recipe]:
        """Itself, and then more and more cautious ones, for a function that faults."""
        may_be_bare = self.trips is Trips.ZERO or (self.trips is Trips.NEGATIVE and self.trial % 2 == 0)
        first = [self._replace(is_bare=True), self] if may_be_bare else [self]
        if self.is_risky:
            return first  # caution would take away what it is for
        return first + [self._replace(caution=caution, palette=it) for caution, it in enumerate(CAUTIOUS, 1)]


SCHEDULE = (
    (Trips.MANY, BOTH_SIGNS),
    (Trips.MANY, NEGATIVE),
    (Trips.ZERO, POSITIVE),
    (Trips.ZERO, BOTH_SIGNS),
    (Trips.ONE, BOTH_SIGNS),
    (Trips.ONE, BOTH_SIGNS),
    (Trips.MANY, POSITIVE),
    (Trips.MIXED, BOTH_SIGNS),
)
"""Trials 0 and 1 have opposite flags, as have 2 and 3, and so on."""


def schedule_for(types: Sequence[Type]) -> list[Recipe]:
    """Where only the floats in arrays can vary, every trial takes much the same path, and three are enough."""
    if all(
        isinstance(it, RankedType) and it.is_static and isinstance(it.element, FloatType | ComplexType) for it in types
    ):
        kinds = list(SCHEDULE[: 3 if types else 1])
        return [Recipe(trial, Trips.MANY, palette) for trial, (_, palette) in enumerate(kinds)]
    kinds = list(SCHEDULE)
    if any(isinstance(it, IntegerType | IndexType) and it is not i1 for it in types):
        kinds += [(trips, BOTH_SIGNS) for trips in (Trips.NEGATIVE, Trips.NEGATIVE, Trips.SIGNED)]
    elements = [element_type(it) for it in types if isinstance(it, ShapedType)]
    if any(isinstance(it, IntegerType) and 1 < it.width <= 64 for it in elements):
        kinds.append((Trips.MANY, NEAR_OVERFLOW))
    return [Recipe(trial, *kind) for trial, kind in enumerate(kinds)]
