"""A producer fused into a loop that was written by hand, whose slices may overlap or leave gaps, keeps its result."""

from contextlib import suppress

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import payload_ir
from interpreter import Session, TransformError
from payload_ir.execution import execute

TYPE = "tensor<?xi32>"
OFFSETS = ["i", "i * 2", "i * s", "i + 1", "i floordiv 2", "i floordiv s", "0"]
SIZES = ["1", "2", "s", "s + 1"]
UPPER_BOUNDS = ["n", "n - 1", "n ceildiv 2", "n ceildiv s", "n floordiv s", "n * 2", "n * s", "m", "2"]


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


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["for", "forall"]),
    st.sampled_from([0, 0, 0, 1]),
    st.sampled_from(UPPER_BOUNDS),
    st.sampled_from(["1", "2", "s"]),
    st.sampled_from(OFFSETS),
    st.sampled_from(SIZES),
    st.sampled_from(["squares", "a"]),
)
def test_results_are_kept(kind, lower, upper, step, offset, size, init):
    session = Session(payload_ir.parse(program(kind, lower, upper, step, offset, size, init)))
    before = run(session.module)
    assume(not before.faults)
    producer, loop = (
        session.apply("structured.match", session.root, ops=[name]) for name in ("linalg.generic", f"scf.{kind}")
    )
    with suppress(TransformError):
        session.apply("structured.fuse_into_containing_op", producer, loop)
    after = run(session.module)
    assert not after.faults
    np.testing.assert_array_equal(after.results, before.results)
