"""The memref dialect in LLVM's instructions, with each buffer as a descriptor."""

from __future__ import annotations

from payload_ir.dialects import dlti
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMOptions, convert_to_llvm
from payload_ir.transforms.conversion.to_llvm.memref import accesses, allocation, unranked, views  # noqa: F401


@define_pass("finalize-memref-to-llvm")
def finalize_memref_to_llvm(
    rewriter: Rewriter,
    root: Operation,
    *,
    index_bitwidth: int = 0,
    use_aligned_alloc: bool = False,
    use_generic_functions: bool = False,
) -> None:
    """Rewrites memref ops into the llvm dialect, apart from the views that `expand-strided-metadata` takes apart.

    memref.load %m[%i] : memref<?xf32>    ->    %aligned = llvm.extractvalue %m[1]
                                                %address = llvm.getelementptr %aligned[%i]
                                                llvm.load %address
    """
    options = LLVMOptions(
        index_bitwidth or dlti.stated_index_bitwidth(root),
        use_aligned_alloc=use_aligned_alloc,
        use_generic_functions=use_generic_functions,
    )
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("memref"), options)
