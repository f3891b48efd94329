"""What compiled code calls. It is written in LLVM IR and in Python, so that no C compiler is needed."""
