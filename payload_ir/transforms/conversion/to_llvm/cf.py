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
    """Branches to a block that prints the message and aborts.

    It takes along the later assertions of its block, which it splits from the end so that each op moves once.
    """
    builder.check_can_branch()
    rewriter, block, checks = builder.rewriter, builder.block, []
    assert block.region is not None
    for check in block.ops:
        if isinstance(check, cf.Assert):
            builder.move_to(failed := rewriter.add_block(block.region))
            builder.location = check.location
            builder.call("puts", [builder.text("assert_msg", check.message)])
            builder.call("abort")
            builder.insert(llvm.Unreachable())
            checks.append((check, failed))
    for check, failed in reversed(checks):
        condition, passed = builder.converted(check.condition), rewriter.split_block(check)
        rewriter.at_end(block).insert(
            llvm.CondBr(condition=condition, if_true=passed, if_false=failed, location=check.location)
        )
        rewriter.erase(check)
    return True
