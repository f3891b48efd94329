"""Seeded inputs for a function."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from payload_ir.dialects import func
from payload_ir.execution.equivalence.recipes import NEGATIVE, POSITIVE, SCHEDULE, Recipe, Trips, schedule_for
from payload_ir.execution.equivalence.sizing import Role, Size, Sizing, dims_of
from payload_ir.execution.machine.cells import Array, CellType, decode, element_bytes, encode, number_of, shape_of_type
from payload_ir.execution.machine.faults import ExecutionError, Unsupported
from payload_ir.execution.machine.limits import bound_error
from payload_ir.ir.graph import Value
from payload_ir.ir.types import (
    AnyMemRefType,
    ComplexType,
    FloatType,
    IntegerType,
    RankedType,
    ShapedType,
    VectorType,
    i1,
)
from payload_ir.schema.interfaces import Cast


class Inputs(NamedTuple):
    arrays: list[Array]
    gap: int
    """Between the elements of the buffers whose layout is open."""
    recipe: Recipe


class InputGenerator:
    def __init__(self, function: func.Func, seed: int, max_memory: int) -> None:
        self.parameters = function.body.entry.arguments
        self.seed = [seed % (1 << 64), zlib.crc32(function.sym_name.encode(errors="replace"))]
        self.max_memory = max_memory
        self.sizing = Sizing(function)
        self.schedule = schedule_for(function.function_type.inputs)
        self.extents = {
            self.sizing.leader(size): (parameter, dim)
            for parameter in self.parameters
            for dim, size in enumerate(self.shape_of(parameter) if isinstance(parameter.type, ShapedType) else ())
        }
        """For each group of sizes that must agree, a dimension of an argument that has it."""
        for parameter in self.parameters:
            try:
                number_of(parameter.type)
            except Unsupported as error:
                raise ExecutionError(
                    f"cannot make argument #{parameter.position}: {error}", parameter.location
                ) from None

    def shape_of(self, parameter: Value) -> list[Size]:
        """One without a rank takes the shape that it is first cast to."""
        casts = (user.results[0] for user in parameter.users if isinstance(user, Cast) and user.results)
        ranked = next((value for value in (parameter, *casts) if isinstance(value.type, RankedType)), None)
        return [(parameter, 0)] if ranked is None else dims_of(ranked)

    def recipes(self, trial: int) -> list[Recipe]:
        """The one for a trial, and then more and more cautious ones, for a function that rejects them."""
        recipe = self.schedule[trial % len(self.schedule)]._replace(trial=trial)
        return recipe.fallbacks() if self.parameters else [recipe]

    def candidates(self, trial: int) -> Iterator[Inputs]:
        return map(self.draw, self.recipes(trial))

    def draw(self, recipe: Recipe) -> Inputs:
        with np.errstate(all="ignore"):
            arrays = list(map(_Draw(self, recipe).argument, self.parameters))
        return Inputs(arrays, 0 if recipe.caution else recipe.trial % 2, recipe)

    def number_in(self, inputs: Inputs, knob: Hashable) -> float | None:
        """What a scalar argument or a size is in these inputs. None for an array or a complex number."""
        if isinstance(knob, Value) and knob in self.parameters:
            array = inputs.arrays[knob.position]
            if array.ndim or np.iscomplexobj(array):
                return None
            return (float if isinstance(number_of(knob.type), FloatType) else int)(array)
        parameter, dim = self.extents[knob]
        return int(inputs.arrays[parameter.position].shape[dim])


class _Draw:
    def __init__(self, generator: InputGenerator, recipe: Recipe) -> None:
        self._generator, self._recipe, self._trips, self._caution = generator, recipe, recipe.trips, recipe.caution
        self._random = np.random.default_rng([*generator.seed, recipe.trial, recipe.caution])
        self._common_size = self._count() or (recipe.caution > 2)
        pinned = {knob: int(pin.number) for knob, pin in recipe.pins.items() if isinstance(pin.number, int)}
        self._solve = generator.sizing.solver(self._size, pinned, with_floors=not recipe.is_bare)
        self._flags = 0

    def _between(self, low: int, high: int) -> int:
        return int(self._random.integers(low, high, endpoint=True))

    def _count(self) -> int:
        if self._trips in (Trips.MIXED, Trips.SIGNED):
            return int(self._random.choice([0, 1, 2, 3, 4, 8, 17]))
        return {Trips.ZERO: 0, Trips.ONE: 1}.get(self._trips, self._between(3, 11 if self._caution < 2 else 4))

    def _size(self, size: Size, role: Role | None) -> int:
        is_extent = size in self._generator.extents
        if role is Role.STEP:
            return 1 if self._caution > 1 else self._between(1, 3)
        if not is_extent and self._is_negative(role):
            return -self._between(1, 11)
        if role is Role.START and not is_extent:
            return 0 if self._caution or self._trips in (Trips.ZERO, Trips.ONE) else self._between(0, 2)
        if is_extent and self._caution > 2:
            return 16 if self._caution == 3 else 64
        if self._caution > 1:
            return int(self._common_size)
        return max(self._count(), self._caution if is_extent else 0)

    def _is_negative(self, role: Role | None) -> bool:
        """A negative index faults wherever it is reached, so every other trial keeps indices as they are."""
        if self._caution or (role is Role.START and self._recipe.trial % 2):
            return False
        return self._trips is Trips.NEGATIVE or (self._trips is Trips.SIGNED and bool(self._between(0, 1)))

    def _flag(self) -> bool:
        """Over eight trials, any two of the first few flags take all four combinations."""
        trial, pattern = self._recipe.trial, (0b001, 0b011, 0b101, 0b111)[self._flags % 4]
        shuffle = self._flags >= 4 or trial >= len(SCHEDULE)
        self._flags += 1
        noise = zlib.crc32(repr((self._generator.seed, trial // 2, self._flags)).encode()) >> 7 if shuffle else 0
        return bool(((trial & pattern).bit_count() + noise + 1) % 2)

    def argument(self, parameter: Value) -> Array:
        type, number = parameter.type, number_of(parameter.type)
        if type is i1:
            numbers = np.array(self._flag())
        elif isinstance(type, ShapedType | FloatType | ComplexType):
            numbers = self._numbers(number, self._shape(parameter))
        elif self._recipe.is_bare and self._trips is Trips.NEGATIVE:
            numbers = np.array(self._solve(parameter))
            is_extent = self._generator.sizing.leader(parameter) in self._generator.extents
            numbers = -numbers if is_extent else numbers
        else:
            numbers = np.array(self._solve(parameter))
        bits = encode(numbers, number)
        if pin := self._recipe.pins.get(parameter):
            is_pinned = self._random.random(bits.shape) < pin.share
            bits = np.where(is_pinned, encode(np.array(pin.number), number), bits)
        return decode(bits, number)

    def _shape(self, parameter: Value) -> tuple[int, ...]:
        type = parameter.type
        if isinstance(type, VectorType | FloatType | ComplexType):
            shape = shape_of_type(type)
        else:
            lanes = shape_of_type(type.element) if isinstance(type, AnyMemRefType) else ()
            shape = (*(max(self._solve(size), 0) for size in self._generator.shape_of(parameter)), *lanes)
        if prod(size or 1 for size in shape) * element_bytes(number_of(type)) > self._generator.max_memory:
            message = f"argument #{parameter.position} needs more than {self._generator.max_memory:,} bytes of memory"
            raise bound_error(message, parameter.location)
        return shape

    def _numbers(self, number: CellType, shape: tuple[int, ...]) -> Array:
        multiples, unit, integers = self._recipe.palette
        if isinstance(number, ComplexType):
            real, imaginary = self._numbers(number_of(number.element), (2, *shape))
            return np.asarray(real + 1j * imaginary)
        if isinstance(number, FloatType):
            return np.asarray(self._random.integers(*multiples, shape, endpoint=True) * unit)
        if number is i1 and self._recipe.palette in (POSITIVE, NEGATIVE) and not self._caution:
            return np.full(shape, self._recipe.palette is POSITIVE)
        if integers is None and isinstance(number, IntegerType) and 1 < number.width <= 64:
            large = self._random.integers(1 << (number.width - 2), 1 << (number.width - 1))
            return np.asarray(large * (1 - 2 * (sum(np.indices(shape, sparse=True)) % 2)))
        return np.asarray(self._random.integers(*integers or (-9, 9), shape, endpoint=True))
