"""Branches and assertions in LLVM's instructions."""

from __future__ import annotations

from payload_ir.dialects import cf, llvm
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder, LLVMOptions, convert_to_llvm


@define_pass("convert-cf-to-llvm")
def convert_cf_to_llvm(rewriter: Rewriter, root: Operation, *, index_bitwidth: int = 0) -> None:
    """Rewrites the cf dialect, and the arguments of the blocks that it branches to, into the llvm dialect.

    cf.br ^loop(%i : index)    ->    llvm.br ^loop(%i : i64)
    """
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("cf"), LLVMOptions(index_bitwidth))


_BRANCHES: dict[type[Operation], type[Operation]] = {cf.Br: llvm.Br, cf.CondBr: llvm.CondBr, cf.Switch: llvm.Switch}


@TO_LLVM.of(*_BRANCHES)
def _branch(op: Operation, builder: LLVMBuilder) -> bool:
    for block in op.successors:
        builder.convert_signature(block)
    return builder.replace(_BRANCHES[type(op)].create(builder.operands, (), dict(op.attributes), (), op.successors))


@TO_LLVM.of(cf.Assert)
def _assert(op: cf.Assert, builder: LLVMBuilder) -> bool:
    """Branches to a block that prints the message and aborts."""
    builder.check_can_branch()
    (condition,), block = builder.operands, builder.block
    assert block.region is not None
    builder.move_to(failed := builder.rewriter.add_block(block.region))
    builder.call("puts", [builder.text("assert_msg", op.message)])
    builder.call("abort")
    builder.insert(llvm.Unreachable())
    passed = builder.rewriter.split_block(op)
    builder.move_to(block)
    builder.insert(llvm.CondBr(condition=condition, if_true=passed, if_false=failed))
    return builder.replace(())
