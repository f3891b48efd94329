import re
import subprocess
from pathlib import Path

import pytest

import payload_ir
from payload_ir.catalog import REGISTRY
from payload_ir.dialects import linalg
from payload_ir.ir.types import DYNAMIC, TensorType, f32
from payload_ir.schema import READ, WRITE
from payload_ir.syntax.printer import print_op
from tests.support.markers import needs_mlir_opt

EVERY_OP = Path(__file__).with_name("linalg.mlir")


def function(arguments, body):
    module = payload_ir.parse(f"func.func @f({arguments}) {{\n{body}\nreturn\n}}")
    payload_ir.verify(module)
    return module


def test_the_round_trip_file_holds_every_op():
    used = {op.name for op in payload_ir.parse(EVERY_OP.read_text()).walk()}
    assert {name for name in REGISTRY.names("op") if name.startswith("linalg.")} <= used


@needs_mlir_opt
@pytest.mark.parametrize("generic", [False, True])
def test_implied_maps_and_bodies_print_as_in_mlir(generic):
    command = ["mlir-opt-22", EVERY_OP, *["--mlir-print-op-generic"] * generic]
    expected = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert print_op(payload_ir.parse(EVERY_OP.read_text()), generic=generic).strip() == expected.strip()


def test_strides_and_dilations_shape_the_window():
    (conv,) = function(
        "%i: tensor<1x?x2xf32>, %w: tensor<3x2x5xf32>, %o: tensor<1x?x5xf32>",
        "%0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : vector<1xi64>, dilations = dense<3> : vector<1xi64>}"
        " ins(%i, %w : tensor<1x?x2xf32>, tensor<3x2x5xf32>) outs(%o : tensor<1x?x5xf32>) -> tensor<1x?x5xf32>",
    ).walk(linalg.Structured)
    assert conv.indexing_maps[0].print_bare() == "(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3 * 3, d4)"
    assert conv.static_loop_ranges == (1, DYNAMIC, 5, 3, 2)
    assert conv.reduction_dims == [3, 4]


def test_an_init_is_read_only_if_the_body_uses_it():
    copy, dot = function(
        "%a: memref<3xf32>, %b: memref<3xf32>, %c: memref<f32>",
        "linalg.copy ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)\n"
        "linalg.dot ins(%a, %b : memref<3xf32>, memref<3xf32>) outs(%c : memref<f32>)",
    ).walk(linalg.Structured)
    assert [effect.access for effect in copy.effects()] == [READ, WRITE]
    assert [effect.access for effect in dot.effects()] == [READ, READ, READ, WRITE]


def test_packing_rounds_tile_counts_up():
    unpacked = TensorType((7, DYNAMIC, 12), f32)
    assert str(linalg.packed_type(unpacked, [5, 2], [2, 0], [2, 0, 1])) == "tensor<3x4x?x5x2xf32>"


TYPES = {
    "s": "f32",
    "v": "tensor<3xf32>",
    "w": "tensor<5xf32>",
    "i": "tensor<3xi32>",
    "p": "tensor<3xi1>",
    "m": "tensor<3x5xf32>",
    "t": "tensor<2x2xf32>",
    "b": "memref<3xf32>",
}


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("linalg.fill ins(v) outs(v) -> V", "expected op with scalar input"),
        ("linalg.fill ins(s) outs(i) -> I", "to match output element type"),
        ("linalg.fill ins(s) outs(v)", "number of tensor results (0)"),
        ("linalg.copy ins(b) outs(v) -> V", "pure tensor or buffer semantics"),
        ("linalg.copy ins(w) outs(v) -> V", "dimension #0 to be 5, but found 3"),
        ("linalg.add ins(v) outs(v) -> V", "expected 2 inputs and 1 output"),
        ("linalg.add ins(v i) outs(v) -> V", "Cannot build binary Linalg operation"),
        ("linalg.sub ins(p p) outs(p) -> P", "sub with bools"),
        ("linalg.exp ins(i) outs(i) -> I", "unsupported non numeric type"),
        ("linalg.matmul ins(m v) outs(m) -> M", "operand #1 rank (1)"),
        ("linalg.conv_1d ins(w v) outs(w) -> W", "greater than or equal to 7, but found 5"),
        ("linalg.transpose ins(m) outs(m) permutation = [1, 1]", "permutation is not valid"),
        ("linalg.broadcast ins(v) outs(m) dimensions = [0]", "input dim 0 should match init dim 1"),
        ("linalg.reduce {arith.addf} ins(m) outs(v) dimensions = [2]", "in the range [0, 1]"),
        ("linalg.map {math.exp} ins(w) outs(v)", "to match shape of output"),
        ("linalg.softmax dimension(1) ins(v) outs(v) -> V", "incorrect dimension"),
        ("linalg.pack %v inner_dims_pos = [0] inner_tiles = [2] into %t : V -> T", "Only full tiles"),
        ("linalg.unpack %t inner_dims_pos = [0] inner_tiles = [2] into %w : T -> W", "for the packed domain"),
        ("linalg.index 0 : index", "expected parent op with LinalgOp interface"),
    ],
)
def test_invalid_ops_are_rejected_on_their_line(op, message):
    def group(found):
        names = found[2].split()
        return f"{found[1]}({', '.join('%' + n for n in names)} : {', '.join(TYPES[n] for n in names)})"

    text = re.sub(r"\b[A-Z]\b", lambda found: TYPES[found[0].lower()], re.sub(r"(ins|outs)\((.*?)\)", group, op))
    with pytest.raises(payload_ir.DiagnosticError, match=rf":2:\d+: error: .*{re.escape(message)}"):
        function(", ".join(f"%{name}: {type}" for name, type in TYPES.items()), text)
