"""Keeps the stack from growing with each iteration of a parallel loop that has its arena there.

An iteration is an allocation scope, but MLIR's `--convert-scf-to-cf` frees nothing at its end. A `memref.alloca_scope`
would, but that pass fails on one that holds a loop or a branch.
"""

from __future__ import annotations

from itertools import takewhile

from payload_ir.analysis.control_flow.block_order import cyclic_blocks
from payload_ir.analysis.indices.trip_counts import trip_count
from payload_ir.dialects import llvm, memref
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import AnyMemRefType, AnyTensorType
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import AllocationScope, Loop
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.interfaces import exits


def most_runs(scope: Operation) -> int | None:
    """How often the op's region may run in one call of its function. None if no bound is known."""
    runs = 1
    for op in takewhile(lambda op: not isinstance(op, FunctionLike), (scope, *scope.ancestors())):
        most = trip_count(op).most if isinstance(op, Loop) else 1
        if most is None or (op.block and op.block.region and op.block in cyclic_blocks(op.block.region)):
            return None
        runs *= most
    return runs


def pop_after_each_iteration(builder: Builder, loop: Operation) -> None:
    """Frees what the iteration puts on the stack after the builder's place.

    scf.forall {          scf.forall {
      ...           ->      %top = llvm.intr.stacksave
    }                       ...
                            llvm.intr.stackrestore %top
                          }
    """
    ends = exits(loop.regions[0])
    if isinstance(loop, AllocationScope) and not (loop.walk(memref.Alloca) and any(map(_may_read_memory, ends))):
        top = builder.value(llvm.intr.StackSave(result_types=[llvm.PTR]))
        for end in ends:
            builder.rewriter.before(end).insert(llvm.intr.StackRestore(address=top))


def _may_read_memory(end: Operation) -> bool:
    """A reduction runs after the pop, and might still use a stack buffer of the program's own."""
    return any(isinstance(value.type, AnyMemRefType | AnyTensorType) for op in end.walk() for value in op.operands)
