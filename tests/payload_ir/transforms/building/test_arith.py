import pytest

import payload_ir
from payload_ir.ir.types import bf16, f32, i8, i64, index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.arith import convert


@pytest.mark.parametrize(
    ("source", "element", "unsigned", "steps", "result"),
    [
        ("f32", f32, False, [], "f32"),
        ("i32", i8, False, ["trunci"], "i8"),
        ("vector<2xi8>", i64, True, ["extui"], "vector<2xi64>"),
        ("index", f32, False, ["index_cast", "sitofp"], "f32"),
        ("f64", index, True, ["fptoui", "index_castui"], "index"),
        ("tensor<?xf16>", bf16, False, ["extf", "truncf"], "tensor<?xbf16>"),
    ],
)
def test_convert(source, element, unsigned, steps, result):
    body = payload_ir.parse(f"func.func @f(%a: {source}) {{ return }}").walk()[1].regions[0].entry
    value = convert(Rewriter().at_start(body), body.arguments[0], element, unsigned=unsigned)
    assert [op.name.removeprefix("arith.") for op in body.ops[:-1]] == steps
    assert str(value.type) == result
