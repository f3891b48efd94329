"""The ub dialect in LLVM's instructions."""

from __future__ import annotations

from payload_ir.dialects import llvm, ub
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder, LLVMOptions, convert_to_llvm


@define_pass("convert-ub-to-llvm")
def convert_ub_to_llvm(rewriter: Rewriter, root: Operation, *, index_bitwidth: int = 0) -> None:
    """Rewrites the ub dialect into the llvm dialect.

    ub.poison : index    ->    llvm.mlir.poison : i64
    """
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("ub"), LLVMOptions(index_bitwidth))


@TO_LLVM.of(ub.Poison)
def _poison(op: ub.Poison, builder: LLVMBuilder) -> bool:
    return builder.replace([builder.poison(*builder.result_types)])


@TO_LLVM.of(ub.Unreachable)
def _unreachable(op: ub.Unreachable, builder: LLVMBuilder) -> bool:
    return builder.replace(llvm.Unreachable())
