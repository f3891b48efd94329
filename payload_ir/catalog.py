"""Which module holds which dialect and which pass. Each is imported when a name in it is first needed.

The generated `index.txt` leads straight to the module. A name that it lacks is searched for in its home.
"""

from __future__ import annotations

import os

import payload_ir.older  # noqa: F401 - fills the table of older spellings
from payload_ir.schema.registry import Registry

_DIALECTS = (
    *("builtin", "func", "arith", "math", "index", "ub", "cf", "scf", "affine"),
    *("memref", "tensor", "linalg", "vector", "bufferization", "complex", "ml_program", "llvm", "dlti", "test"),
)

REGISTRY = Registry.default = Registry(entry_points="transform_opt.plugins")
"""The built-in and the installed definitions. The transform dialect is installed like any plugin."""

REGISTRY.add_homes({f"{dialect}.": f"payload_ir.dialects.{dialect}" for dialect in _DIALECTS})
REGISTRY.add_partial_dialects({"gpu": "payload_ir.dialects.gpu"})
REGISTRY.add_homes({"": "payload_ir.transforms"}, of_passes=True)
REGISTRY.add_index(os.path.join(os.path.dirname(__file__), "index.txt"))
