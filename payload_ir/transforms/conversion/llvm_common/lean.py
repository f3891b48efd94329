"""Makes less IR than mlir-opt does, for when all goes to the llvm dialect at once and is then compiled."""

from __future__ import annotations

from payload_ir.dialects import llvm
from payload_ir.ir.graph import Block, Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder, inserted_member


class _Constants(dict[tuple[Block, Attribute, Type], Value]):
    """The constants that have been made, by the entry block that holds them, their value and their type."""


class LeanBuilder(LLVMBuilder):
    """Makes each constant once in a function, and does not extract what it can see being inserted."""

    def constant(self, value: Attribute, type: Type) -> Value:
        function = self.block.parent
        if not isinstance(function, llvm.Func):
            return super().constant(value, type)
        pool, key = self.state.memo(_Constants), (entry := function.body.entry, value, type)
        if (known := pool.get(key)) is None or known.block is None:
            known = pool[key] = self.rewriter.at_start(entry).value(llvm.Constant.create((), (type,), {"value": value}))
        return known

    def member(self, aggregate: Value, *position: int) -> Value:
        return inserted_member(aggregate, *position) or super().member(aggregate, *position)


def erase_unused_arrays(rewriter: Rewriter, root: Operation) -> None:
    """Erases the arrays that were built for n-D vectors whose users took the rows directly."""
    for op in reversed(root.walk()):
        is_array = isinstance(op, llvm.InsertValue | llvm.Poison) and isinstance(op.result.type, llvm.ArrayType)
        if is_array and not op.results[0].is_used:
            rewriter.erase(op)
