"""The work on each awkward shape grows as its size does. It is counted in calls, which no load can move."""

from cProfile import Profile

import pytest

from benchmarks.shapes import SHAPES
from interpreter import apply
from payload_ir import parse

EVIDENCE = {
    "sliding-window": "memref.dealloc",
    "long-lives": "memref.dealloc",
    "call-chain": "memref.dealloc",
    "products": "memref.view",
    "kernels": "memref.view",
    "own-buffers": "memref.alloc",
    "producers": "scf.forall",
    "choices": "memref.dealloc",
    "register-tile": "iter_args",
    "tensor-tile": "vector<4xf32>, vector<4xf32>)",
    "write-chain": "arith.constant 5 : index",
    "unrolled-loop": "iter_args",
    "siblings": "{fused}",
    "many-outputs": "vector.transfer_write",
    "promised-bounds": "arith.constant 50",
    "block-chain": "memref.store",
    "wide-signature": "memref.store",
    "tables": "memref.global",
    "outlined-loops": "@part_1",
    "globals-read": "arith.constant 2 : i32",
    "library": "{seen}",
}


def transformed(shape, size):
    module = parse("".join(shape.make(size)))
    apply(module)
    return module


def calls(shape, size):
    profile = Profile()
    profile.runcall(transformed, shape, size)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.name)
def test_each_further_piece_costs_what_the_first_did(shape):
    assert EVIDENCE[shape.name] in str(transformed(shape, 4))
    small, medium, large = (calls(shape, size) for size in (4, 12, 36))
    assert (large - medium) / 24 < 1.2 * (medium - small) / 8
