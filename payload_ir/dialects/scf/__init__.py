"""The scf dialect: structured control flow."""

from payload_ir.dialects.scf.conditionals import ExecuteRegion, If, IndexSwitch, RunsOneRegion, Yield
from payload_ir.dialects.scf.parallel import Forall, InParallel, Parallel, ParallelLoop, Reduce, ReduceReturn
from payload_ir.dialects.scf.sequential import Condition, For, While
from payload_ir.schema.interfaces import CountingLoop

__all__ = [
    "Condition", "CountingLoop", "ExecuteRegion", "For", "Forall", "If", "InParallel", "IndexSwitch", "Parallel",
    "ParallelLoop", "Reduce", "ReduceReturn", "RunsOneRegion", "While", "Yield",
]  # fmt: skip
