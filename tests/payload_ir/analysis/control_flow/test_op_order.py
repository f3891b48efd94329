"""The order of ops follows from their interfaces, so a plugin's ops are ordered as built-in ones are."""

from collections.abc import Sequence
from itertools import product

import pytest

import payload_ir
from payload_ir import Region, Value
from payload_ir.analysis.control_flow.op_order import OpOrder, repeats_regions
from payload_ir.dialects import arith, func, scf
from payload_ir.schema import Flow, Loop, RegionBranch, ReturnLike, region, variadic_operand


class End(ReturnLike, name="my.end"):
    values: Sequence[Value] = variadic_operand()


class Repeat(Loop, name="my.repeat"):
    body: Region = region()


class Either(RegionBranch, name="my.either"):
    first: Region = region()
    second: Region = region()


class Alternate(RegionBranch, name="my.alternate"):
    """Goes back and forth between its regions, and says so only in its flows."""

    first: Region = region()
    second: Region = region()

    def flows(self):
        yield Flow(self, range(0), self.first, ())
        yield Flow(self.first.entry.terminator, range(0), self.second, ())
        yield Flow(self.second.entry.terminator, range(0), self.first, ())
        yield Flow(self.second.entry.terminator, range(0), None, ())


ONE, TWO = "%one = arith.constant 1 : i8\n", "%two = arith.constant 2 : i8\n"
END = '"my.end"() : () -> ()'
FOR = f"scf.for %i = %n to %m step %m {{ {ONE}{TWO} }}"
IF = f"scf.if %c {{ {ONE} }} else {{ {TWO} }}"
REPEAT = f'"my.repeat"() ({{ {ONE}{TWO}{END} }}) : () -> ()'
EITHER, ALTERNATE = (
    f'"my.{name}"() ({{ {ONE}{END} }}, {{ {TWO}{END} }}) : () -> ()' for name in ("either", "alternate")
)


def function_around(middle):
    text = f"""func.func @f(%n: index, %m: index, %c: i1) {{
      %before = arith.constant 0 : i8
      {middle}
      %after = arith.constant 3 : i8
      return
    }}"""
    return payload_ir.parse(text, plugins=[End, Repeat, Either, Alternate]).walk(func.Func)[0]


def answers(middle):
    """All that the analysis says of the four constants, by their numbers."""
    function = function_around(middle)
    order, ops = OpOrder(function), function.walk(arith.Constant)
    outside = ops[0].results[0]
    questions = {
        "happens before": order.happens_before,
        "are exclusive": order.are_exclusive,
        "may repeat": lambda reader, writer: order.may_repeat(reader, writer, outside),
        "may run after": lambda one, other: one is not other and order.times[one].stop > order.times[other].start,
        "is live at": lambda reader, other: order.extent(other).start in order.live_range(outside, reader),
    }
    pairs = list(product(range(len(ops)), repeat=2))
    return {name: {(i, j) for i, j in pairs if ask(ops[i], ops[j])} for name, ask in questions.items()}


def test_a_plugins_loop_is_ordered_like_scf_for():
    found = answers(REPEAT)
    assert found == answers(FOR)
    assert found["may repeat"] == {(1, 1), (1, 2), (2, 1), (2, 2)}
    assert (1, 2) in found["may run after"] & found["is live at"]


def test_a_plugins_conditional_is_ordered_like_scf_if():
    found = answers(EITHER)
    assert found == answers(IF)
    assert (found["are exclusive"], found["may repeat"]) == ({(1, 2), (2, 1)}, set())


def test_regions_that_follow_each_other_are_no_alternatives():
    found = answers(ALTERNATE)
    assert found["are exclusive"] == set()
    assert (1, 2) in found["may repeat"]


@pytest.mark.parametrize(("size", "repeats"), [("0", False), ("1", False), ("2", True), ("%n", True)])
def test_a_parallel_loop_repeats_unless_its_bounds_rule_it_out(size, repeats):
    (loop,) = function_around(f"scf.forall (%i, %j) in (1, {size}) {{}}").walk(scf.Forall)
    assert repeats_regions(loop) is repeats
    assert not repeats_regions(loop.body.entry.terminator)


def test_blocks_are_ordered_as_they_run_and_not_as_they_are_written():
    function = function_around(f"cf.br ^a\n^b: {TWO} cf.br ^end\n^dead: cf.br ^b\n^a: {ONE} cf.br ^b\n^end:")
    order, (_, two, one, _) = OpOrder(function), function.walk(arith.Constant)
    assert order.is_defined_before(one.results[0], two.results[0])
    assert function.body.blocks[2].last not in order.times
