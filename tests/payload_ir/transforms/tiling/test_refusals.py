"""Each refusal gives its reason, and leaves the payload as it was even when the failure is suppressed."""

import pytest

import payload_ir
from interpreter import TransformError, apply
from payload_ir.execution import assert_same_behaviour

ANY = "!transform.any_op"


def function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def generic(operands, maps, kinds, update="arith.addi %x, %old"):
    """`operands` is the text from `ins` on. The one input is `%x` in the body."""
    loops = ", ".join("ijk"[: len(kinds)])
    maps = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in kinds)
    result = f"-> {operands.rpartition(': ')[2].rstrip(')')}" if "tensor" in operands else ""
    return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {operands} attrs = {{target}} {{
        ^bb0(%x: i32, %old: i32):
          %new = {update} : i32
          linalg.yield %new : i32
        }} {result}"""


def on_tensors(source, init, *details):
    a, b = f"tensor<{source}xi32>", f"tensor<{init}xi32>"
    return function(f"%a: {a}, %b: {b}", generic(f"ins(%a : {a}) outs(%b : {b})", *details))


def filled_loop(upper, offset):
    return function(
        "%a: tensor<12xi32>, %x: i32",
        f"""%init = linalg.fill {{target}} ins(%x : i32) outs(%a : tensor<12xi32>) -> tensor<12xi32>
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %upper = arith.constant {upper} : index
        scf.for %i = %c0 to %upper step %c1 iter_args(%sum = %init) -> tensor<12xi32> {{
          %at = affine.apply affine_map<(i) -> ({offset})>(%i)
          %part = tensor.extract_slice %sum[%at] [4] [1] : tensor<12xi32> to tensor<4xi32>
          %twice = arith.addi %part, %part : tensor<4xi32>
          %next = tensor.insert_slice %twice into %sum[%at] [4] [1] : tensor<4xi32> into tensor<12xi32>
          scf.yield %next : tensor<12xi32>
        }}""",
    )


def loop_after(producer):
    return function(
        "%m: memref<index>, %n: index",
        f"""%v = {producer}
        scf.for %i = %n to %n step %n {{
          %w = arith.addi %v, %i : index
          memref.store %w, %m[] : memref<index>
        }}""",
    )


def step(text, results, operands=1):
    return f"transform.structured.{text} : ({', '.join([ANY] * operands)}) -> ({', '.join([ANY] * results)})"


def tile(sizes, more=""):
    return step(f"tile_using_for %op tile_sizes {sizes} {more}", 1 + sum(map(bool, sizes)))


def forall(options):
    return step(f"tile_using_forall %op {options}", 2)


def partial(kind, options):
    return step(f"tile_reduction_using_{kind} %op {options}", 4)


COPY = on_tensors("6x6", "6x6", ["i, j", "i, j"], "pp")
SUM = on_tensors("2x4x6", "2", ["i, j, k", "i"], "prr")
ALTERNATING = on_tensors("2x4x6", "2", ["i, j, k", "i"], "prr", "arith.subi %x, %old")
IN_PLACE = function(
    "%a: memref<4x4xi32>", generic("ins(%a : memref<4x4xi32>) outs(%a : memref<4x4xi32>)", ["j, i", "i, j"], "pp")
)
SOFTMAX = function(
    "%a: tensor<4x4xf32>",
    "linalg.softmax {target} dimension(1) ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>",
)
COMPUTED_PAD = function(
    "%a: tensor<4xindex>",
    "tensor.pad %a low[1] high[1] { ^bb0(%i: index): tensor.yield %i : index } {target}"
    " : tensor<4xindex> to tensor<6xindex>",
)
FUSE = step("fuse_into_containing_op %op into %loop", 2, operands=2)

CASES = {
    "mod": (on_tensors(3, 9, ["i mod 3", "i"], "p"), tile([2]), "does not repeat from tile to tile"),
    "floordiv": (on_tensors(3, 9, ["i floordiv 3", "i"], "p"), forall("num_threads [2]"), "does not repeat"),
    "backwards": (on_tensors(9, 9, ["8 - i", "i"], "p"), step("fuse %op tile_sizes [3]", 2), "runs backwards"),
    "no elements": (on_tensors("0x4", "0x4", ["i, j", "i, j"], "pp"), tile([0, 2]), "has no elements"),
    "negative size": (COPY, tile([-2]), "-2 is negative"),
    "interchange": (COPY, tile([2, 2], "interchange = [1, 1]"), "not a permutation"),
    "too many sizes": (COPY, forall("tile_sizes [2, 2, 2]"), "too many tiles"),
    "mapping": (COPY, forall("tile_sizes [2, 2] (mapping = [#gpu.block<x>])"), "the mapping has 1 entries"),
    "parallel reduction": (SUM, forall("tile_sizes [1, 2]"), "not thread safe at axis #1"),
    "spare thread": (on_tensors("2x1", 2, ["i, j", "i"], "pr"), forall("num_threads [0, 2]"), "not thread safe"),
    "disguised reduction": (on_tensors("2x4", 2, ["i, j", "i"], "pp"), forall("tile_sizes [0, 2]"), "not thread safe"),
    "reordered reduction": (ALTERNATING, tile([0, 0, 2]), "depends on the order"),
    "reordered by a split": (ALTERNATING, f"transform.structured.split %op after 2 {{dimension = 2}} : {ANY}", "order"),
    "in place": (IN_PLACE, tile([2, 2]), "depends on the order"),
    "softmax": (SOFTMAX, tile([0, 2]), "all of dimension 1"),
    "computed padding": (COMPUTED_PAD, tile([2]), "not one value"),
    "not associative": (ALTERNATING, partial("for", "by tile_sizes = [0, 2]"), "not known to be associative"),
    "no reduction": (SUM, partial("for", "reduction_dims = [0] by tile_sizes = [0, 1]"), "no reduction loop d0"),
    "shared partial": (SUM, partial("forall", "reduction_dims = [1] by tile_sizes = [0, 2, 2]"), "not thread safe"),
    "size without threads": (SUM, partial("forall", "by num_threads = [0, 2] tile_sizes = [0, 1, 2]"), "loop d2"),
    "negative turns": (SUM, partial("forall", "by num_threads = [0, 2] tile_sizes = [0, -1]"), "-1 is negative"),
    "revisited init": (filled_loop(3, 0), FUSE, "may read what another has written"),
    "overlapping tiles": (filled_loop(5, "i * 2"), FUSE, "may read what another has written"),
    "overwritten memory": (loop_after("memref.load %m[] {target} : memref<index>"), FUSE, "may change"),
    "side effects": (loop_after('"some.op"() {target} : () -> index'), FUSE, "side effects"),
}


def script(line, failures):
    return f"""transform.sequence failures({failures}) {{
      ^bb0(%root: {ANY}):
        %op = {step("match attributes {target} in %root", 1)}
        %loop = {step('match ops{["scf.for"]} in %root', 1)}
        {line}
    }}"""


@pytest.mark.parametrize("name", CASES)
def test_refusal(name):
    payload, line, reason = CASES[name]
    module = payload_ir.parse(payload, allow_unregistered=True)
    before = str(module)
    with pytest.raises(TransformError, match=reason):
        apply(module, script(line, "propagate"))
    apply(module, script(line, "suppress"))
    assert str(module) == before


def test_tiles_that_partition_an_init_take_its_fill():
    module = payload_ir.parse(filled_loop(3, "i * 4"))
    apply(module, script(FUSE, "propagate"))
    assert "iter_args(%arg3 = %arg0)" in str(module)


def prefix_loop(producer):
    """Adds to as much of the init as `%a` is long, which may be less than all of it."""
    return f"""func.func @f(%a: tensor<?xi32>, %x: i32) -> tensor<?xi32> {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %a, %c0 : tensor<?xi32>
      %longer = arith.addi %n, %n : index
      %old = tensor.splat %x[%longer] : tensor<?xi32>
      %init = {producer} outs(%old : tensor<?xi32>) -> tensor<?xi32>
      %all = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %init) -> tensor<?xi32> {{
        %term = tensor.extract_slice %a[%i] [1] [1] : tensor<?xi32> to tensor<1xi32>
        %part = tensor.extract_slice %sum[%i] [1] [1] : tensor<?xi32> to tensor<1xi32>
        %more = arith.addi %part, %term : tensor<1xi32>
        %next = tensor.insert_slice %more into %sum[%i] [1] [1] : tensor<1xi32> into tensor<?xi32>
        scf.yield %next : tensor<?xi32>
      }}
      return %all : tensor<?xi32>
    }}"""


def test_an_init_that_the_tiles_may_not_cover_stays():
    before = payload_ir.parse(prefix_loop("linalg.add {target} ins(%old, %old : tensor<?xi32>, tensor<?xi32>)"))
    apply(after := before.clone(), script(FUSE, "propagate"))
    assert str(after).count("linalg.add") == 2
    assert_same_behaviour(before, after)


@pytest.mark.parametrize("offset", ["i * 4", "i * 8"])
def test_an_init_with_gaps_between_its_tiles_stays(offset):
    module = payload_ir.parse(filled_loop(2, offset))
    apply(module, script(FUSE, "propagate"))
    assert str(module).count("linalg.fill") == 2
    assert "iter_args(%arg3 = %0)" in str(module)
