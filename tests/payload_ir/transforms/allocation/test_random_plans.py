"""Random leaky programs, planned in every order with hoisting and deallocation: same result, no fault, no leak."""

from functools import cache
from itertools import permutations

import pytest

import payload_ir
from payload_ir.analysis.buffers.arenas import is_arena
from payload_ir.dialects import func, memref
from payload_ir.execution import execute
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.allocation.planning.driver import plan_functions
from tests.generators.leaky_programs import CALLS, FOR_PLANNING, leaky_program
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text
from tests.support.passes import after, checked_run

FREE, HOIST, PLAN = "buffer-deallocation", "buffer-loop-hoisting", "plan-memory"
ORDERS = [
    *permutations([HOIST, FREE, PLAN]),
    (FREE, PLAN, FREE),
    (PLAN, FREE, PLAN),
    (FREE, PLAN, "canonicalize", "cse", "loop-invariant-code-motion"),
]
ARENAS = ["heap", "stack", "global", "argument", "heap"]


@cache
def original(seed, without=()):
    also = [kind for kind in FOR_PLANNING if kind not in without and seed % 4]
    module = payload_ir.parse(leaky_program(seed, without, also))
    return module, execute(module, "main")


def transformed(module, seed):
    """Seeds go through each order with each arena."""
    for name in ORDERS[seed % len(ORDERS)]:
        if name == PLAN:
            module = planned(module, ARENAS[seed % len(ARENAS)])
        else:
            module = after(module, name, **({"bounded": str(seed % 7 < 4)} if name == HOIST else {}))
    return module


def planned(module, arena):
    """`@main` has to keep its signature, and the recursive callee can't have a global."""
    if arena in ("argument", "global"):
        module = module.clone()
        kernel = [each for each in module.walk(func.Func) if each.sym_name == "kernel"]
        plan_functions(Rewriter(), kernel, arena, None)
    return after(module, PLAN, arena="stack" if arena == "stack" else "heap")


@pytest.mark.parametrize("seed", range(27))
def test_any_order(seed):
    module, before = original(seed)
    checked_run(transformed(module, seed), before)


@pytest.mark.parametrize("seed", range(4))
def test_after_the_pipeline_of_mlir(seed):
    module, before = original(seed, (*CALLS, "window"))
    passes = ["buffer-deallocation-pipeline"] if seed % 2 else ["ownership-based-buffer-deallocation"]
    checked_run(after(module, *passes, PLAN), before)


@pytest.mark.parametrize("seed", range(4))
def test_before_the_pipeline_of_mlir(seed):
    module, before = original(seed, (*CALLS, "window"))
    checked_run(after(module, PLAN, "ownership-based-buffer-deallocation"), before)


@pytest.mark.parametrize("seed", range(4))
def test_without_calls_only_arenas_are_left(seed):
    module, before = original(seed, (*CALLS, "regrown", "masked", "tiles", "graph"))
    once = after(module, FREE, PLAN)
    checked_run(once, before)
    kernel = next(each for each in once.walk(func.Func) if each.sym_name == "kernel")
    assert all(map(is_arena, kernel.walk(memref.Alloc)))
    assert str(after(once, PLAN)) == str(once)


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(0, 27, 7))
def test_mlir_compiles_the_plan(seed):
    module, before = original(seed, ("scope", "dma"))  # MLIR lowers no DMA, and no control flow in an alloca_scope
    text = str(transformed(module, seed)).replace("@main", "@checksum").rstrip().removesuffix("}")
    main = "func.func @main() {\n%sum = call @checksum() : () -> i64\nvector.print %sum : i64\nreturn\n}}"
    assert int(printed_text(text + main)) == before.results[0]


@pytest.mark.parametrize("seed", [1, 14])
def test_jit_compiles_the_plan(seed):
    module, before = original(seed)
    assert payload_ir.jit(transformed(module, seed), "main")() == before.results[0]
