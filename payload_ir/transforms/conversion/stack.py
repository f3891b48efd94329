"""Keeps the stack from growing when a loop, each iteration of which frees its `memref.alloca`s, becomes branches."""

from __future__ import annotations

from itertools import takewhile

from payload_ir.analysis.control_flow.block_order import blocks_outside_cycles
from payload_ir.dialects import llvm, memref, scf
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import AllocationScope
from payload_ir.schema.functions import FunctionLike


def keep_stack_scope(rewriter: Rewriter, scope: Operation) -> None:
    """Makes the allocas of an op with one block independent of it.

    scf.for {                       %a = memref.alloca()
      %a = memref.alloca()    ->    scf.for {
      %b = memref.alloca(%n)          %top = llvm.intr.stacksave
    }                                 %b = memref.alloca(%n)
                                      llvm.intr.stackrestore %top
                                    }
    """
    allocas = [op for op in scope.walk(memref.Alloca) if op.enclosing(AllocationScope) is scope]
    if not allocas:
        return
    outer = scope.enclosing(AllocationScope)
    movable = [op for op in allocas if outer and not op.operands and _runs_at_most_once(op, scope)]
    if outer and movable:
        start = rewriter.at_start(outer.regions[0].entry)
        for op in movable:
            start.move(op)
    if len(movable) < len(allocas):
        body = scope.regions[0].entry
        top = rewriter.at_start(body).value(llvm.intr.StackSave(result_types=[llvm.PTR]))
        rewriter.before(body.terminator).insert(llvm.intr.StackRestore(address=top))


def _runs_at_most_once(op: Operation, scope: Operation) -> bool:
    """Whether the op runs at most once each time the body of `scope` does."""
    between = takewhile(lambda ancestor: ancestor is not scope, op.ancestors())
    return all(isinstance(ancestor, scf.If | scf.IndexSwitch) for ancestor in between)


def gather_allocas(rewriter: Rewriter, root: Operation) -> None:
    """Moves to the entry block those allocas of a fixed size that run at most once in a call of their function.

    Only there does LLVM try to keep them in registers.
    """
    for function in root.walk(FunctionLike):
        allocas = [op for op in function.walk(memref.Alloca) if not op.operands and op.block is not function.body.entry]
        once = blocks_outside_cycles(function.body) if allocas else set()
        for op in allocas:
            if op.block in once:
                rewriter.at_start(function.body.entry).move(op)
