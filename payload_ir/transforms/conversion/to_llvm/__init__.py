"""The patterns of `TO_LLVM` and the passes that apply them, in one module for each dialect."""
