from pathlib import Path

import pytest

import payload_ir
from payload_ir.analysis.linalg.loop_roles import contraction_dims, convolution_dims, is_contraction, is_convolution
from payload_ir.dialects import linalg


@pytest.fixture(scope="module")
def ops():
    text = (Path(__file__).parents[2] / "dialects" / "linalg.mlir").read_text()
    return {op.name.removeprefix("linalg."): op for op in payload_ir.parse(text).walk(linalg.Structured)}


def test_maps_and_bodies_alone_tell_the_families_apart(ops):
    for op in ops.values():
        assert is_contraction(op) == isinstance(op, linalg.Contraction), op.name
        assert is_convolution(op) == isinstance(op, linalg.Convolution), op.name


def test_a_tiled_product_has_two_loops_in_each_role(ops):
    assert contraction_dims(ops["batch_mmt4d"]) == ([0], [1, 4], [2, 5], [3, 6])


def test_groups_are_depth(ops):
    assert convolution_dims(ops["conv_2d_nhwgc_gfhwc"])._asdict() == {
        "batch": [0],
        "output_image": [1, 2],
        "output_channel": [4],
        "filter_loop": [5, 6],
        "input_channel": [7],
        "depth": [3],
        "strides": [2, 3],
        "dilations": [2, 1],
    }
