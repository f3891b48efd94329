"""The inferred type of a view must address exactly the elements that the view stands for."""

from itertools import chain, product

from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.dialects import memref
from payload_ir.dialects.shaped.reassociation import collapse_sizes, groups_of_lengths, reassociation_between
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.types import DYNAMIC, MemRefType, StridedLayout, f32

seeded = settings(derandomize=True, max_examples=100, deadline=None)


def address(type, point):
    return type.strided.offset + sum(index * stride for index, stride in zip(point, type.strided.strides, strict=True))


def addresses(type):
    return [address(type, point) for point in product(*map(range, type.shape))]


def tuples(low, high, length):
    return st.tuples(*[st.integers(low, high)] * length)


@st.composite
def grouped_shapes(draw):
    lengths = draw(st.lists(st.integers(1, 3), min_size=1, max_size=2))
    return draw(tuples(1, 3, sum(lengths))), groups_of_lengths(lengths)


@seeded
@given(tuples(0, 3, 3), tuples(1, 3, 3), tuples(1, 3, 3), tuples(1, 50, 3))
def test_subview(offsets, sizes, steps, strides):
    source = MemRefType((12, 12, 12), f32, StridedLayout(strides, 5))
    units = [dim for dim, size in enumerate(sizes) if size == 1]
    points = product(*(range(o, o + n * s, s) for o, n, s in zip(offsets, sizes, steps, strict=True)))
    view = memref.subview_type(source, Slice(offsets, sizes, steps), units)
    assert addresses(view) == [address(source, point) for point in points]


@seeded
@given(grouped_shapes(), tuples(2, 20, 2))
def test_expanding_and_collapsing_keep_the_order(grouped, strides):
    shape, groups = grouped
    source = MemRefType(collapse_sizes(shape, groups), f32, StridedLayout(strides[: len(groups)], 3))
    expanded = memref.expanded_type(source, groups, shape)
    assert addresses(expanded) == addresses(source) == addresses(memref.collapsed_type(expanded, groups))


@seeded
@given(grouped_shapes())
def test_a_reassociation_is_found_for_static_shapes(grouped):
    shape, groups = grouped
    found = reassociation_between(shape, collapsed := collapse_sizes(shape, groups))
    assert list(chain(*found)) == list(range(len(shape)))
    assert collapse_sizes(shape, found) == collapsed


def test_an_ambiguous_reassociation_is_not_guessed():
    assert reassociation_between((DYNAMIC, 4, DYNAMIC), (DYNAMIC, DYNAMIC)) is None
    assert reassociation_between((DYNAMIC, 2, 4), (DYNAMIC, 4)) == ((0, 1), (2,))


def test_rows_with_gaps_do_not_collapse():
    assert memref.collapsed_type(MemRefType((2, 3), f32, StridedLayout((4, 1))), [[0, 1]]) is None


def test_sizes_tell_which_unit_dimension_a_subview_drops_where_strides_cannot():
    whole, part = "memref<1x5x4xi32, strided<[?, ?, ?]>>", "memref<1x5xi32, strided<[?, ?]>>"
    view = f"memref.subview %all[0, 0, 0] [1, 5, 1] [1, 1, 1] : {whole} to {part}"
    module = payload_ir.parse(f"func.func @f(%all: {whole}) {{ %part = {view} return }}")
    assert [op.dropped_dims for op in module.walk(memref.SubView)] == [[2]]
