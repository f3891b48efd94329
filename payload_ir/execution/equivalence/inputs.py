"""Seeded inputs for a function."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from payload_ir.dialects import func
from payload_ir.execution.equivalence.sizing import Role, Size, Sizing, dims_of
from payload_ir.execution.machine.cells import Array, decode, element_bytes, encode, number_of, shape_of_type
from payload_ir.execution.machine.faults import ExecutionError, Unsupported
from payload_ir.execution.machine.limits import bound_error
from payload_ir.ir.elements import NumberType
from payload_ir.ir.graph import Value
from payload_ir.ir.types import AnyMemRefType, FloatType, RankedType, ShapedType, VectorType, i1
from payload_ir.schema.interfaces import Cast


class Trips(Enum):
    """How large the integer arguments and the dynamic sizes are, and so how often loops run."""

    ZERO = auto()
    ONE = auto()
    MANY = auto()
    MIXED = auto()


_SCHEDULE = (Trips.MANY, Trips.MANY, Trips.ZERO, Trips.ZERO, Trips.ONE, Trips.ONE, Trips.MIXED, Trips.MIXED)
"""Each comes twice, with opposite flags."""

_ATTEMPTS = 5


class Inputs(NamedTuple):
    arrays: list[Array]
    gap: int
    """Between the elements of the buffers whose layout is open."""


class InputGenerator:
    def __init__(self, function: func.Func, seed: int, max_memory: int) -> None:
        self.parameters = function.body.entry.arguments
        self.seed = [seed % (1 << 64), zlib.crc32(function.sym_name.encode(errors="replace"))]
        self.max_memory = max_memory
        self.sizing = Sizing(function)
        for parameter in self.parameters:
            try:
                number_of(parameter.type)
            except Unsupported as error:
                raise ExecutionError(
                    f"cannot make argument #{parameter.position}: {error}", parameter.location
                ) from None

    def trial_count(self, wanted: int | None) -> int:
        """Where only the floats in arrays can vary, every trial takes much the same path, and a few are enough."""
        if not self.parameters:
            return 1
        types = [parameter.type for parameter in self.parameters]
        is_plain = all(
            isinstance(it, RankedType) and it.is_static and isinstance(it.element, FloatType) for it in types
        )
        return wanted or (3 if is_plain else len(_SCHEDULE))

    def shape_of(self, parameter: Value) -> list[Size]:
        """One without a rank takes the shape that it is first cast to."""
        casts = (user.results[0] for user in parameter.users if isinstance(user, Cast) and user.results)
        ranked = next((value for value in (parameter, *casts) if isinstance(value.type, RankedType)), None)
        return [(parameter, 0)] if ranked is None else dims_of(ranked)

    def candidates(self, trial: int) -> Iterator[Inputs]:
        """Inputs for one trial, and then more and more cautious ones, for a function that rejects them."""
        for attempt in range(_ATTEMPTS if self.parameters else 1):
            yield _Draw(self, trial, attempt).inputs()


class _Draw:
    """Attempt 0 is free. 1 keeps numbers positive, 2 also makes all sizes equal, and 3 and 4 make sizes roomy."""

    def __init__(self, generator: InputGenerator, trial: int, attempt: int) -> None:
        self._generator, self._trial, self._attempt = generator, trial, attempt
        self._trips = _SCHEDULE[trial % len(_SCHEDULE)]
        self._random = np.random.default_rng([*generator.seed, trial, attempt])
        self._common_size = self._count() or (attempt > 2)
        self._solve = generator.sizing.solver(self._size)
        self._extents = {
            generator.sizing.leader(size) for parameter in generator.parameters for size in dims_of(parameter)
        }
        self._flags = 0

    def inputs(self) -> Inputs:
        with np.errstate(all="ignore"):
            arrays = [self._argument(parameter) for parameter in self._generator.parameters]
        return Inputs(arrays, gap=self._trial % 2 if self._attempt == 0 else 0)

    def _between(self, low: int, high: int) -> int:
        return int(self._random.integers(low, high, endpoint=True))

    def _count(self) -> int:
        if self._trips is Trips.MIXED:
            return int(self._random.choice([0, 1, 2, 3, 4, 8, 17]))
        return {Trips.ZERO: 0, Trips.ONE: 1}.get(self._trips, self._between(3, 11 if self._attempt < 2 else 4))

    def _size(self, size: Size, role: Role | None) -> int:
        is_extent = size in self._extents
        if role is Role.STEP:
            return 1 if self._attempt > 1 else self._between(1, 3)
        if role is Role.START and not is_extent:
            return 0 if self._attempt or self._trips in (Trips.ZERO, Trips.ONE) else self._between(0, 2)
        if is_extent and self._attempt > 2:
            return 16 if self._attempt == 3 else 64
        if self._attempt > 1:
            return int(self._common_size)
        return max(self._count(), self._attempt if is_extent else 0)

    def _flag(self) -> bool:
        """Over eight trials, any two of the first few flags take all four combinations."""
        pattern = (0b001, 0b011, 0b101, 0b111)[self._flags % 4]
        shuffle = self._flags >= 4 or self._trial >= len(_SCHEDULE)
        self._flags += 1
        noise = zlib.crc32(repr((self._generator.seed, self._trial // 2, self._flags)).encode()) >> 7 if shuffle else 0
        return bool(((self._trial & pattern).bit_count() + noise + 1) % 2)

    def _argument(self, parameter: Value) -> Array:
        type, number = parameter.type, number_of(parameter.type)
        if type is i1:
            return np.array(self._flag())
        if not isinstance(type, ShapedType | FloatType):
            return decode(encode(np.array(self._solve(parameter)), number), number)
        if isinstance(type, VectorType | FloatType):
            shape = shape_of_type(type)
        else:
            sizes = self._generator.shape_of(parameter)
            lanes = shape_of_type(type.element) if isinstance(type, AnyMemRefType) else ()
            shape = (*map(self._solve, sizes), *lanes)
        if np.prod(shape, dtype=float) * element_bytes(number) > self._generator.max_memory:
            message = f"argument #{parameter.position} needs more than {self._generator.max_memory:,} bytes of memory"
            raise bound_error(message, parameter.location)
        return decode(encode(self._numbers(number, shape), number), number)

    def _numbers(self, number: NumberType, shape: tuple[int, ...]) -> Array:
        """Floats are small multiples of a quarter, so that sums of products are exact in any order."""
        if isinstance(number, FloatType):
            return np.asarray(self._random.integers(1 if self._attempt else -12, 13, shape) / 4)
        low, high = ((-9, 9), (1, 9), (0, 2), (1, 3), (0, 0))[self._attempt]
        return np.asarray(self._random.integers(low, high, shape, endpoint=True))
