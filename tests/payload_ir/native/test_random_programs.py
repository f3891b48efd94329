"""Compiled code computes what the reference machine does, and frees what it allocates."""

from random import Random

import numpy as np
import pytest

from payload_ir import execute, jit, parse
from payload_ir.native.inputs import generate_inputs
from payload_ir.native.preparation import find_definition
from tests.generators.complex_programs import INPUTS, complex_program
from tests.generators.leaky_programs import leaky_program
from tests.generators.tensor_programs import tensor_program
from tests.random_schedules.__main__ import main
from tests.support.allocators import CountingAllocator


@pytest.mark.parametrize("seed", range(6))
def test_tensor_programs(seed):
    module, allocator = parse(tensor_program(Random(seed))), CountingAllocator()
    kernel = jit(module, "f1", threads=2, allocator=allocator)
    for trial in range(4):
        inputs = generate_inputs(find_definition(module, "f1"), trial)
        pristine = [each.copy() for each in inputs]
        for actual, expected in zip(kernel(*inputs), execute(module, "f1", *inputs).results, strict=True):
            assert np.ma.allequal(expected, actual)
        assert all(map(np.array_equal, inputs, pristine))
    assert (allocator.live, allocator.invalid_frees) == ({}, [])


@pytest.mark.parametrize("seed", range(4))
def test_buffer_programs(seed):
    module, allocator = parse(leaky_program(seed, without=("freed", "regrown", "consumed"))), CountingAllocator()
    assert [jit(module, "main", threads=2, allocator=allocator)()] == execute(module, "main").results
    assert (allocator.live, allocator.invalid_frees) == ({}, [])


@pytest.mark.parametrize("seed", range(3))
def test_complex_programs(seed):
    text, expected = complex_program(Random(seed))
    np.testing.assert_allclose(jit(parse(text), "f")(*INPUTS), expected, atol=1e-8)


def test_schedules():
    assert main(["--seeds", "0:4", "--native"]) == 0
