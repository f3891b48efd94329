"""A reduction keeps `nsw` on its running sum only while its terms keep their order."""

import pytest

import payload_ir
from interpreter import Session, apply

SUM = """
func.func @f(%x: tensor<4x4xi8>, %init: {init}) -> {init} {{
  %r = linalg.generic {{
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ({kept})>],
      iterator_types = ["{first}", "reduction"]}} ins(%x : tensor<4x4xi8>) outs(%init : {init}) {{
  ^bb0(%a: i8, %old: i8):
    %term = arith.muli %a, %a overflow<nuw> : i8
    %new = arith.addi %old, %term overflow<nsw> : i8
    linalg.yield %new : i8
  }} -> {init}
  return %r : {init}
}}"""
TOTAL = SUM.format(init="tensor<i8>", kept="", first="reduction")
ROWS = SUM.format(init="tensor<4xi8>", kept="i", first="parallel")
SCRIPT = """
transform.sequence failures(propagate) {{
^bb0(%root: !transform.any_op):
  %op = transform.structured.match ops{{["linalg.generic"]}} in %root : (!transform.any_op) -> !transform.any_op
  %new:{count} = transform.structured.{step} : {type}
}}"""
STEPS = [
    (TOTAL, "tile_using_for %op tile_sizes [2, 0]", 2, True),
    (TOTAL, "tile_using_for %op tile_sizes [0, 2]", 2, False),
    (TOTAL, "fuse %op tile_sizes [2, 2]", 3, False),
    (TOTAL, "interchange %op iterator_interchange = [1, 0]", 1, False),
    (TOTAL, "pack %op packed_sizes = [2, 0]", 1, False),
    (TOTAL, "split %op after 2 {dimension = 1}", 1, False),
    (ROWS, "tile_using_for %op tile_sizes [2, 2]", 3, True),
    (ROWS, "interchange %op iterator_interchange = [1, 0]", 1, True),
    (ROWS, "split_reduction %op {split_factor = 2}", 4, False),
    (ROWS, "tile_reduction_using_for %op by tile_sizes = [0, 2]", 4, False),
    (ROWS, "tile_reduction_using_forall %op by num_threads = [0, 2] tile_sizes = []", 4, False),
]


@pytest.mark.parametrize(("text", "step", "count", "is_kept"), STEPS, ids=[step for _, step, _, _ in STEPS])
def test_flags(text, step, count, is_kept):
    handle = "!transform.any_op"
    type = handle if step.startswith("split ") else f"({handle}) -> ({', '.join([handle] * count)})"
    module = payload_ir.parse(text + SCRIPT.format(step=step, count=count, type=type))
    apply(module)
    assert ("nsw" in str(module), "nuw" in str(module)) == (is_kept, True)


@pytest.mark.parametrize(("given", "left"), [("nnan,ninf,contract", "contract"), ("reassoc,ninf", "reassoc,ninf")])
def test_a_float_sum_is_finite_only_in_its_own_order(given, left):
    module = payload_ir.parse(f"""
    func.func @sum(%a: tensor<8xf32>, %s: tensor<f32>) -> tensor<f32> {{
      %r = linalg.reduce ins(%a : tensor<8xf32>) outs(%s : tensor<f32>) dimensions = [0] (%x: f32, %old: f32) {{
        %new = arith.addf %x, %old fastmath<{given}> : f32
        linalg.yield %new : f32
      }}
      return %r : tensor<f32>
    }}""")
    session = Session(module)
    session.structured.tile_reduction_using_for(
        session.structured.match(session.root, ops=["linalg.reduce"]), tile_sizes=[4]
    )
    assert {str(op.fastmath) for op in module.walk() if op.name == "arith.addf"} == {f"#arith.fastmath<{left}>"}
