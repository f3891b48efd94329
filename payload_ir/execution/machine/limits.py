"""The bounds on one run."""

from dataclasses import dataclass

from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.ir.location import Location


@dataclass(frozen=True)
class Limits:
    steps: int = 10_000_000
    memory: int = 256 << 20
    """In bytes."""


def bound_error(reason: str, location: Location) -> ExecutionError:
    return ExecutionError(reason, location).advise("--max-steps and --max-memory raise the bounds on a run")
