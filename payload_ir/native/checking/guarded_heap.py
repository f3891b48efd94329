"""An allocator that sees leaks, wrong frees and overruns.

Each buffer has pages of its own, between two that may not be touched, and lies against one of these:

    | guard |  canary  | buffer | guard |

So an access past that end kills the process, and a write on the other side spoils the canary.
"""

from __future__ import annotations

import ctypes
import mmap
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from payload_ir.execution.machine.faults import FaultKind

_GUARD = 16 * mmap.PAGESIZE
"""Wide enough that a step of a whole row lands in it."""
_CANARY = 0xA5
_NO_ACCESS = 0
_MOST_GUARDED = 8192
"""Of live buffers, and again of freed ones: Linux allows a process about 65,000 mappings."""

_protect = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.CDLL(None))
)


class _Block(NamedTuple):
    pages: mmap.mmap
    base: int
    start: int
    """Of the buffer within the pages."""
    size: int

    @property
    def is_intact(self) -> bool:
        margins = self.pages[_GUARD : self.start] + self.pages[self.start + self.size : -_GUARD]
        return margins.count(_CANARY) == len(margins)


class GuardedHeap:
    """Use it in a child process. `on_exhaustion` is called once more than `max_bytes` are live, and must end that."""

    def __init__(self, max_bytes: int, on_exhaustion: Callable[[], None]) -> None:
        self.fill = 0xFF
        """What new memory holds. As a float, this is a NaN."""
        self.guards_the_end = True
        self.guards_freed = True
        self.allocations = self.frees = 0
        self._faults: list[tuple[FaultKind, str]] = []
        self._room, self._on_exhaustion = max_bytes, on_exhaustion
        self._live: dict[int, _Block] = {}
        self._lent: list[_Block] = []
        self._freed: deque[_Block] = deque(maxlen=_MOST_GUARDED)

    def lend(self, size: int, alignment: int) -> int:
        """Memory that stays the caller's, for an argument."""
        self._lent.append(block := self._new_block(size, alignment))
        return block.base + block.start

    def allocate(self, size: int, alignment: int) -> int:
        self.allocations += 1
        self._room -= size
        if self._room < 0:
            self._on_exhaustion()
        block = self._new_block(size, alignment)
        self._live[block.base + block.start] = block
        return block.base + block.start

    def free(self, address: int) -> None:
        if (block := self._live.pop(address, None)) is None:
            if earlier := next((it for it in self._freed if it.base + it.start == address), None):
                self._faults.append((FaultKind.DOUBLE_FREE, f"a buffer of {earlier.size} bytes is freed twice"))
            else:
                self._faults.append((FaultKind.INVALID_FREE, "memory is freed that is not from the heap"))
            return
        self.frees += 1
        self._room += block.size
        self._inspect(block)
        self._freed.append(block)
        block.pages.madvise(mmap.MADV_DONTNEED)
        if self.guards_freed:
            _protect(block.base, len(block.pages), _NO_ACCESS)

    def first_fault(self) -> tuple[FaultKind, str] | None:
        for block in (*self._lent, *self._live.values()):
            self._inspect(block)
        return self._faults[0] if self._faults else None

    @property
    def live_sizes(self) -> list[int]:
        return [block.size for block in self._live.values()]

    def _inspect(self, block: _Block) -> None:
        if not block.is_intact:
            self._faults.append((FaultKind.OUT_OF_BOUNDS, f"memory next to a buffer of {block.size} bytes is written"))

    def _new_block(self, size: int, alignment: int) -> _Block:
        inner = -(-(size + alignment) // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = mmap.mmap(-1, inner + 2 * _GUARD, mmap.MAP_PRIVATE)
        base = ctypes.addressof(ctypes.c_char.from_buffer(pages))
        first, end = base + _GUARD, base + _GUARD + inner
        address = (end - size) // alignment * alignment if self.guards_the_end else first + -first % alignment
        ctypes.memset(first, _CANARY, inner)
        ctypes.memset(address, self.fill, size)
        if len(self._live) < _MOST_GUARDED:
            _protect(base, _GUARD, _NO_ACCESS)
            _protect(end, _GUARD, _NO_ACCESS)
        return _Block(pages, base, address - base, size)
