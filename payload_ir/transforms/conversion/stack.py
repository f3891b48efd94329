"""Keeps the stack from growing when a loop, each iteration of which frees its `memref.alloca`s, becomes branches."""

from __future__ import annotations

from itertools import takewhile

from payload_ir.analysis.control_flow.graphs import is_in_cycle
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
    """In each run of the one block of an op around it."""
    between = takewhile(lambda ancestor: ancestor is not scope, op.ancestors())
    return all(isinstance(ancestor, scf.If | scf.IndexSwitch) for ancestor in between)


def gather_allocas(rewriter: Rewriter, root: Operation) -> None:
    """Moves to the entry block those allocas of a fixed size that run at most once in a call of their function.

    Only there does LLVM try to keep them in registers.
    """
    for op in root.walk(memref.Alloca):
        block = op.block
        assert block is not None and block.region is not None
        if isinstance(op.parent, FunctionLike) and not (block.is_entry or op.operands or is_in_cycle(block)):
            rewriter.at_start(block.region.entry).move(op)
