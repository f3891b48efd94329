"""The benchmarks measure real work."""

import subprocess
import sys

import pytest

from benchmarks import planning
from benchmarks.measuring import cheapest_run
from benchmarks.workloads import PLAN_MEMORY, WORKLOADS
from interpreter import apply
from payload_ir import parse

EVIDENCE = {
    "start-up": "memref.dealloc",
    "payload": "@smooth2",
    "varied": "memref<34xf64>",
    "functions": "memref.dealloc",
    "buffers": "bufferization.dealloc",
    "handles": "@smooth2",
    "tensors": "memref.store",
    "weights": "memref.get_global",
}


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_a_workload_does_its_work(workload):
    module = parse("".join(workload.make(3)))
    if workload.has_script:
        apply(module)
    assert EVIDENCE[workload.name] in str(module)


@pytest.mark.parametrize("shape", planning.SHAPES)
def test_each_shape_is_planned_whole(shape):
    module = parse(planning.function_of(shape, 12))
    apply(module, PLAN_MEMORY)
    assert [str(module).count(name) for name in ("memref.alloc", "memref.view")] == [1, 12]


def test_a_run_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        cheapest_run([sys.executable, "-c", "raise SystemExit(3)"], 1, tmp_path)
