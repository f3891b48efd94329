"""What mlir-opt calls each pass in IR dumps and timing reports, which CHECK lines match on."""

_WORDS = {"llvm": "LLVM", "scf": "SCF", "memref": "MemRef"}
_IRREGULAR = {
    "arith-expand": "ArithExpandOpsPass",
    "bufferization-lower-deallocations": "LowerDeallocationsPass",
    "canonicalize": "Canonicalizer",
    "convert-arith-to-llvm": "ArithToLLVMConversionPass",
    "convert-cf-to-llvm": "ConvertControlFlowToLLVMPass",
    "convert-scf-to-cf": "SCFToControlFlowPass",
    "convert-ub-to-llvm": "UBToLLVMConversionPass",
    "convert-vector-to-scf": "ConvertVectorToSCF",
    "cse": "CSE",
    "eliminate-empty-tensors": "EmptyTensorEliminationPass",
    "finalize-memref-to-llvm": "FinalizeMemRefToLLVMConversionPass",
    "linalg-fuse-elementwise-ops": "LinalgElementwiseOpFusionPass",
    "loop-invariant-code-motion": "LoopInvariantCodeMotion",
    "lower-vector-multi-reduction": "LowerVectorMultiReduction",
    "math-uplift-to-fma": "MathUpliftToFMA",
    "memref-expand": "ExpandOpsPass",
    "resolve-ranked-shaped-type-result-dims": "ResolveRankedShapeTypeResultDimsPass",
    "scf-for-loop-canonicalization": "SCFForLoopCanonicalization",
    "scf-forall-to-for": "SCFForallToForLoop",
    "scf-forall-to-parallel": "SCFForallToParallelLoop",
    "symbol-dce": "SymbolDCE",
    "symbol-privatize": "SymbolPrivatize",
    "transform-dialect-check-uses": "CheckUsesPass",
    "transform-infer-effects": "InferEffectsPass",
    "transform-interpreter": "InterpreterPass",
    "transform-preload-library": "PreloadLibraryPass",
}


def title_of(name: str) -> str:
    """`lower-affine` is `LowerAffinePass`."""
    return _IRREGULAR.get(name) or "".join(_WORDS.get(word, word.capitalize()) for word in name.split("-")) + "Pass"
