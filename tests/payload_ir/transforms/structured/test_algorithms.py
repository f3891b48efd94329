"""Other ways to compute a convolution or a softmax give what the first way gives."""

from math import prod
from random import Random

import numpy as np
import pytest

import payload_ir
from interpreter import Session
from payload_ir.dialects import linalg
from payload_ir.execution import assert_same_behaviour, execute
from payload_ir.schema import DestinationStyle
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_numbers


def tensor(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Program:
    """`@f` applies `op` to constants, and `@main` prints what it gives. The last operand has the result's type."""

    def __init__(self, op, shapes, elements):
        numbers, types = np.random.default_rng(0), list(map(tensor, shapes, elements))
        lines = []
        for at, (shape, element) in enumerate(zip(shapes, elements, strict=True)):
            array = numbers.integers(-4, 5, shape) * (0.75 if element[0] == "f" else 1)
            lines += [f"%{at} = arith.constant dense<{array.tolist()}> : {types[at]}"]
        *inputs, init = (f"%{at}" for at in range(len(shapes)))
        result, flat = types[-1], tensor([prod(shapes[-1])], elements[-1])
        lanes = flat.replace("tensor", "vector")
        text = f"""
        func.func @f() -> {result} {{
          {" ".join(lines)}
          %r = {op} ins({", ".join(inputs)} : {", ".join(types[:-1])}) outs({init} : {result}) -> {result}
          return %r : {result}
        }}
        func.func @main() {{
          %r = call @f() : () -> {result}
          %flat = tensor.collapse_shape %r [{list(range(len(shapes[-1])))}] : {result} into {flat}
          %c0 = arith.constant 0 : index
          %pad = ub.poison : {elements[-1]}
          %lanes = vector.transfer_read %flat[%c0], %pad : {flat}, {lanes}
          vector.print %lanes : {lanes}
          return
        }}"""
        self.session = Session(payload_ir.parse(text))
        self.expected = self.result()

    def apply(self, transform, to, **fields):
        targets = self.session.apply("structured.match", self.session.root, ops=[to])
        return self.session.apply(f"structured.{transform}", targets, **fields)

    def result(self):
        run = execute(payload_ir.parse(str(self.session.module)), "f")
        assert not run.faults and not np.ma.is_masked(run.results[0])
        return np.asarray(run.results[0])

    def assert_same(self):
        np.testing.assert_allclose(self.result(), self.expected, atol=1e-9)

    def assert_runner_agrees(self):
        printed = printed_numbers(str(self.session.module))
        np.testing.assert_allclose(printed, self.expected.ravel(), rtol=1e-5, atol=1e-9)


def convolution(random, name, taps, strides=(1, 1), dilations=(1, 1), elements=("f64",) * 3):
    """The image is sometimes longer than its windows reach."""
    size = {letter: random.randint(1, 2) for letter in "ncf"}
    outputs = [random.randint(1, 6) for _ in taps]
    windows = zip(outputs, strides, taps, dilations, strict=True)
    lengths = [(n - 1) * s + (k - 1) * d + 1 + random.choice([0, 0, 3]) for n, s, k, d in windows]
    *_, image, filter = name.split("_")
    layouts = [(image, lengths), (filter, taps), (image if "depthwise" in name else image.replace("c", "f"), outputs)]
    shapes = [[(size | {"h": h, "w": w})[letter] for letter in layout] for layout, (h, w) in layouts]
    steps = f"strides = dense<{list(strides)}> : tensor<2xi64>, dilations = dense<{list(dilations)}> : tensor<2xi64>"
    return Program(f"linalg.{name} {{{steps}}}", shapes, elements)


def after_img2col(seed):
    random = Random(seed)
    name = ["conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "depthwise_conv_2d_nhwc_hwc"][seed % 4]
    taps, strides, dilations = ([random.choice([1, 1, 2, 3]) for _ in "hw"] for _ in range(3))
    elements = random.choice([("f64", "f64", "f64"), ("i8", "i16", "i32"), ("i8", "f32", "f64")])
    program = convolution(random, name, taps, strides, dilations, elements)
    program.apply("convert_conv2d_to_img2col", f"linalg.{name}")
    return program


@pytest.mark.parametrize("seed", range(24))
def test_img2col(seed):
    after_img2col(seed).assert_same()


def after_winograd(random, fmr, sides):
    taps = [int(fmr[-1]) if is_transformed else 1 for is_transformed in sides]
    program = convolution(random, "conv_2d_nhwc_fhwc", taps)
    program.apply("winograd_conv2d", "linalg.conv_2d_nhwc_fhwc", fmr=fmr)
    return program


def for_each_transform(program, transform, fields=lambda name: {}):
    for name in ("filter", "input", "output"):
        program.apply(transform, f"linalg.winograd_{name}_transform", **fields(name))


@pytest.mark.parametrize("fmr", ["F_2_3", "F_4_3", "F_2_5"])
@pytest.mark.parametrize("sides", [(1, 1), (1, 0), (0, 1)])
def test_winograd_is_the_convolution_at_each_stage(fmr, sides):
    random = Random(f"{fmr}{sides}")
    program = after_winograd(random, fmr, sides)
    program.assert_same()
    counts = [random.randint(1, 2) if is_transformed else 1 for is_transformed in sides]
    sizes = {"filter": [1, 0, 0, 1], "input": [0, 0, *counts, 1, 0], "output": [0, 0, 2, 2, 0, 1]}
    for_each_transform(program, "tile_using_for", lambda name: {"static_sizes": sizes[name]})
    program.assert_same()
    for_each_transform(program, "decompose_winograd_op")
    assert not program.session.module.walk(linalg.Winograd)
    program.assert_same()


@pytest.mark.parametrize("name", ["filter", "input", "output"])
def test_a_winograd_transform_is_fused_into_the_tiles_of_its_user(name):
    source, result, sizes = {
        "filter": ([3, 3, 3, 2], [4, 4, 2, 3], [0, 0, 1, 2]),
        "input": ([2, 6, 4, 3], [4, 4, 2, 1, 2, 3], [0, 0, 1, 0, 0, 2]),
        "output": ([4, 4, 2, 1, 2, 3], [2, 4, 2, 3], [1, 0, 0, 2]),
    }[name]
    before, after = tensor(source, "f32"), tensor(result, "f32")
    text = f"""func.func @f(%a: {before}, %b: {after}) -> {after} {{
      %0 = linalg.winograd_{name}_transform fmr(F_2_3) ins(%a : {before}) outs(%b : {after}) -> {after}
      %1 = linalg.abs ins(%0 : {after}) outs(%b : {after}) -> {after}
      return %1 : {after}
    }}"""
    session = Session(payload_ir.parse(text))
    producer, user = (
        session.apply("structured.match", session.root, ops=[op.name]) for op in session.module.walk(DestinationStyle)
    )
    _, loop = session.apply("structured.tile_using_forall", user, static_tile_sizes=sizes)
    fused, _ = session.apply("structured.fuse_into_containing_op", producer, loop)
    assert [op.parent.name for op in fused.ops] == ["scf.forall"]
    assert_same_behaviour(payload_ir.parse(text), session.module)


def after_softmax(shape, dimension):
    program = Program(f"linalg.softmax dimension({dimension})", [shape] * 2, ["f64"] * 2)
    program.apply("decompose_interface", "linalg.softmax")
    assert len(program.session.module.walk(linalg.Generic)) == 4
    return program


@pytest.mark.parametrize(("shape", "dimension"), [([5], 0), ([2, 3, 4], 1), ([3, 1], 1)])
def test_softmax(shape, dimension):
    after_softmax(shape, dimension).assert_same()


@needs_mlir_runner
def test_mlir_runner_agrees():
    winograd = after_winograd(Random(1), "F_4_3", (1, 1))
    for_each_transform(winograd, "decompose_winograd_op")
    for program in (after_img2col(2), after_img2col(3), winograd, after_softmax([2, 3], 0)):
        program.assert_runner_agrees()
