"""Placement, the arenas that a function can't have, and what the machine makes of a plan that is wrong."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.dialects import func, memref
from payload_ir.execution import execute
from payload_ir.execution.equivalence.widening import execute_in_doubles
from payload_ir.execution.machine.faults import FaultKind
from payload_ir.ir.diagnostics import Refusal
from payload_ir.transforms.allocation.planning import placement
from payload_ir.transforms.allocation.planning.lifetimes import conflicts_among, members, peak_among
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_text
from tests.support.passes import after, checked_run

BUFFERS = st.lists(
    st.tuples(st.integers(1, 99), st.sampled_from([1, 4, 64]), st.integers(0, 2**12)), min_size=1, max_size=12
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(BUFFERS)
def test_buffers_that_conflict_are_placed_apart(buffers):
    alive = {time: times | 1 << time for time, (*_, times) in enumerate(buffers)}
    sizes, conflicts = {time: size for time, (size, *_) in enumerate(buffers)}, conflicts_among(alive)
    for one in alive:
        expected = [other for other in alive if other != one and (alive[one] >> other | alive[other] >> one) & 1]
        assert list(members(conflicts[one])) == expected
    requests = [placement.Request(time, *buffers[time][:2], alive[time], conflicts[time]) for time in alive]
    bound = sum(sizes[time] for time in peak_among(alive, conflicts, sizes))
    for offsets in placement.place(requests, bound), placement._in_order_of_time(requests):
        assert placement.extent(requests, offsets) >= bound
        for one in requests:
            start = offsets[one.time]
            assert start % one.alignment == 0
            assert all(
                start + one.size <= offsets[it] or offsets[it] + sizes[it] <= start for it in members(one.conflicts)
            )


CALLED = "func.func private @f() {{ %a = memref.alloc() : memref<i8>\n{}\nreturn }}\nfunc.func @g() {{ {}\nreturn }}"
CALL = "func.call @f() : () -> ()"
SPAWN = '"test.spawn"() {callee = @f} : () -> ()'
POINTER = "%p = func.constant @f : () -> ()\n"


@pytest.mark.parametrize(
    ("arena", "in_f", "in_g", "reason"),
    [
        ("global", CALL, "", "by recursion"),
        ("global", "func.call @g() : () -> ()", CALL, "by recursion"),
        ("global", "", f"scf.forall (%i) in (2) {{ {CALL} }}", "from a parallel loop"),
        ("global", "", POINTER + "scf.forall (%i) in (2) { func.call_indirect %p() : () -> () }", "from a parallel"),
        ("global", "", POINTER + "%q = builtin.unrealized_conversion_cast %p : () -> () to i64", "through a pointer"),
        ("global", "", SPAWN, "through 'test.spawn'"),
        ("argument", "", SPAWN, "not all its uses are calls"),
        ("argument", "", POINTER, "not all its uses are calls"),
    ],
)
def test_refused_arenas(arena, in_f, in_g, reason):
    with pytest.raises(Refusal, match=reason):
        after(payload_ir.parse(CALLED.format(in_f, in_g), allow_unregistered=True), "plan-memory", arena=arena)


def test_each_level_of_a_recursion_gets_its_own_argument():
    planned = after(payload_ir.parse(CALLED.format(CALL, CALL)), "plan-memory", arena="argument")
    assert [call.operands[0].producer.name for call in planned.walk(func.Call)] == ["memref.alloc", "memref.view"]


TWO_ALIVE = """
func.func @main(%x: f32) -> f32 {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<8xf16>
  %half = arith.truncf %x : f32 to f16
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  linalg.fill ins(%half : f16) outs(%b : memref<8xf16>)
  %c0 = arith.constant 0 : index
  %y = memref.load %a[%c0] : memref<4xf32>
  return %y : f32
}"""


@pytest.mark.parametrize("offset", [0, 8])
def test_the_machine_sees_live_buffers_that_overlap(offset):
    planned = after(payload_ir.parse(TWO_ALIVE), "plan-memory")
    assert execute(planned, "main", 3.0).faults == []
    wrong = payload_ir.parse(str(planned).replace("constant 16 :", f"constant {offset} :"))
    (fault,) = execute(wrong, "main", 3.0).faults
    assert fault.kind is FaultKind.OVERLAP
    assert "linalg.fill ins(%0 : f16)" in str(planned).splitlines()[fault.sites[0].location.position.line - 1]


def test_a_plan_holds_in_doubles():
    (planned,) = after(payload_ir.parse(TWO_ALIVE), "plan-memory").walk(func.Func)
    run = execute_in_doubles(planned, [np.float32(3)])
    assert (run.faults, run.results) == ([], [3.0])


PARALLEL = """func.func @main() {{
  %out = memref.alloca() : memref<{trips}xindex>
  scf.forall (%i) in ({trips}) {{
    %a = memref.alloc() : memref<4096xindex>
    affine.for %j = 0 to 2 {{ memref.store %i, %a[%j] : memref<4096xindex> }}
    %x = affine.load %a[1] : memref<4096xindex>
    memref.store %x, %out[%i] : memref<{trips}xindex>
  }}
  %last = affine.load %out[{trips} - 1] : memref<{trips}xindex>
  vector.print %last : index
  return
}}"""


@pytest.mark.parametrize(("trips", "options", "pops"), [(3, {}, False), (4, {}, True), (2, {"limit": "32768"}, True)])
def test_the_stack_is_popped_where_arenas_would_pile_up(trips, options, pops):
    planned = after(payload_ir.parse(PARALLEL.format(trips=trips)), "plan-memory", arena="stack", **options)
    assert ("stackrestore" in str(planned)) == pops
    run = execute(planned, "main")
    assert (run.faults, run.printed) == ([], f"{trips - 1}\n")


@pytest.mark.parametrize(("elements", "mallocs"), [(8192, 0), (8193, 1)])
def test_a_global_arena_keeps_small_iterations_off_the_heap(elements, mallocs):
    module = payload_ir.parse(PARALLEL.format(trips=3).replace("4096", str(elements)))
    planned = after(module, "plan-memory", arena="global")
    assert (len(planned.walk(memref.Alloc)), planned.walk(memref.Global)) == (mallocs, [])
    assert checked_run(planned, execute(module, "main")).printed == "2\n"


@needs_mlir_runner
def test_a_long_parallel_loop_fits_the_stack_when_mlir_lowers_it():
    planned = after(payload_ir.parse(PARALLEL.format(trips=10_000)), "plan-memory", arena="stack")
    assert printed_text(str(planned)) == "9999\n"


CARRIED = """func.func @main() -> i8 {
  %one = arith.constant 1 : i8
  %first = memref.alloc() : memref<i8>
  memref.store %one, %first[] : memref<i8>
  cf.br ^loop(%first, %first : memref<i8>, memref<i8>)
^loop(%a: memref<i8>, %b: memref<i8>):
  %next = memref.alloc() : memref<i8>
  linalg.add ins(%a, %b : memref<i8>, memref<i8>) outs(%next : memref<i8>)
  %sum = memref.load %next[] : memref<i8>
  %most = arith.constant 50 : i8
  %more = arith.cmpi slt, %sum, %most : i8
  cf.cond_br %more, ^loop(%b, %next : memref<i8>, memref<i8>), ^done
^done:
  return %sum : i8
}"""


@pytest.mark.parametrize("arena", ["heap", "stack", "global"])
def test_the_deallocation_pipeline_adds_nothing_to_a_plan(arena):
    module = payload_ir.parse(CARRIED)
    freed = after(after(module, "plan-memory", arena=arena), "buffer-deallocation-pipeline")
    checked_run(freed, execute(module, "main"))
    assert len(freed.walk(memref.Alloc)) == len(freed.walk(memref.Dealloc)) == (arena == "heap")
