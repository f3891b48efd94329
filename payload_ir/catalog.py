"""Which module holds which dialect and which pass. Each is imported when a name in it is first needed."""

from __future__ import annotations

from payload_ir.schema.registry import Registry

_DIALECTS = (
    *("builtin", "func", "arith", "math", "index", "ub", "cf", "scf", "affine"),
    *("memref", "tensor", "linalg", "vector", "bufferization", "test"),
)

_PASSES = {
    "": "payload_ir.transforms",
    "canonicalize": "payload_ir.transforms.canonicalization.driver",
    "cse": "payload_ir.transforms.cleanup.cse",
    "symbol-dce": "payload_ir.transforms.cleanup.dce",
    "loop-invariant-code-motion": "payload_ir.transforms.cleanup.licm",
    "fold-memref-alias-ops": "payload_ir.transforms.buffers.alias_folding",
}

REGISTRY = Registry(entry_points="transform_opt.plugins")
"""The built-in and the installed definitions. The transform dialect is installed like any plugin."""

REGISTRY.add_homes({f"{dialect}.": f"payload_ir.dialects.{dialect}" for dialect in _DIALECTS})
REGISTRY.add_homes(_PASSES, of_passes=True)
