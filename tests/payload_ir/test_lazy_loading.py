"""A run imports only what its script names."""

import subprocess
import sys

from benchmarks.workloads import functions

RUN = """
import sys
from interpreter import apply
from payload_ir import parse
apply(parse(sys.stdin.read()))
print(*sys.modules)
"""
UNNEEDED = (
    *("numpy", "lark", "networkx", "pydantic", "optuna", "dask", "importlib.metadata", "pathlib"),
    *("payload_ir.dialects.linalg", "payload_ir.dialects.vector", "payload_ir.execution"),
    *("payload_ir.transforms.bufferization", "payload_ir.transforms.tiling", "transform_ops.ops.structured"),
)


def test_hoisting_and_freeing_load_no_other_transform():
    text = "".join(functions(1))
    subprocess.run([sys.executable, "-c", RUN], input=text, capture_output=True, text=True, check=True)  # caches tables
    done = subprocess.run([sys.executable, "-c", RUN], input=text, capture_output=True, text=True, check=True)
    loaded = done.stdout.split()
    assert "payload_ir.transforms.deallocation.pipeline" in loaded
    assert [name for name in loaded if name.startswith(UNNEEDED)] == []
