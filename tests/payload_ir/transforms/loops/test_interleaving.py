"""Random nests do the same after unroll-and-jam and pipelining as before."""

from itertools import islice
from random import Random

import numpy as np
import pytest

import payload_ir
from payload_ir.dialects import affine, scf
from payload_ir.execution import execute
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.loops.jamming.driver import unroll_and_jam
from payload_ir.transforms.loops.pipelining.driver import pipeline
from tests.generators.dependent_loops import DependentLoops
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_numbers
from tests.support.shares import Shares


def jam(random, module):
    unroll_and_jam(Rewriter(), module.walk(scf.For | affine.For)[0], random.randint(2, 4))


def overlap(random, module):
    pipeline(Rewriter(), random.choice(module.walk(scf.For)), random.randint(1, 3), random.randint(0, 4))


def transformed(transform, seed, dialects=("scf", "affine")):
    """The program, and the text that the transform makes of it. None if it refuses, which must change nothing."""
    random = Random(seed)
    program = DependentLoops(random, dialect="scf" if transform is overlap else random.choice(dialects))
    module = payload_ir.parse(program.text)
    before = str(module)
    try:
        transform(random, module)
    except Refusal:
        assert str(module) == before
        return program, None
    return program, str(module)


def run(text, program):
    outcome = execute(payload_ir.parse(text), "f", *program.inputs())
    assert not outcome.faults, f"{outcome.faults[0]}\n{program.text}\n{text}"
    return [np.asarray(result).tolist() for result in outcome.results]


@pytest.mark.parametrize("transform", [jam, overlap])
def test_results_are_kept(transform, seeds=range(60)):
    shares = Shares()
    for seed in seeds:
        program, text = transformed(transform, seed)
        shares.record("applied", text)
        shares.record("refused", text is None)
        if text:
            assert run(text, program) == run(program.text, program), f"seed {seed}\n{program.text}\n{text}"
    shares.assert_at_least(applied=0.2, refused=0.02)


@needs_mlir_runner
@pytest.mark.parametrize("transform", [jam, overlap])
def test_mlir_runner_agrees(transform, count=3):
    """On scf.for alone, since MLIR cannot bufferize an affine.for that carries a tensor."""
    outcomes = (transformed(transform, seed, ["scf"]) for seed in range(20 * count))
    applied = list(islice(((program, text) for program, text in outcomes if text), count))
    assert len(applied) == count
    for program, text in applied:
        inner = text[text.index("  func.func") : text.rindex("}")]
        printed = printed_numbers(text[: text.index("module")] + inner + program.main)
        assert list(printed) == [number for result in run(program.text, program) for number in np.ravel(result)]
