"""Which module holds which dialect and which pass. Each is imported when a name in it is first needed."""

from __future__ import annotations

import payload_ir.older  # noqa: F401 - fills the table of older spellings
from payload_ir.schema.registry import Registry

_DIALECTS = (
    *("builtin", "func", "arith", "math", "index", "ub", "cf", "scf", "affine"),
    *("memref", "tensor", "linalg", "vector", "bufferization", "llvm", "test"),
)

_PASSES = {
    "": "payload_ir.transforms",
    "canonicalize": "payload_ir.transforms.canonicalization.driver",
    "lower-affine": "payload_ir.transforms.conversion.affine_to_standard",
    "convert-scf-to-cf": "payload_ir.transforms.conversion.scf_to_cf",
    "convert-vector-to-llvm": "payload_ir.transforms.conversion.vector_to_llvm",
    "lower-vector-multi-reduction": "payload_ir.transforms.vector.multi_reductions",
    "convert-math-to-libm": "payload_ir.transforms.conversion.math_to_libm",
    "convert-bufferization-to-memref": "payload_ir.transforms.conversion.bufferization_to_memref",
    **{
        f"convert-{dialect}-to-llvm": f"payload_ir.transforms.conversion.to_llvm.{dialect}"
        for dialect in ("arith", "cf", "func", "index", "math", "ub")
    },
    "llvm-request-c-wrappers": "payload_ir.transforms.conversion.to_llvm.func",
    "finalize-memref-to-llvm": "payload_ir.transforms.conversion.to_llvm.memref",
    **dict.fromkeys(
        ["convert-to-llvm", "reconcile-unrealized-casts", "test-lower-to-llvm"],
        "payload_ir.transforms.conversion.pipeline",
    ),
    "scf-forall-to-": "payload_ir.transforms.loops.parallel",
    "cse": "payload_ir.transforms.cleanup.cse",
    "one-shot-bufferize": "payload_ir.transforms.bufferization.one_shot",
    "buffer-deallocation": "payload_ir.transforms.deallocation.driver",
    "buffer-loop-hoisting": "payload_ir.transforms.allocation.hoisting",
    "buffer-hoisting": "payload_ir.transforms.allocation.hoisting",
    "promote-buffers-to-stack": "payload_ir.transforms.allocation.promotion",
    "optimize-allocation-liveness": "payload_ir.transforms.allocation.early_frees",
    **dict.fromkeys(
        ["buffer-deallocation-", "bufferization-lower-", "ownership-based-", "expand-realloc"],
        "payload_ir.transforms.deallocation.passes",
    ),
    "symbol-dce": "payload_ir.transforms.cleanup.dce",
    "loop-invariant-code-motion": "payload_ir.transforms.cleanup.licm",
    "fold-memref-alias-ops": "payload_ir.transforms.buffers.alias_folding",
    "fold-tensor-subset-ops": "payload_ir.transforms.subsets.merging",
    "resolve-": "payload_ir.transforms.result_shapes.resolution",
    "expand-strided-metadata": "payload_ir.transforms.expansion.strided_metadata",
    "arith-expand": "payload_ir.transforms.expansion.arith",
    "memref-expand": "payload_ir.transforms.expansion.memref",
    "math-uplift-to-fma": "payload_ir.transforms.expansion.fma",
    "convert-elementwise-to-linalg": "payload_ir.transforms.conversion.elementwise_to_linalg",
    "convert-linalg-to-": "payload_ir.transforms.structured.loops",
    "linalg-fold-unit-extent-dims": "payload_ir.transforms.structured.unit_dims_pass",
    "linalg-fuse-elementwise-ops": "payload_ir.transforms.elementwise.driver",
}

REGISTRY = Registry.default = Registry(entry_points="transform_opt.plugins")
"""The built-in and the installed definitions. The transform dialect is installed like any plugin."""

REGISTRY.add_homes({f"{dialect}.": f"payload_ir.dialects.{dialect}" for dialect in _DIALECTS})
REGISTRY.add_homes(_PASSES, of_passes=True)
