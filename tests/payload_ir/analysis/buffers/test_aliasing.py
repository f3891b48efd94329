import pytest

import payload_ir
from payload_ir.analysis.buffers import AliasAnalysis
from payload_ir.analysis.control_flow.liveness import Liveness
from payload_ir.analysis.control_flow.op_order import OpOrder
from payload_ir.dialects import func, scf

SOURCE = """
!b = memref<2xi8>
memref.global "private" @g : !b
memref.global "private" @h : !b
func.func @f(%x: !b, %y: !b, %c: i1, %n: index) {
  %a = memref.alloc() {id = "a"} : !b
  %b = memref.alloc() {id = "b"} : !b
  %g = memref.get_global @g : !b {id = "g"}
  %h = memref.get_global @h : !b {id = "h"}
  %view = memref.cast %a {id = "view"} : !b to memref<?xi8>
  %either = arith.select %c, %a, %x {id = "either"} : !b
  %any = "user.op"() {id = "any"} : () -> !b
  %r:3 = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b, %same = %a) -> (!b, !b, !b) {
    scf.yield %q, %p, %same : !b, !b, !b
  }
  return
}
"""


@pytest.fixture(scope="module")
def function():
    return payload_ir.parse(SOURCE, allow_unregistered=True).walk(func.Func)[0]


@pytest.fixture(scope="module")
def values(function):
    named = {op.attributes["id"].value: op.results[0] for op in function.walk() if "id" in op.attributes}
    named |= zip(["p", "q", "same"], function.walk(scf.For)[0].results, strict=True)
    return named | dict(zip("xycn", function.body.entry.arguments, strict=True))


@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        *[("a", "view", "must"), ("a", "same", "must"), ("x", "y", "may"), ("x", "g", "may"), ("either", "y", "may")],
        *[("either", "view", "may"), ("any", "a", "may"), ("p", "b", "may"), ("a", "b", "no"), ("a", "x", "no")],
        *[("g", "h", "no"), ("either", "b", "no"), ("p", "x", "no")],
    ],
)
def test_aliasing(function, values, left, right, answer):
    aliasing = AliasAnalysis(function)
    for pair in (values[left], values[right]), (values[right], values[left]):
        assert (aliasing.must_alias(*pair), aliasing.may_alias(*pair)) == (answer == "must", answer != "no")


def test_swapped_buffers_stay_apart(function, values):
    aliasing = AliasAnalysis(function)
    assert not aliasing.may_share_heap(values["p"], values["q"])
    assert aliasing.may_share_heap(values["p"], values["same"])


def test_many_origins_stay_conservative():
    steps = "".join(
        f"%n{i} = memref.alloc() : memref<i8>\n%s{i + 1} = arith.select %c, %s{i}, %n{i} : memref<i8>\n"
        for i in range(40)
    )
    text = f"func.func @f(%s0: memref<i8>, %c: i1) {{\n%apart = memref.alloc() : memref<i8>\n{steps}return\n}}"
    module = payload_ir.parse(text)
    apart, *others, last = (op.results[0] for op in module.walk() if op.results)
    aliasing = AliasAnalysis(module)
    assert all(aliasing.may_alias(last, other) for other in others)
    assert not aliasing.may_alias(last, apart)


def test_liveness_and_time_go_round_a_loop():
    module = payload_ir.parse("""
    func.func @f(%c: i1, %x: i8) -> i8 {
      cf.br ^head
    ^head:
      %y = arith.addi %x, %x : i8
      cf.cond_br %c, ^body, ^end
    ^body:
      cf.br ^head
    ^end:
      return %y : i8
    }""")
    entry, head, body, end = module.walk(func.Func)[0].body.blocks
    liveness, order = Liveness(), OpOrder(module.walk(func.Func)[0])
    assert set(liveness.live_in(body)) == set(entry.arguments)
    assert list(liveness.live_in(end)) == list(head.first.results)
    assert liveness.last_uses(head)[head.first] == []
    assert [order.is_in_loop(block.last) for block in (entry, head, body, end)] == [False, True, True, False]
