"""Allocations, and the strided views of them that memrefs are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from math import prod

import numpy as np

from payload_ir.execution.machine.cells import (
    Array,
    Cells,
    CellType,
    cell_dtype,
    element_bytes,
    number_of,
    regroup_bits,
    shape_of_type,
)
from payload_ir.execution.machine.faults import FaultKind, Site, Trap, Unsupported
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, IntegerType, MemRefType, Shape, StridedLayout, VectorType, i8

Positions = int | Array
"""Which cells of an allocation."""


class Storage(StrEnum):
    HEAP = "heap memory"
    STACK = "stack memory"
    GLOBAL = "a global"
    ARGUMENT = "the caller's buffer"
    TENSOR = "the buffer of a tensor"


@dataclass(eq=False, slots=True)
class Allocation:
    storage: Storage
    origin: Location
    serial: int
    size: int
    """In bytes."""
    cells: Cells
    is_constant: bool = False
    freed_at: Location | None = None
    holder: Operation | None = None
    """The function that made it, or the last one that it was returned to."""
    gaps: Array | None = None
    """Which cells lie between the elements of an argument, and so hold other data of the caller."""
    arena: Allocation | None = None
    """For a planned buffer: the allocation in which it lies, `shift` bytes from the start."""
    shift: int = 0
    _bytes: Cells | None = field(default=None, init=False)

    @property
    def whole(self) -> Allocation:
        """What a free of it would free."""
        return self.arena or self

    @property
    def address(self) -> int:
        return ((self.serial + 1) << 36) + self.shift

    @property
    def history(self) -> list[Site]:
        sites = [
            Site("allocated here" if self.storage in (Storage.HEAP, Storage.STACK) else "defined here", self.origin)
        ]
        if (end := self.whole.freed_at) is not None:
            sites.append(Site("freed here" if self.storage is Storage.HEAP else "its scope ended here", end))
        return sites

    def spoil(self, flaw: int) -> None:
        """Gives each cell the flaw. The cells then take no room, and must be copied before a write."""
        cells = self.cells if self._bytes is None else self._bytes
        self.cells, self._bytes = np.broadcast_to(np.array((0, flaw), cells.dtype), cells.shape), None

    def reinterpret(self, number: CellType) -> None:
        """Recuts the cells of a byte buffer for a view with elements of another size."""
        if number.width > 64:
            raise Unsupported(f"bytes can't be viewed as '{number}'")
        if self.cells.dtype == cell_dtype(i8):
            self._bytes = np.require(self.cells, requirements="W")
            self.cells = self._bytes
        assert self._bytes is not None
        if self.cells is not self._bytes:
            # Only what changed goes back, so that a cell with one flawed byte does not spoil its others.
            wide = IntegerType(8 * self.cells["bits"].itemsize)
            changed = np.repeat(self.cells != _grouped(self._bytes, wide), element_bytes(wide))
            self._bytes[: changed.size][changed] = regroup_bits(self.cells, wide, i8)[changed]
        size = element_bytes(number)
        self.cells = self._bytes if size == 1 else _grouped(self._bytes, IntegerType(8 * size))


def _grouped(raw: Cells, wide: IntegerType) -> Cells:
    return regroup_bits(raw[: raw.size - raw.size % element_bytes(wide)], i8, wide)


@dataclass(slots=True)
class Buffer:
    """The value of a memref. The offset and the strides count elements, which may be vectors."""

    allocation: Allocation
    element: Type
    offset: int
    shape: Shape
    strides: tuple[int, ...]
    start: int = 0
    """The element that the offset counts from. Only a view of a byte buffer moves it."""
    is_view_of_bytes: bool = False
    """Only then can a program see the padding after each row of a vector, so only then has the padding cells."""

    @property
    def byte_count(self) -> int:
        return prod(self.shape) * element_bytes(self.element)

    @property
    def is_contiguous(self) -> bool:
        return self.has_strides(row_major(self.shape))

    def has_strides(self, strides: Sequence[int]) -> bool:
        """A stride that is never taken can be anything."""
        triples = zip(self.shape, self.strides, strides, strict=True)
        return 0 in self.shape or all(size == 1 or wanted in (own, DYNAMIC) for size, own, wanted in triples)

    def view(self, offset: int, shape: Sequence[int], strides: Sequence[int]) -> Buffer:
        return Buffer(
            self.allocation, self.element, offset, tuple(shape), tuple(strides), self.start, self.is_view_of_bytes
        )

    def locate(self, indices: Sequence[int | Array], beyond: int | Array = 0) -> Positions:
        """The position `beyond` elements after that of the indices. A vector element adds its own axes at the end."""
        position: Positions = self.start + self.offset + beyond
        for index, stride in zip(indices, self.strides, strict=True):
            position = position + index * stride
        if shape_of_type(self.element):
            count, lanes = _lane_positions(self.element, self.is_view_of_bytes)
            return np.add.outer(np.multiply(position, count), lanes)
        return position

    def everywhere(self) -> Array:
        return np.asarray(self.locate(np.indices(self.shape, sparse=True)))


@cache
def _lane_positions(element: Type, is_view_of_bytes: bool) -> tuple[int, Array]:
    """How many cells a vector takes up, and which of them hold its lanes."""
    *outer, length = shape = shape_of_type(element)
    number, row = number_of(element), length
    if is_view_of_bytes:
        if number.width != 8 * element_bytes(number):
            raise Unsupported(f"bytes can't be viewed as '{element}', whose lanes are packed bit by bit")
        row = element_bytes(VectorType((length,), number)) // element_bytes(number)
    return prod(outer) * row, np.add.outer(np.arange(prod(outer)) * row, np.arange(length)).reshape(shape)


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(prod(shape[dim + 1 :]) for dim in range(len(shape)))


def choose_layout(type: Type, shape: Shape, gap: int = 0) -> StridedLayout:
    """Fills in what the type leaves open: densely, or with a gap before and between the elements."""
    layout = type.strided if isinstance(type, MemRefType) and type.layout is not None else None
    if layout is None:  # nothing can observe where a layout without strides puts its elements
        return StridedLayout(row_major(shape))
    strides = list(layout.strides)
    for dim in reversed(range(len(shape))):
        if strides[dim] == DYNAMIC:
            strides[dim] = gap + span(shape, [0 if stride == DYNAMIC else stride for stride in strides])
    return StridedLayout(tuple(strides), gap if layout.offset == DYNAMIC else layout.offset)


def span(shape: Shape, strides: Sequence[int]) -> int:
    """How many elements lie from the first of a view to its last."""
    return 1 + sum(max(size - 1, 0) * max(stride, 0) for size, stride in zip(shape, strides, strict=True))


def print_shape(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "a scalar"


def check_sizes(shape: Sequence[int]) -> None:
    if min(shape, default=0) < 0:
        raise Trap(FaultKind.UNDEFINED, f"the shape {print_shape(shape)} has a negative size")


def check_bounds(indices: Sequence[int | Array], shape: Shape, *sites: Site) -> None:
    for dim, (index, size) in enumerate(zip(indices, shape, strict=True)):
        if isinstance(index, int):
            low = high = index
        elif index.size:
            low, high = index.min(), index.max()
        else:
            continue
        if low < 0 or high >= size:
            message = f"index {low if low < 0 else high} in dimension {dim} of the shape {print_shape(shape)}"
            raise Trap(FaultKind.OUT_OF_BOUNDS, message, *sites)
