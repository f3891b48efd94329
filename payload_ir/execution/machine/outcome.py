"""What one run of a function did."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from payload_ir.execution.machine.cells import Array, Cells, CellType, decode
from payload_ir.execution.machine.faults import Fault
from payload_ir.execution.machine.memory import MemoryFigures
from payload_ir.execution.machine.printing import Token
from payload_ir.ir.location import Location


class Contents(NamedTuple):
    """What a result or a buffer held when the run ended."""

    number: CellType
    cells: Cells

    def as_array(self) -> Array:
        numbers, flawed = decode(self.cells["bits"].copy(), self.number), self.cells["flaw"] != 0
        return np.ma.MaskedArray(numbers, flawed) if flawed.any() else numbers


class Leak(NamedTuple):
    fault: Fault
    holder: str | None
    """The function that should have freed the buffer. None if that was left to the programmer."""


@dataclass
class Ending:
    """What a function left behind when it returned at `location`."""

    location: Location
    results: list[Contents] = field(default_factory=list)
    buffers: dict[int, Contents] = field(default_factory=dict)
    globals: dict[str, Contents] = field(default_factory=dict)
    leaks: list[Leak] = field(default_factory=list)
    poisons: list[int] = field(default_factory=list)
    """The flaws that stand for poison. The others stand for what is uninitialized."""


@dataclass
class Execution:
    """Elements that are uninitialized or poison are masked in its arrays. A run that a fault stopped has none."""

    faults: list[Fault]
    """All but leaks. If the run did not finish, the last one stopped it."""
    memory: MemoryFigures
    steps: int
    tokens: list[Token] = field(repr=False)
    ending: Ending | None = field(repr=False)
    printed_to_stderr: str = ""

    @property
    def finished(self) -> bool:
        return self.ending is not None

    @property
    def results(self) -> list[Array]:
        """A scalar is an array without axes."""
        return [result.as_array() for result in self.ending.results] if self.ending else []

    @property
    def buffers(self) -> dict[int, Array]:
        """What each memref argument holds afterwards, by its position."""
        return {at: contents.as_array() for at, contents in self.ending.buffers.items()} if self.ending else {}

    @property
    def printed(self) -> str:
        return "".join(map(str, self.tokens))

    @property
    def leaks(self) -> list[Fault]:
        """One for each op whose buffers were neither freed nor returned."""
        return [leak.fault for leak in self.ending.leaks] if self.ending else []
