"""A plugin's op, declared with public bases alone, is treated exactly as the built-in op that it resembles."""

import re
from collections.abc import Sequence

import pytest

import payload_ir
from payload_ir import Region, Value, schema
from payload_ir.analysis.buffers import AliasAnalysis, buffers_among
from payload_ir.analysis.buffers.dependences import Dependences
from payload_ir.dialects import func, memref, scf
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Effect, Flow, Pure, operand, region, result_of, variadic_operand, variadic_result
from payload_ir.syntax.printer import print_op
from payload_ir.transforms.allocation.branch_hoisting import hoist_buffers
from payload_ir.transforms.allocation.early_frees import optimize_allocation_liveness
from payload_ir.transforms.allocation.hoisting import hoist_buffers_from_loops
from payload_ir.transforms.allocation.planning.driver import plan_memory
from payload_ir.transforms.buffers.dead_accesses import erase_dead_accesses
from payload_ir.transforms.deallocation.driver import buffer_deallocation
from payload_ir.transforms.deallocation.ownership_based import ownership_based_deallocation
from payload_ir.transforms.deallocation.pipeline import deallocation_pipeline
from payload_ir.transforms.deallocation.scoped import scoped_buffers
from payload_ir.transforms.loops.fusion_order import keeps_its_order


class _Choice(Pure):
    flag: Value = operand()
    first: Value = operand()
    second: Value = operand()
    result: Value = result_of()


class Pick(schema.SelectLike, _Choice, name="my.pick"): ...


class Route(schema.RegionBranch, _Choice, name="my.route"):
    def flows(self):
        return (Flow(self, range(arm, arm + 1), None, self.results) for arm in (1, 2))


class Look(schema.View, Pure, name="my.look"):
    source: Value = operand()
    result: Value = result_of()


class Next(schema.ReturnLike, Pure, name="my.next"):
    values: Sequence[Value] = variadic_operand()


class Repeat(schema.Loop, schema.RecursiveEffects, name="my.repeat"):
    lower: Value = operand()
    upper: Value = operand()
    step: Value = operand()
    inits: Sequence[Value] = variadic_operand()
    outputs: Sequence[Value] = variadic_result()
    body: Region = region()

    @property
    def induction_variables(self):
        return self.body.entry.arguments[:1]

    @property
    def init_positions(self):
        return range(3, len(self.operands))


class Count(Repeat, schema.CountingLoop, name="my.count"):
    @property
    def bounds(self):
        return [schema.Bounds(self.lower, self.upper, self.step)]


class New(schema.Allocation, name="my.new"):
    result: Value = result_of(effect=schema.ALLOCATE)


class Log(schema.Op, name="my.log"):
    def effects(self):
        return [Effect.on(schema.Resource("log"), schema.WRITE)]


PLUGINS = [Pick, Route, Look, Next, Repeat, Count, New, Log]
STAND_INS = {
    "my.pick": {"arith.select": "my.pick"},
    "my.route": {"arith.select": "my.route"},
    "my.look": {"memref.cast": "my.look"},
    "my.repeat": {"scf.for": "my.repeat", "scf.yield": "my.next"},
    "my.count": {"scf.for": "my.count", "scf.yield": "my.next"},
    "my.new": {"memref.alloc": "my.new"},
}

PROGRAM = """
!m = memref<4xf32>
!d = memref<?xf32>
func.func @f(%c: i1, %n: index, %given: !m, %v: vector<4xf32>, %x: f32) -> vector<4xf32> {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %apart = memref.alloc() : !m
  %unread = memref.alloc() : !m
  %either = arith.select %c, %a, %b : !m
  %blind = memref.cast %unread : !m to !d
  memref.store %x, %blind[%n] : !d
  vector.transfer_write %v, %apart[%n] {in_bounds = [true]} : vector<4xf32>, !m
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %either) -> !m {
    %scratch = memref.alloc() : !m
    %view = memref.cast %scratch : !m to !d
    %some = arith.select %c, %scratch, %a : !m
    memref.copy %carried, %view : !m to !d
    %next = memref.alloc() : !m
    memref.copy %some, %next : !m to !m
    memref.store %x, %carried[%i] : !m
    scf.yield %next : !m
  }
  memref.copy %last, %given : !m to !m
  %read = vector.transfer_read %apart[%n], %x {in_bounds = [true]} : !m, vector<4xf32>
  return %read : vector<4xf32>
}"""
NO_SEGMENTS = "<{operandSegmentSizes = array<i32: 0, 0>}> "


def parse(text, renames=()):
    """Puts other ops in the place of built-in ones, by way of the generic form."""
    generic = print_op(payload_ir.parse(text, plugins=PLUGINS), generic=True)
    for old in renames:
        generic = generic.replace(f'"{old}"', f'"{renames[old]}"')
    return payload_ir.parse(generic.replace(f'"my.new"() {NO_SEGMENTS}', '"my.new"() '), plugins=PLUGINS)


def as_built_in(module):
    payload_ir.verify(module)
    built_in = {new: old for renames in STAND_INS.values() for old, new in renames.items()}
    generic = print_op(module, generic=True).replace(NO_SEGMENTS, "")
    return re.sub(r"my\.\w+", lambda name: built_in[name[0]], generic)


def free_by_ownership(rewriter, module):
    buffer_deallocation.function(rewriter, module, strategy="ownership")


def free_and_hoist(rewriter, module):
    buffer_deallocation.function(rewriter, module)
    hoist_buffers_from_loops(rewriter, module)
    optimize_allocation_liveness.function(rewriter, module)


@pytest.mark.parametrize("name", STAND_INS)
@pytest.mark.parametrize(
    "transform",
    [
        *(buffer_deallocation.function, free_by_ownership, ownership_based_deallocation, free_and_hoist),
        *(hoist_buffers_from_loops, erase_dead_accesses),
    ],
)
def test_transforms_give_the_same(name, transform):
    expected, found = parse(PROGRAM), parse(PROGRAM, STAND_INS[name])
    assert name in str(found)
    transform(Rewriter(), expected)
    transform(Rewriter(), found)
    assert as_built_in(found) == as_built_in(expected) != as_built_in(parse(PROGRAM))


@pytest.mark.parametrize("name", STAND_INS)
def test_analyses_give_the_same(name):
    def answers(module):
        (function,) = module.walk(func.Func)
        aliasing, dependences = AliasAnalysis(function), Dependences(function)
        buffers, ops = buffers_among(aliasing.flow.rank), function.body.entry.ops
        aliases = [(aliasing.may_alias(a, b), aliasing.must_alias(a, b)) for a in buffers for b in buffers]
        return aliases, [len(list(dependences.between(one, other))) for one in ops for other in ops]

    assert answers(parse(PROGRAM, STAND_INS[name])) == answers(parse(PROGRAM))


def test_an_allocation_leaves_a_branch():
    text = """func.func @f(%c: i1, %given: memref<f32>) -> memref<f32> {
      %r = scf.if %c -> memref<f32> { %a = memref.alloc() : memref<f32> scf.yield %a : memref<f32> }
      else { scf.yield %given : memref<f32> }
      return %r : memref<f32>
    }"""
    hoist_buffers.function(Rewriter(), module := parse(text, STAND_INS["my.new"]))
    assert isinstance(module.walk(New)[0].parent, func.Func)


def two_loops(first, second):
    loop = "scf.for %i = %zero to %n step %one {{ {} }}".format
    return f"""!row = memref<1x4xf32, strided<[4, 1], offset: ?>>
    func.func @f(%m: memref<8x4xf32>, %n: index, %x: f32) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      {loop(first)} {loop(second)} return
    }}"""


@pytest.mark.parametrize("stays_inside", [True, False])
def test_a_view_of_a_row_touches_that_row_unless_it_says_otherwise(monkeypatch, stays_inside):
    monkeypatch.setattr(Look, "stays_inside", stays_inside)
    body = """%row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<8x4xf32> to !row
      %view = memref.cast %row : !row to !row
      memref.store %x, %view[%zero, %zero] : !row"""
    first, second = parse(two_loops(body, body), STAND_INS["my.look"]).walk(scf.For)
    (conflict,) = Dependences(first).between(first, second)
    assert keeps_its_order(conflict, first, second) == stays_inside


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [('"my.log"() : () -> ()', 1), ("vector.print %x : f32", 0), ("memref.store %x, %m[%i, %i] : memref<8x4xf32>", 0)],
)
def test_effects_conflict_only_on_one_resource(other, conflicts):
    first, second = parse(two_loops('"my.log"() : () -> ()', other)).walk(scf.For)
    assert len(list(Dependences(first).between(first, second))) == conflicts


def test_a_loop_without_room_for_a_flag_is_refused():
    class NextOne(schema.ReturnLike, Pure, name="my.next_one"):
        value: Value = operand()

    generic = print_op(parse(PROGRAM, STAND_INS["my.repeat"]), generic=True).replace("my.next", "my.next_one")
    module = payload_ir.parse(generic, plugins=[*PLUGINS, NextOne])
    with pytest.raises(Refusal, match="no variadic operand"):
        ownership_based_deallocation(Rewriter(), module)
    assert print_op(module, generic=True) == generic


@pytest.mark.parametrize("name", [name for name in STAND_INS if name != "my.new"])
def test_plans_are_the_same(name):
    expected, found = parse(PROGRAM), parse(PROGRAM, STAND_INS[name])
    for module in expected, found:
        plan_memory.function(Rewriter(), module)
    assert len(found.walk(memref.Alloc)) == 1
    assert as_built_in(found) == as_built_in(expected)


SUMS = """
func.func @main(%c: i1, %n: index) -> index {
  %one = arith.constant 1 : index
  %sum = scf.for %i = %one to %n step %one iter_args(%total = %n) -> index {
    %cell = memref.alloc() : memref<index>
    %chosen = arith.select %c, %i, %one : index
    memref.store %chosen, %cell[] : memref<index>
    %term = memref.load %cell[] : memref<index>
    %more = arith.addi %total, %term : index
    scf.yield %more : index
  }
  return %sum : index
}"""


@pytest.mark.parametrize("name", ["my.pick", "my.count", "my.new"])
def test_an_interface_is_enough_to_be_run_and_freed_the_short_way(name):
    module = parse(SUMS, STAND_INS[name])
    run = payload_ir.execute(module, "main", True, 5)
    assert (run.faults, len(run.leaks), run.results) == ([], 1, [15])
    assert len(scoped_buffers(module)) == 1
    deallocation_pipeline.function(Rewriter(), module)
    run = payload_ir.execute(module, "main", False, 5)
    assert (run.faults, run.leaks, run.results) == ([], [], [9])
