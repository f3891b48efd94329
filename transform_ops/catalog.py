"""Which module holds which transform op. Each is imported when a name in it is first needed."""

from __future__ import annotations

import os

import transform_ops.older  # noqa: F401 - fills the table of older spellings
from payload_ir.catalog import REGISTRY
from transform_ops.schema import handles

_HERE = os.path.dirname(__file__)

with open(os.path.join(_HERE, "mlir_22_ops.txt"), encoding="utf-8") as names:
    REGISTRY.reserved.update(names.read().split())
REGISTRY.add_index(os.path.join(_HERE, "index.txt"))
REGISTRY.add(handles)
REGISTRY.add_homes(
    {"transform.": "transform_ops.ops", "pdl.": "transform_ops.ops.pdl", "smt.": "transform_ops.ops.smt"}
)
REGISTRY.add_partial_dialects({"irdl": "transform_ops.ops.other_tools.irdl"})
REGISTRY.add_homes(dict.fromkeys(["transform-", "test-transform-"], "transform_ops.ops.script_passes"), of_passes=True)
