"""Random programs behave the same after canonicalization, bufferization, hoisting and deallocation."""

from random import Random

import pytest

from interpreter.check.history import History
from payload_ir import parse, verify
from payload_ir.catalog import REGISTRY
from payload_ir.execution import Settings, assert_same_behaviour, compare
from payload_ir.rewriting import Rewriter
from payload_ir.rewriting.pipelines import compile_flag
from tests.generators.leaky_programs import leaky_program
from tests.generators.tensor_programs import tensor_program

BUFFERIZE = "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
IDENTITY_LAYOUTS = f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map"
CLEAN_UP = ["canonicalize", "cse", "loop-invariant-code-motion"]

PIPELINES = {
    "clean": CLEAN_UP,
    "bufferize": [BUFFERIZE],
    "bufferize-and-clean": ["canonicalize", IDENTITY_LAYOUTS, *CLEAN_UP],
    "all": [BUFFERIZE, "buffer-loop-hoisting", "buffer-deallocation", "canonicalize"],
}


def before_and_after(text, passes):
    before, after, rewriter = parse(text), parse(text), Rewriter()
    for flag in passes:
        compile_flag(flag, REGISTRY)(rewriter, after)
        verify(after)
    return before, after


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize("seed", range(8))
def test_tensor_programs(name, seed):
    modules = before_and_after(tensor_program(Random(f"{name}/{seed}")), PIPELINES[name])
    assert_same_behaviour(*modules, leaks=name == "all", settings=Settings(trials=4))


@pytest.mark.parametrize("seed", range(1, 5))
def test_buffer_programs(seed):
    verdicts = compare(*before_and_after(leaky_program(seed), CLEAN_UP), settings=Settings(trials=2))
    assert any(verdict.trials for verdict in verdicts)
    assert [verdict.fault for verdict in verdicts if verdict.fault] == []
    assert {verdict.name for verdict in verdicts if verdict.obstacle} <= {"consume"}  # it frees its argument


@pytest.mark.parametrize("seed", range(4))
def test_history_revisits_each_state_in_any_order(seed):
    module, rewriter = parse(tensor_program(Random(seed))), Rewriter()
    history, texts = History(rewriter), {0: str(module)}
    for flag in ["canonicalize", *PIPELINES["all"]]:
        compile_flag(flag, REGISTRY)(rewriter, module)
        texts[len(history.states) - 1] = str(module)
    with history.travelling():
        for position in Random(seed).choices(list(texts), k=8):
            history.visit(history.states[position])
            verify(module)
            assert str(module) == texts[position]
    assert str(module) == texts[max(texts)]
