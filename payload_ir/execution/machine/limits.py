"""The bounds on one run."""

from dataclasses import dataclass
from typing import Self

from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.location import Location


@dataclass(frozen=True)
class Limits:
    steps: int = 10_000_000
    memory: int = 256 << 20
    """In bytes."""

    @classmethod
    def of(cls, steps: int | None, memory: int | None) -> Self:
        """From options, which may be left out."""
        return cls(steps or cls.steps, memory or cls.memory)


def bound_error(reason: str, location: Location) -> ExecutionError:
    return ExecutionError(reason, location).advise("--max-steps and --max-memory raise the bounds on a run")
