"""Payloads whose iterations depend on each other in ways that their iterator types do not show."""

import pytest

import payload_ir
from interpreter import Session, TransformError
from payload_ir.execution import assert_same_behaviour
from payload_ir.ir.attributes import UNIT, DictionaryAttr

LATE = "memref<5xi32, strided<[1], offset: 1>>"
EARLY = "memref<5xi32, strided<[1]>>"
SHIFT = f"""
func.func @f(%a: memref<6xi32>, %b: memref<6xi32>) {{
  %early = memref.subview %a[0] [5] [1] : memref<6xi32> to {EARLY}
  %late = memref.subview %b[1] [5] [1] : memref<6xi32> to {LATE}
  linalg.add {{target}} ins(%early, %late : {EARLY}, {LATE}) outs(%late : {LATE})
  return
}}"""
SHIFT_IN_ONE_BUFFER = SHIFT.replace("%b[1]", "%a[1]")
SHIFT_BY_THE_CALLER = f"""{SHIFT}
func.func @main(%a: memref<6xi32>) {{
  call @f(%a, %a) : (memref<6xi32>, memref<6xi32>) -> ()
  return
}}"""
SHIFT_THROUGH_A_GLOBAL = f"""memref.global "private" @g : memref<6xi32> = dense<1>
{SHIFT.replace("%a: memref<6xi32>, ", "").replace("%early =", "%a = memref.get_global @g : memref<6xi32> %early =")}
func.func @main() {{
  %g = memref.get_global @g : memref<6xi32>
  call @f(%g) : (memref<6xi32>) -> ()
  return
}}"""


def generic(maps, operands, body, kinds='"parallel", "parallel"', mark="target"):
    spelled = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    head = f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}"
    return f"{head} {operands} attrs = {{{mark}}} {{ {body} }}"


ADD = "^bb0(%x: i32, %old: i32): %sum = arith.addi %x, %old : i32 linalg.yield %sum : i32"
TRANSPOSE_THROUGH_A_CAST = f"""
func.func @f(%a: memref<4x4xi32>) {{
  %same = memref.cast %a : memref<4x4xi32> to memref<?x?xi32>
  {generic(["j, i", "i, j"], "ins(%same : memref<?x?xi32>) outs(%a : memref<4x4xi32>)", ADD)}
  return
}}"""
LOAD = """^bb0(%old: i32): %i = linalg.index 0 : index %j = linalg.index 1 : index
  %x = memref.load %a[%j, %i] : memref<4x4xi32> linalg.yield %x : i32"""
TRANSPOSE_IN_THE_BODY = f"""
func.func @f(%a: memref<4x4xi32>) {{
  {generic(["i, j"], "outs(%a : memref<4x4xi32>)", LOAD)}
  return
}}"""
GLOBAL = "%a = memref.get_global @g : memref<4x4xi32>"
TRANSPOSE_OF_A_GLOBAL = f"""memref.global "private" @g : memref<4x4xi32> = dense<{[[1, 2, 3, 4]] * 4}>
func.func @f() {{
  {GLOBAL.replace("%a", "%b")}
  {generic(["i, j"], "outs(%b : memref<4x4xi32>)", LOAD.replace("%x =", f"{GLOBAL} %x ="))}
  return
}}"""
KEEP = "^bb0(%x: i32, %old: i32): linalg.yield %x : i32"
LAST_ON_EACH_DIAGONAL = f"""
func.func @f(%a: memref<3x3xi32>, %b: memref<5xi32>) {{
  {generic(["i, j", "i + j"], "ins(%a : memref<3x3xi32>) outs(%b : memref<5xi32>)", KEEP)}
  return
}}"""
ROWS = "tensor<2x6xi32>"
SCAN = "^bb0(%x: i32, %total: i32, %old: i32): %sum = arith.addi %x, %total : i32 linalg.yield %sum, %sum : i32, i32"
SCAN_OPERANDS = f"ins(%a : {ROWS}) outs(%b, %a : tensor<2xi32>, {ROWS})"
USER_OF_A_SCAN = f"""
func.func @f(%a: {ROWS}, %b: tensor<2xi32>) -> {ROWS} {{
  %scan:2 = {generic(["i, j", "i", "i, j"], SCAN_OPERANDS, SCAN, '"parallel", "reduction"', "")}
    -> (tensor<2xi32>, {ROWS})
  %twice = linalg.add {{target}} ins(%scan#1, %a : {ROWS}, {ROWS}) outs(%a : {ROWS}) -> {ROWS}
  return %twice : {ROWS}
}}"""


def transformed(text, name, **fields):
    session = Session(payload_ir.parse(text))
    marked = session.apply("structured.match", session.root, op_attrs=DictionaryAttr.of({"target": UNIT}))
    session.apply(f"structured.{name}", marked, **fields)
    return session.module


@pytest.mark.parametrize(
    "text", [SHIFT_IN_ONE_BUFFER, SHIFT_BY_THE_CALLER, SHIFT_THROUGH_A_GLOBAL], ids=["views", "caller", "global"]
)
@pytest.mark.parametrize(
    ("name", "fields", "reason"),
    [
        ("vectorize", {}, "operand #0 may overlap operand #2"),
        ("promote", {}, "operand #0 may overlap operand #2"),
        ("tile_using_forall", {"static_tile_sizes": [2]}, "not thread safe"),
    ],
)
def test_overlapping_operands_are_refused(text, name, fields, reason):
    with pytest.raises(TransformError, match=reason):
        transformed(text, name, **fields)
    assert_same_behaviour(payload_ir.parse(SHIFT), transformed(SHIFT, name, **fields))


@pytest.mark.parametrize(
    "text",
    [TRANSPOSE_THROUGH_A_CAST, TRANSPOSE_IN_THE_BODY, TRANSPOSE_OF_A_GLOBAL, LAST_ON_EACH_DIAGONAL],
    ids=["cast", "body", "global", "diagonal"],
)
def test_dependent_loops_keep_their_order(text):
    with pytest.raises(TransformError, match="depends on the order"):
        transformed(text, "interchange", iterator_interchange=[1, 0])
    with pytest.raises(TransformError, match="depends on the order"):
        transformed(text, "fuse", static_tile_sizes=[0, 2], results=2)
    assert_same_behaviour(payload_ir.parse(text), transformed(text, "fuse", static_tile_sizes=[2, 0], results=2))


def test_a_reduction_that_is_called_parallel_is_not_packed_out_of_order():
    body = ADD.replace("addi", "subi")
    text = f"""func.func @f(%a: {ROWS}, %b: tensor<i32>) -> tensor<i32> {{
      %r = {generic(["i, j", ""], f"ins(%a : {ROWS}) outs(%b : tensor<i32>)", body)} -> tensor<i32>
      return %r : tensor<i32>
    }}"""
    with pytest.raises(TransformError, match="would reorder a reduction"):
        transformed(text, "pack", static_packed_sizes=[2, 0])
    assert_same_behaviour(payload_ir.parse(text), transformed(text, "pack", static_packed_sizes=[0, 2]))


def test_a_scan_is_not_restarted_in_each_tile():
    fused = transformed(USER_OF_A_SCAN, "fuse", static_tile_sizes=[1, 2], results=3)
    assert_same_behaviour(payload_ir.parse(USER_OF_A_SCAN), fused)
