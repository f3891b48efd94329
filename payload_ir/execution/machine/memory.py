"""The memory checker. Every allocation, free, read and write goes through it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod

import numpy as np

from payload_ir.execution.machine.arenas import Arena
from payload_ir.execution.machine.buffers import (
    Allocation,
    Buffer,
    Positions,
    Storage,
    check_sizes,
    print_shape,
    row_major,
    span,
)
from payload_ir.execution.machine.cells import (
    Cells,
    as_cell,
    cell_dtype,
    element_bytes,
    number_of,
    scalar_at,
    shape_of_type,
    splat,
)
from payload_ir.execution.machine.dma import Footprint, Transfer
from payload_ir.execution.machine.faults import BoundReached, FaultKind, Trap
from payload_ir.execution.machine.races import RaceDetector, Touch
from payload_ir.ir.graph import Operation
from payload_ir.ir.terms import Type
from payload_ir.ir.types import Shape, StridedLayout

_LARGE = 4096
"""Tensors and vectors with fewer elements are not worth counting."""


@dataclass
class MemoryFigures:
    """Allocations, frees and the peak are those of the heap."""

    allocations: int = 0
    frees: int = 0
    copies: int = 0
    copied_bytes: int = 0
    peak_bytes: int = 0


class Memory:
    def __init__(self, max_bytes: int, running_op: Callable[[], Operation], overwritten: Callable[[], int]) -> None:
        """`overwritten` gives the flaw of a planned buffer over which the running op writes another."""
        self.figures = MemoryFigures()
        self.heap: dict[Allocation, None] = {}
        """What is live, oldest first."""
        self.transfers: list[Transfer] = []
        """The DMAs in flight."""
        self._max_bytes = max_bytes
        self._running_op, self._overwritten = running_op, overwritten
        self._live_bytes = self._heap_bytes = self._serial = 0
        self._large_values: dict[int, int] = {}
        """The bytes of each, by the identity of its array."""
        self._stack: list[Allocation] = []
        self._detectors: list[RaceDetector] = []
        self._arenas: dict[Allocation, Arena] = {}

    # Lifetimes

    def reserve(self, shape: Sequence[int], element: Type) -> None:
        """Call this before making an array of a size that the program chose."""
        check_sizes(shape)
        self._require(prod(size or 1 for size in shape) * element_bytes(element))

    def track(self, value: Cells) -> None:
        """Counts a tensor or vector against the bound for as long as anything refers to it."""
        owner = value.base if isinstance(value.base, np.ndarray) else value
        if owner.size >= _LARGE and id(owner) not in self._large_values:
            self._large_values[id(owner)] = owner.size * value["bits"].itemsize
            weakref.finalize(owner, self._large_values.pop, id(owner))
            self._require(0)

    def _require(self, more_bytes: int) -> None:
        if self._live_bytes + sum(self._large_values.values()) + more_bytes > self._max_bytes:
            raise BoundReached(f"the run needs more than {self._max_bytes:,} bytes of memory")

    def allocate(self, storage: Storage, element: Type, shape: Shape, layout: StridedLayout, flaw: int) -> Buffer:
        self.reserve(shape, element)
        count = 0 if 0 in shape else max(layout.offset, 0) + span(shape, layout.strides)
        self.reserve([count], element)
        cells = splat(element, -flaw, [count * prod(shape_of_type(element))]).copy()
        size = count * element_bytes(element)
        allocation = Allocation(storage, self._running_op().location, self._serial, size, cells)
        self._serial += 1
        if storage is not Storage.TENSOR:  # which goes when its last view does
            self._live_bytes += size
        if storage is Storage.STACK:
            self._stack.append(allocation)
        elif storage is Storage.HEAP:
            self.heap[allocation] = None
            self._heap_bytes += size
            self.figures.allocations += 1
            self.figures.peak_bytes = max(self.figures.peak_bytes, self._heap_bytes)
        return Buffer(allocation, element, layout.offset, shape, layout.strides)

    def carve(self, source: Allocation, place: range, number: object, element: Type, shape: Shape, flaw: int) -> Buffer:
        """The planned buffer of that number, in some bytes of an arena. Unless it holds data, it is uninitialized."""
        whole, shift = source.whole, source.shift + place.start
        arena, key = self._arenas.setdefault(whole, Arena()), (number, shift, element, shape)
        if source is not whole:
            arena.divide(source)
        if (tenant := arena.tenants.get(key)) is None:
            cells, origin = splat(element, -flaw, [prod(shape + shape_of_type(element))]), self._running_op().location
            tenant = Allocation(whole.storage, origin, whole.serial, len(place), cells, arena=whole, shift=shift)
            arena.tenants[key] = tenant
        elif not arena.is_resident(tenant):
            tenant.spoil(flaw)
        return Buffer(tenant, element, 0, shape, row_major(shape))

    def free(self, allocation: Allocation) -> None:
        allocation = allocation.whole
        if allocation.storage is not Storage.HEAP:
            raise Trap(FaultKind.INVALID_FREE, f"this frees {allocation.storage}", *allocation.history)
        if allocation.freed_at is not None:
            raise Trap(FaultKind.DOUBLE_FREE, "this frees a buffer that is already freed", *allocation.history)
        del self.heap[allocation]
        self._heap_bytes -= allocation.size
        self.figures.frees += 1
        self._release(allocation, self._running_op())

    @property
    def stack_height(self) -> int:
        return len(self._stack)

    def unwind(self, height: int, end: Operation) -> None:
        while len(self._stack) > height:
            self._release(self._stack.pop(), end)

    def _release(self, allocation: Allocation, by: Operation) -> None:
        for transfer in self.transfers:
            transfer.check_release(allocation)
        self._live_bytes -= allocation.size
        self._arenas.pop(allocation, None)
        allocation.freed_at, allocation.cells = by.location, allocation.cells[:0].copy()

    # Accesses

    def load(self, buffer: Buffer, position: int, how: Touch = Touch.READ) -> int:
        scalar = scalar_at(self._access(buffer, position, how), position)
        return scalar & _mask(buffer) if buffer.is_view_of_bytes and scalar > 0 else scalar

    def store(self, buffer: Buffer, position: int, scalar: int, how: Touch = Touch.WRITE) -> None:
        self._access(buffer, position, how)[position] = as_cell(scalar)

    def read(self, buffer: Buffer, positions: Positions | None = None) -> Cells:
        """A copy of some cells, or of all."""
        positions = self._or_everywhere(buffer, positions)
        cells = self._access(buffer, positions, Touch.READ).take(np.ravel(positions)).reshape(np.shape(positions))
        if buffer.is_view_of_bytes:
            cells["bits"] &= _mask(buffer)
        return cells

    def write(self, buffer: Buffer, cells: Cells, positions: Positions | None = None) -> None:
        positions = self._or_everywhere(buffer, positions)
        self._access(buffer, positions, Touch.WRITE)[positions] = cells

    def copy(self, source: Buffer, target: Buffer) -> None:
        if source.shape != target.shape:
            message = f"this copies {print_shape(source.shape)} elements into {print_shape(target.shape)}"
            raise Trap(FaultKind.SHAPE_MISMATCH, message)
        self.write(target, self.read(source))
        self.count_copy(target)

    def count_copy(self, target: Buffer) -> None:
        self.figures.copies += 1
        self.figures.copied_bytes += target.byte_count

    def start_transfer(self, source: Buffer, target: Buffer, tag: Buffer) -> None:
        """The elements move at once, since any access that could tell is a fault."""
        self.copy(source, target)
        transfer = Transfer(_footprint(source), _footprint(target), self._tag(tag), self._running_op().location)
        if transfer.source.overlaps(transfer.target):
            raise Trap(FaultKind.UNDEFINED, "the source and the target of the DMA overlap")
        self.transfers.append(transfer)

    def await_transfers(self, tag: Buffer) -> None:
        awaited = self._tag(tag)
        self.transfers = [transfer for transfer in self.transfers if not transfer.tag.overlaps(awaited)]

    def _tag(self, tag: Buffer) -> Footprint:
        self._access(tag, tag.everywhere(), Touch.ATOMIC)
        return _footprint(tag)

    @contextmanager
    def in_parallel(self, loop: Operation) -> Iterator[RaceDetector]:
        self._detectors.append(RaceDetector(loop, self._serial))
        try:
            yield self._detectors[-1]
        finally:
            self._detectors.pop()

    def _or_everywhere(self, buffer: Buffer, positions: Positions | None) -> Positions:
        if positions is not None:
            return positions
        if prod(buffer.shape) > buffer.allocation.cells.size:  # strides of zero let a small allocation look huge
            self.reserve(buffer.shape, buffer.element)
        return buffer.everywhere()

    def _access(self, buffer: Buffer, positions: Positions, how: Touch) -> Cells:
        allocation = buffer.allocation
        if (allocation.arena or allocation).freed_at is not None:
            raise Trap(FaultKind.USE_AFTER_FREE, f"this {how.value} a buffer that is gone", *allocation.history)
        if allocation.arena and how is not Touch.READ:
            self._arenas[allocation.arena].claim(allocation, self._overwritten)
        if allocation.is_constant and how is not Touch.READ:
            raise Trap(FaultKind.WRITE_TO_CONSTANT, f"this {how.value} read-only memory", *allocation.history)
        if allocation.cells.dtype != cell_dtype(buffer.element):
            allocation.reinterpret(number_of(buffer.element))
        cells = allocation.cells
        if not _all_below(positions, cells.size):
            message = f"this {how.value} outside an allocation of {allocation.size} bytes"
            raise Trap(FaultKind.OUT_OF_BOUNDS, message, *allocation.history)
        for transfer in self.transfers:
            transfer.check_access(Footprint(allocation, positions), how)
        for detector in self._detectors:
            if allocation.serial < detector.first_private or allocation.storage is Storage.GLOBAL:
                target = (allocation, cells.size)
                detector.touch(target, cells.size, positions, how, self._running_op(), *allocation.history)
        return cells


def _footprint(buffer: Buffer) -> Footprint:
    return Footprint(buffer.allocation, buffer.everywhere())


def _mask(view: Buffer) -> int:
    """An `i4` takes up a byte, and is the low bits of it."""
    return (1 << number_of(view.element).width) - 1


def _all_below(positions: Positions, size: int) -> bool:
    if isinstance(positions, int):
        return 0 <= positions < size
    return not positions.size or bool(positions.min() >= 0 and positions.max() < size)
