"""The indexes of accesses may name too many neighbours, but never too few."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.analysis.buffers.dependences import Dependences
from payload_ir.analysis.indices.footprints.places import Places, Span
from payload_ir.dialects import scf

SPANS = st.builds(
    lambda base, first, reach: Span(base, first, first + reach),
    st.sampled_from([None, "a", "a", "a", "b"]),
    st.integers(-12, 12),
    st.integers(0, 5),
)
PLACES = st.tuples(SPANS, SPANS)


def lie_apart(one, other):
    return one.base is not None and one.base == other.base and (one.last < other.first or other.last < one.first)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(PLACES, max_size=30), PLACES)
def test_the_grid_finds_what_comparing_each_pair_does(places, asked):
    expected = [number for number, place in enumerate(places) if not any(map(lie_apart, place, asked))]
    assert sorted(Places(enumerate(places)).near(asked)) == expected


def conflicts(body, step=1, arguments="", around=""):
    """The pairs of accesses in a loop that are left to compare, by their numbers."""
    module = payload_ir.parse(
        f"""func.func @f(%m: memref<?xf32>, %x: f32, %n: index{arguments}) {{
          %step = arith.constant {step} : index
          %c1 = arith.constant 1 : index
          scf.for %i = %c1 to %n step %step {{ {body} }}
          return
        }} {around}"""
    )
    (loop,) = module.walk(scf.For)
    stores = [op for op in loop.walk() if op.name == "memref.store"]
    return {
        (stores.index(one.op), stores.index(other.op))
        for one, other in Dependences(loop).between_iterations(loop, loop)
    }


STRIDED_STORES = st.tuples(st.integers(0, 3), st.integers(-3, 6), st.integers(0, 2), st.sampled_from([1, 2, -1]))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(STRIDED_STORES, min_size=2, max_size=5), st.integers(1, 4))
def test_accesses_through_views_that_meet_are_neighbours(stores, step):
    body = "".join(
        f"""%at{k} = affine.apply affine_map<(i) -> (i * {factor} + {shift})>(%i)
        %view{k} = memref.subview %m[{offset}] [%n] [{stride}]
          : memref<?xf32> to memref<?xf32, strided<[{stride}], offset: {offset}>>
        memref.store %x, %view{k}[%at{k}] : memref<?xf32, strided<[{stride}], offset: {offset}>>
        """
        for k, (factor, shift, offset, stride) in enumerate(stores)
    )
    touched = [
        {offset + stride * (i * factor + shift) for i in range(1, 40, step)} for factor, shift, offset, stride in stores
    ]
    meeting = {(a, b) for a, b in product(range(len(stores)), repeat=2) if touched[a] & touched[b]}
    assert meeting <= conflicts(body, step)


def test_the_copies_of_an_unrolled_loop_are_told_apart():
    body = """%next = arith.addi %i, %c1 : index
      memref.store %x, %m[%i] : memref<?xf32>
      memref.store %x, %m[%next] : memref<?xf32>"""
    assert conflicts(body, step=2) == {(0, 0), (1, 1)}
    assert len(conflicts(body, step=1)) == 4


@pytest.mark.parametrize(("shift", "count"), [(0, 1), (1, 0), (2, 1), (-2, 1)])
def test_two_loops_with_the_same_bounds_count_alike(shift, count):
    loop = """scf.for %i = %start to %n step %c2 {{
      %at = affine.apply affine_map<(i) -> (i + {})>(%i)
      memref.store %x, %m[%at] : memref<?xf32>
    }}"""
    module = payload_ir.parse(
        f"""func.func @f(%m: memref<?xf32>, %x: f32, %start: index, %n: index) {{
          %c2 = arith.constant 2 : index
          {loop.format(0)} {loop.format(shift)}
          return
        }}"""
    )
    first, second = module.walk(scf.For)
    assert len(list(Dependences(first).between_iterations(first, second))) == count


def test_arguments_are_neighbours_if_a_caller_passes_one_buffer_for_both():
    body = "memref.store %x, %m[%i] : memref<?xf32>\nmemref.store %x, %other[%i] : memref<?xf32>"
    caller = """func.func @g(%m: memref<?xf32>, %x: f32, %n: index) {
      call @f(%m, %x, %n, %m) : (memref<?xf32>, f32, index, memref<?xf32>) -> ()
      return
    }"""
    assert conflicts(body, arguments=", %other: memref<?xf32>") == {(0, 0), (1, 1)}
    assert len(conflicts(body, arguments=", %other: memref<?xf32>", around=caller)) == 4
