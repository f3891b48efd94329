"""Random leaky programs run on the reference machine before and after: same result, no fault, no leak."""

from functools import cache

import pytest

import payload_ir
from payload_ir.dialects import bufferization, func
from payload_ir.execution import execute
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.deallocation.driver import deallocate
from tests.generators.leaky_programs import CALLS, leaky_program
from tests.support.passes import after, checked_run

FREE, HOIST = "buffer-deallocation", "buffer-loop-hoisting"
ORDERS = [
    [HOIST, FREE],
    [FREE, HOIST],
    [FREE, HOIST, FREE],
    ["buffer-hoisting", FREE],
    ["promote-buffers-to-stack", FREE],
    [FREE, "optimize-allocation-liveness"],
]


@cache
def original(seed, without=()):
    module = payload_ir.parse(leaky_program(seed, without))
    run = execute(module, "main")
    assert not run.faults
    return module, run


@pytest.mark.parametrize("seed", range(24))
def test_flags_free_everything_and_allocate_nothing(seed):
    module, before = original(seed)
    freed = after(module, FREE, strategy="ownership")
    assert checked_run(freed, before).memory.allocations == before.memory.allocations
    assert str(after(freed, FREE, strategy="ownership")) == str(freed)


@pytest.mark.parametrize("seed", range(24))
def test_any_order(seed):
    module, before = original(seed)
    checked_run(after(module, *ORDERS[seed % len(ORDERS)]), before)


def test_copies_are_invisible_or_refused():
    outcomes = set()
    for seed in range(24):
        module, before = original(seed)
        module = module.clone()
        functions = module.walk(func.Func)
        refused = deallocate(Rewriter(), [each for each in functions if each.sym_name == "kernel"], "clone")
        outcomes.add("refused" if refused else "copied" if module.walk(bufferization.Clone) else "nothing to copy")
        if not refused:
            freed = after(module, FREE)
            checked_run(freed, before)
            assert str(after(freed, FREE)) == str(freed)
    assert {"refused", "copied"} <= outcomes


@pytest.mark.parametrize("seed", range(8))
def test_pipeline_of_mlir(seed):
    """Without calls, as the pipeline copies the arguments that a function returns."""
    module, before = original(seed, (*CALLS, "window"))
    checked_run(after(module, "buffer-deallocation-pipeline"), before)
