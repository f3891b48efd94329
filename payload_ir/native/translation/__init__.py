"""From the llvm dialect to the text of LLVM IR, op for op: what `mlir-translate` does. It needs no llvmlite."""
