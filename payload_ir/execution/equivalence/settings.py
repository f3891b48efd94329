"""How functions are compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from payload_ir.dialects import func, llvm
from payload_ir.execution.machine.core import Watcher
from payload_ir.execution.machine.limits import Limits
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import run_function
from payload_ir.ir.types import FunctionType

Function = func.Func | llvm.Func

CompiledRun = Callable[[Sequence[Any], int], Execution]
"""Takes the arguments, and the gap for buffers of open layout."""

Compiler = Callable[[Function, FunctionType, "Settings", bool], CompiledRun]
"""The flag is set for an original, whose undefined elements must be known. It raises DiagnosticError if it can't."""


@dataclass(frozen=True)
class Settings:
    trials: int | None = None
    """The most inputs for a function. None leaves it to the search for them."""
    seed: int = 0
    tolerance: float | None = None
    """Floats agree within this times the larger of 1 and the original. None judges them by a run in doubles."""
    limits: Limits = field(default_factory=Limits)
    tick: Callable[[int], None] | None = None
    compiler: Compiler | None = None
    """Without one, the machine takes as long as its limits allow."""
    time_limit: float = 30.0
    """In seconds, for each run of compiled code."""

    def __post_init__(self) -> None:
        if (self.trials is not None and self.trials < 1) or not (self.tolerance or 0) >= 0:
            raise ValueError("there must be at least one trial, and the tolerance can't be negative")

    def run(self, function: func.Func, arguments: Sequence[Any], gap: int, watcher: Watcher | None = None) -> Execution:
        """Its clock gains a second each time that it is read, so that all runs see the same times."""
        clock = count(1).__next__
        return run_function(function, arguments, self.limits, gap=gap, tick=self.tick, clock=clock, watcher=watcher)
