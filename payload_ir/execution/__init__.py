"""The reference machine: runs payload functions on numpy arrays, under a memory checker."""

from payload_ir.execution.equivalence.arrays import results_difference
from payload_ir.execution.equivalence.comparison import Settings, assert_same_behaviour, compare
from payload_ir.execution.machine.faults import ExecutionError, Fault, FaultKind
from payload_ir.execution.machine.outcome import Execution
from payload_ir.execution.machine.running import execute

__all__ = [
    "Execution",
    "ExecutionError",
    "Fault",
    "FaultKind",
    "Settings",
    "assert_same_behaviour",
    "compare",
    "execute",
    "results_difference",
]
