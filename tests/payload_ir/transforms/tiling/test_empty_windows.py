"""A convolution with no outputs or no taps at run time accesses nothing, and its tiles must stay valid too."""

from itertools import product

import numpy as np
import pytest

import payload_ir
from interpreter import Session
from payload_ir.execution import execute

TYPE = "tensor<?x?x?xf32>"
STEPS = {
    "batch": ("tile_using_for", {"static_sizes": [2]}),
    "outputs": ("tile_using_for", {"static_sizes": [0, 2]}),
    "taps": ("tile_using_for", {"static_sizes": [0, 0, 0, 2]}),
    "threads": ("tile_using_forall", {"static_num_threads": [0, 3]}),
    "split": ("split", {"dimension": 1, "static_chunk_sizes": 1}),
}


def convolution(stride, dilation):
    steps = f"strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>"
    return f"""func.func @f(%image: {TYPE}, %filter: {TYPE}, %init: {TYPE}) -> {TYPE} {{
      %r = linalg.conv_1d_nwc_wcf {{{steps}}} ins(%image, %filter : {TYPE}, {TYPE}) outs(%init : {TYPE}) -> {TYPE}
      return %r : {TYPE}
    }}"""


@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 1), (1, 2)])
@pytest.mark.parametrize("name", STEPS)
def test_tiles_stay_inside_the_image(name, stride, dilation):
    before, (step, fields) = payload_ir.parse(convolution(stride, dilation)), STEPS[name]
    session = Session(before.clone())
    target = session.apply("structured.match", session.root, ops=["linalg.conv_1d_nwc_wcf"])
    session.apply(f"structured.{step}", target, **fields)
    for outputs, taps in product([0, 1, 3], repeat=2):
        length = max(0, (outputs - 1) * stride + (taps - 1) * dilation + 1) if outputs else 0
        arguments = [np.ones(shape, np.float32) for shape in [(3, length, 2), (taps, 2, 2), (3, outputs, 2)]]
        old, new = (execute(module, "f", *arguments) for module in (before, session.module))
        assert not new.faults, (outputs, taps)
        np.testing.assert_array_equal(new.results[0], old.results[0])
