"""Which module holds which transform op. Each is imported when a name in it is first needed.

The shortest prefix finds every op; the longer ones only spare a run the modules that it does not use.
"""

from __future__ import annotations

from pathlib import Path

import transform_ops.older  # noqa: F401 - fills the table of older spellings
from payload_ir.catalog import REGISTRY
from transform_ops.schema import handles

_HOMES = {
    "transform.": "transform_ops.ops",
    "transform.named_sequence": "transform_ops.ops.sequences",
    "transform.sequence": "transform_ops.ops.sequences",
    "transform.test_": "transform_ops.ops.testing",
    "transform.apply_conversion_patterns": "transform_ops.ops.conversion",
    "transform.apply_conversion_patterns.transform.": "transform_ops.ops.testing",
    "pdl.": "transform_ops.ops.pdl",
    "transform.structured.match": "transform_ops.ops.match",
    "transform.bufferization.": "transform_ops.ops.bufferization",
    "transform.structured.": "transform_ops.ops.structured",
    "transform.structured.bufferize_to_allocation": "transform_ops.ops.bufferization.to_allocation",
    "transform.bufferization.one_shot_bufferize": "transform_ops.ops.bufferization.one_shot",
}

REGISTRY.reserved.update(Path(__file__).with_name("mlir_22_ops.txt").read_text(encoding="utf-8").split())
REGISTRY.add(handles)
REGISTRY.add_homes(_HOMES)
REGISTRY.add_homes({"transform-": "transform_ops.ops.script_passes"}, of_passes=True)
