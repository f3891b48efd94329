"""A producer fused into a loop that was written by hand, whose slices may overlap or leave gaps, keeps its result."""

from random import Random

import numpy as np
import pytest

import payload_ir
from interpreter import Session, TransformError
from payload_ir.dialects import linalg
from payload_ir.execution import execute
from tests.support.shares import Shares

TYPE = "tensor<?xi32>"
OFFSETS = ["i", "i * 2", "i * s", "i + 1", "i floordiv 2", "i floordiv s", "0"]
SIZES = ["1", "2", "s", "s + 1"]
UPPER_BOUNDS = ["n", "n - 1", "n ceildiv 2", "n ceildiv s", "n floordiv s", "n * 2", "n * s", "m", "2"]
STEPS = ["1", "2", "s"]
APART = [
    *[("1", "i", "1"), ("1", "i * 2", "1"), ("1", "i * 2", "2"), ("1", "i * s", "s")],
    *[("2", "i", "1"), ("2", "i", "2"), ("2", "i * 2", "1"), ("2", "i * 2", "2"), ("s", "i", "s")],
]
"""Each a step, an offset and a size with which the slices cannot overlap, whatever `s` is."""
OVERLAP = "an iteration may read what another has written"


def program(kind, lower, upper, step, offset, size, init):
    """`n` is the length of the producer's result, `m` that of a shorter tensor, and `s` is 2."""
    insertion = f"insert_slice %sum into %whole[%offset] [%size] [1] : {TYPE} into {TYPE}"
    if kind == "forall":
        header = f"scf.forall (%i) = (%lower) to (%upper) step (%step) shared_outs(%whole = %{init})"
        ending = f"scf.forall.in_parallel {{ tensor.parallel_{insertion} }}"
    else:
        header = f"scf.for %i = %lower to %upper step %step iter_args(%whole = %{init})"
        ending = f"%next = tensor.{insertion} scf.yield %next : {TYPE}"
    return f"""func.func @f(%a: {TYPE}, %short: {TYPE}, %s: index) -> ({TYPE}, {TYPE}) {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %a, %c0 : {TYPE}
      %m = tensor.dim %short, %c0 : {TYPE}
      %squares = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
          outs(%a : {TYPE}) {{
        ^bb0(%old: i32):
          %new = arith.muli %old, %old : i32
          linalg.yield %new : i32
      }} -> {TYPE}
      %lower = arith.constant {lower} : index
      %upper = affine.apply affine_map<()[n, m, s] -> ({upper})>()[%n, %m, %s]
      %step = affine.apply affine_map<()[s] -> ({step})>()[%s]
      %r = {header} -> ({TYPE}) {{
        %offset = affine.apply affine_map<(i)[s] -> ({offset})>(%i)[%s]
        %size = affine.min affine_map<(i)[n, s] -> ({size}, n - i)>(%offset)[%n, %s]
        %term = tensor.extract_slice %{"a" if init == "squares" else "squares"}[%offset] [%size] [1] : {TYPE} to {TYPE}
        %part = tensor.extract_slice %whole[%offset] [%size] [1] : {TYPE} to {TYPE}
        %sum = linalg.add ins(%term, %part : {TYPE}, {TYPE}) outs(%part : {TYPE}) -> {TYPE}
        {ending}
      }}
      return %r, %squares : {TYPE}, {TYPE}
    }}"""


def run(module):
    return execute(module, "f", np.arange(2, 9, dtype=np.int32), np.arange(4, dtype=np.int32), 2)


def fuse(session, kind):
    producer, loop = (
        session.apply("structured.match", session.root, ops=[name]) for name in ("linalg.generic", f"scf.{kind}")
    )
    session.apply("structured.fuse_into_containing_op", producer, loop)
    (loop,) = (op for op in session.module.walk() if op.name == f"scf.{kind}")
    assert loop.walk(linalg.Generic)


def test_results_are_kept():
    """Only the init of the loop may be refused, and only if its slices might overlap."""
    random, shares = Random(0), Shares()
    for _ in range(200):
        kind, init = random.choice(["for", "forall"]), random.choice(["squares", "a"])
        slices = random.choice([random.choice(APART), *[tuple(map(random.choice, (STEPS, OFFSETS, SIZES)))] * 2])
        text = program(kind, random.choice([0, 0, 0, 1]), random.choice(UPPER_BOUNDS), *slices, init)
        session = Session(payload_ir.parse(text))
        before = run(session.module)
        shares.record("valid", not before.faults)
        if before.faults:
            continue
        try:
            fuse(session, kind)
        except TransformError as error:
            assert init == "squares" and slices not in APART and OVERLAP in str(error), text
        after = run(session.module)
        assert not after.faults, text
        np.testing.assert_array_equal(after.results, before.results, text)
    shares.assert_at_least(valid=0.5)


@pytest.mark.parametrize("slices", [("1", "i", "2"), ("1", "0", "1"), ("2", "i", "s"), ("1", "i floordiv 2", "1")])
def test_an_init_whose_slices_overlap_is_refused(slices):
    with pytest.raises(TransformError, match=OVERLAP):
        fuse(Session(payload_ir.parse(program("for", 0, "n", *slices, "squares"))), "for")
