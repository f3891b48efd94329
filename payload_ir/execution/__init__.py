"""The reference machine: runs payload functions on numpy arrays, under a memory checker."""

from payload_ir.execution.comparison import Settings, assert_same_behaviour, compare
from payload_ir.execution.faults import ExecutionError, Fault, FaultKind
from payload_ir.execution.outcome import Execution
from payload_ir.execution.running import execute

__all__ = [
    "Execution",
    "ExecutionError",
    "Fault",
    "FaultKind",
    "Settings",
    "assert_same_behaviour",
    "compare",
    "execute",
]
