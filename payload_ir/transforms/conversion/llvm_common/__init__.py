"""What all conversions to the llvm dialect share: MLIR's `LLVMCommon`.

@TO_LLVM.of(memref.Load)
def load(op: memref.Load, builder: LLVMBuilder) -> bool:
    address = element_address(builder, op.memref, op.indices)
    return builder.replace(llvm.Load(address=address, result_types=builder.result_types))
"""

from payload_ir.transforms.conversion.llvm_common.builder import LLVMBuilder
from payload_ir.transforms.conversion.llvm_common.descriptors import Descriptor, UnrankedDescriptor, element_address
from payload_ir.transforms.conversion.llvm_common.rows import (
    check_floats,
    check_rows,
    fast_math,
    map_rows,
    replace_by_rows,
    replace_one_to_one,
    row_positions,
    row_type,
)
from payload_ir.transforms.conversion.llvm_common.table import TO_LLVM, LLVMPatterns, convert_to_llvm
from payload_ir.transforms.conversion.llvm_common.types import LLVMOptions, LLVMTypeConverter

__all__ = [
    "TO_LLVM", "Descriptor", "LLVMBuilder", "LLVMOptions", "LLVMPatterns", "LLVMTypeConverter", "UnrankedDescriptor",
    "check_floats", "check_rows",
    "convert_to_llvm", "element_address", "fast_math", "map_rows", "replace_by_rows",
    "replace_one_to_one", "row_positions", "row_type",
]  # fmt: skip
