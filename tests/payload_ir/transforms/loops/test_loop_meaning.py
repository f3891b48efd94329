"""Random loops do the same after each loop transform as before it, on the reference machine."""

from functools import wraps

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir.analysis.verifier import verify
from payload_ir.dialects import affine, scf
from payload_ir.execution import Settings, assert_same_behaviour, execute
from payload_ir.ir.diagnostics import Refusal
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.loops.coalescing import coalesce
from payload_ir.transforms.loops.fusion import fuse_siblings
from payload_ir.transforms.loops.outlining import outline
from payload_ir.transforms.loops.peeling import peel_first, peel_last
from payload_ir.transforms.loops.promotion import promote_if_one_iteration
from payload_ir.transforms.loops.simplification import LOOP_SIMPLIFICATION
from payload_ir.transforms.loops.subsets import hoist_invariant_subsets
from payload_ir.transforms.loops.unrolling import unroll
from tests.support.shares import Shares

seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)


def transformed(text, shares, *steps):
    """The module before and after. Each step is recorded under its name, as whether it changed anything."""
    before, after, rewriter = payload_ir.parse(text), payload_ir.parse(text), Rewriter()
    for step in steps:
        old = str(after)
        try:
            with rewriter.transaction():
                step(rewriter, after)
        except Refusal:
            assert str(after) == old
        shares.record(step.__name__, str(after) != old)
        verify(after)
    return before, payload_ir.parse(str(after))


# Nests that hash the sequence of their counters. Their ranges may be empty, or run backwards.

LIMITS = st.tuples(st.integers(-5, 6), st.integers(-6, 11), st.integers(1, 4))
LEVELS = st.lists(st.tuples(LIMITS, st.tuples(*[st.booleans()] * 3)), min_size=1, max_size=3)
KINDS = st.sampled_from(["index", "index", "affine", "i8", "i32", "unsigned i8"])


def hashing_nest(kind, levels, captures_outer):
    """The text of a function, and the arguments that give its dynamic bounds."""
    type = "index" if kind == "affine" else kind.split()[-1]
    shift = 125 if "unsigned" in kind else 0  # so that the counter crosses the sign bit
    parameters, arguments, head, body, tail = [], [], [], [], []
    for at, ((lower, upper, step), is_dynamic) in enumerate(levels):
        for name, number, dynamic in zip("lus", (lower + shift, upper + shift, step), is_dynamic, strict=True):
            number = (number + 128) % 256 - 128
            if dynamic:
                parameters.append(f"%{name}{at}: {type}")
                arguments.append(number)
            else:
                head.insert(0, f"%{name}{at} = arith.constant {number} : {type}")
        carried = f"iter_args(%h{at + 1} = %h{at}) -> i64"
        if kind == "affine":
            head.append(f"%r{at} = affine.for %i{at} = %l{at} to %u{at} step {step} {carried} {{")
        else:
            loop = "scf.for unsigned" if shift else "scf.for"
            head.append(f"%r{at} = {loop} %i{at} = %l{at} to %u{at} step %s{at} {carried} : {type} {{")
        yielded = f"%r{at + 1}" if at + 1 < len(levels) else f"%x{at + 1}"
        tail.insert(0, f"{'affine' if kind == 'affine' else 'scf'}.yield {yielded} : i64 }}")
        if type == "index":
            body.append(f"%m{at} = affine.min affine_map<(i)[u] -> ({step}, u - i)>(%i{at})[%u{at}]")
            body.append(f"%n{at} = affine.apply affine_map<(i, m) -> (i * 16 + m)>(%i{at}, %m{at})")
            body.append(f"%w{at} = arith.index_cast %n{at} : index to i64")
        else:
            body.append(f"%w{at} = arith.extsi %i{at} : {type} to i64")
        body.append(f"%p{at} = arith.muli %x{at}, %h0 : i64")
        body.append(f"%x{at + 1} = arith.addi %p{at}, %w{at} : i64")
    start = f"%x0 = arith.addi %h{len(levels)}, %h{int(captures_outer)} : i64"
    lines = "\n".join(["%h0 = arith.constant 31 : i64", *head, start, *body, *tail])
    return f"func.func @f({', '.join(parameters)}) -> i64 {{\n{lines}\nreturn %r0 : i64 }}", arguments


LOOPS = scf.For, affine.For


def on_loop(transform, depth, kinds=LOOPS, *options):
    @wraps(transform)
    def step(rewriter, module):
        if loops := [op for op in module.walk() if isinstance(op, kinds)]:
            transform(rewriter, loops[depth % len(loops)], *options)

    return step


def simplify(rewriter, module):
    apply_patterns(rewriter, module, LOOP_SIMPLIFICATION)


DEPTHS = st.integers(0, 2)
STEPS = st.one_of(
    st.builds(on_loop, st.just(unroll), DEPTHS, st.just(LOOPS), st.integers(1, 4)),
    st.builds(on_loop, st.sampled_from([peel_first, peel_last]), DEPTHS, st.just(scf.For)),
    st.builds(on_loop, st.just(coalesce), st.integers(0, 1)),
    st.builds(on_loop, st.just(promote_if_one_iteration), DEPTHS),
    st.builds(on_loop, st.just(outline), DEPTHS, st.just(LOOPS), st.just("part")),
    st.just(simplify),
)
STATIC = False, False, False


@settings(seeded, max_examples=120)
@example("index", [((2, 5, 3), STATIC)], False, [on_loop(promote_if_one_iteration, 0)])
@example("unsigned i8", [((2, 4, 4), STATIC)], False, [on_loop(promote_if_one_iteration, 0)])
@example("index", [((1, 6, 2), STATIC), ((-2, 5, 3), STATIC)], False, [on_loop(coalesce, 0)])
@given(KINDS, LEVELS, st.sampled_from([False, False, True]), st.lists(STEPS, min_size=1, max_size=3))
def check_counters(shares, kind, levels, captures_outer, steps):
    text, arguments = hashing_nest(kind, levels, captures_outer)
    before, after = (execute(module, "f", *arguments) for module in transformed(text, shares, *steps))
    assert not after.faults
    assert after.results == before.results


def test_counters_keep_their_sequence():
    check_counters(shares := Shares())
    shares.assert_at_least(unroll=0.25, peel_first=0.25, peel_last=0.25, outline=0.75, simplify=0.25)
    shares.assert_at_least(coalesce=0.02, promote_if_one_iteration=0.02)


# Two loops that each copy between shifted places of two buffers

PLACES = st.tuples(st.sampled_from("ab"), st.integers(0, 2))


def copying_loop(kind, source, target):
    header = "scf.forall (%i) in (5)" if kind == "forall" else "scf.for %i = %c0 to %c5 step %c1"
    return f"""{header} {{
      %from = affine.apply affine_map<(i) -> (i + {source[1]})>(%i)
      %to = affine.apply affine_map<(i) -> (i + {target[1]})>(%i)
      %x = memref.load %{source[0]}[%from] : memref<8xi32>
      %y = arith.addi %x, %x : i32
      memref.store %y, %{target[0]}[%to] : memref<8xi32>
    }}"""


@seeded
@given(st.sampled_from(["for", "forall"]), st.tuples(*[PLACES] * 4), st.booleans(), st.booleans())
def check_fusion(shares, kind, places, has_store_between, backwards):
    first, second = places[:2], places[2:]
    if kind == "forall":  # no race in either loop by itself
        first, second = ((source, source if source[0] == target[0] else target) for source, target in (first, second))
    text = f"""func.func @f(%a: memref<8xi32>, %b: memref<8xi32>, %v: i32) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      {copying_loop(kind, *first)}
      {"memref.store %v, %a[%c1] : memref<8xi32>" * has_store_between}
      {copying_loop(kind, *second)}
      return
    }}"""

    def fuse(rewriter, module):
        loops = [op for op in module.walk() if isinstance(op, scf.For | scf.Forall)]
        fuse_siblings(rewriter, *(loops[::-1] if backwards else loops))

    assert_same_behaviour(*transformed(text, shares, fuse), settings=Settings(trials=2))


def test_fusion_respects_memory():
    check_fusion(shares := Shares())
    shares.assert_at_least(fuse=0.15)


# Two loops over tiles of one buffer, whose size is known only at run time

OWN_TILE = "i * n", "n"
TILES = [OWN_TILE, ("i * n", "n + 1"), ("i * n + 1", "n"), ("i * n * 2", "n"), ("i", "n"), ("0", "n")]


def tile_loop(update, offset, size, trips):
    view = "memref<?xi32, strided<[1], offset: ?>>"
    return f"""scf.for %i = %c0 to %c{trips} step %c1 {{
      %offset = affine.apply affine_map<(i)[n] -> ({offset})>(%i)[%n]
      %size = affine.min affine_map<(i)[n] -> ({size}, 20 - ({offset}))>(%i)[%n]
      %tile = memref.subview %a[%offset] [%size] [1] : memref<20xi32> to {view}
      linalg.{update} ins(%tile, %tile : {view}, {view}) outs(%tile : {view})
    }}"""


@pytest.mark.parametrize("trips", [1, 3])
@pytest.mark.parametrize("first", TILES)
def test_fusion_respects_tiles_of_dynamic_size(first, trips):
    for second in TILES:
        text = f"""func.func @f(%a: memref<20xi32>, %n: index) -> memref<20xi32> {{
          {" ".join(f"%c{number} = arith.constant {number} : index" for number in range(4))}
          {tile_loop("add", *first, trips)}
          {tile_loop("mul", *second, trips)}
          return %a : memref<20xi32>
        }}"""
        before, after = transformed(
            text, Shares(), lambda rewriter, module: fuse_siblings(rewriter, *module.walk(scf.For))
        )
        old, new = (execute(each, "f", np.arange(1, 21, dtype=np.int32), 3).results[0] for each in (before, after))
        assert list(old) == list(new)
        if trips == 1 or first == second == OWN_TILE:
            assert len(after.walk(scf.For)) == 1


# A loop that updates parts of a tensor, which may overlap or lie past its end

UPDATES = st.tuples(st.booleans(), st.sampled_from(["%c0", "%c0", "%c4", "%c4", "%c2", "%i"]), st.integers(0, 2))


def update(at, is_vector, offset, age):
    """Reads a part of an earlier version, and writes it to the latest."""
    old, new = f"%t{max(0, at - age)}", f"%t{at}"
    if is_vector:
        return f"""%p{at} = vector.transfer_read {old}[{offset}], %pad : tensor<7xi32>, vector<4xi32>
          %q{at} = vector.shuffle %p{at}, %p{at} [3, 0, 1, 2] : vector<4xi32>, vector<4xi32>
          %s{at} = arith.addi %p{at}, %{"q" if age else "p"}{at} : vector<4xi32>
          %t{at + 1} = vector.transfer_write %s{at}, {new}[{offset}] : vector<4xi32>, tensor<7xi32>"""
    return f"""%p{at} = tensor.extract_slice {old}[{offset}] [3] [1] : tensor<7xi32> to tensor<3xi32>
      %s{at} = arith.addi %p{at}, %p{at} : tensor<3xi32>
      %t{at + 1} = tensor.insert_slice %s{at} into {new}[{offset}] [3] [1] : tensor<3xi32> into tensor<7xi32>"""


@seeded
@example([(False, "%c0", 0)], 2)
@example([(True, "%c0", 0)], 2)
@given(st.lists(UPDATES, min_size=1, max_size=3), st.integers(0, 3))
def check_hoisting(shares, updates, trips):
    body = "\n".join(update(at, *each) for at, each in enumerate(updates))
    constants = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(5))
    text = f"""func.func @f(%t: tensor<7xi32>, %pad: i32) -> tensor<7xi32> {{
      {constants}
      %r = scf.for %i = %c0 to %c{trips} step %c1 iter_args(%t0 = %t) -> tensor<7xi32> {{
        {body}
        scf.yield %t{len(updates)} : tensor<7xi32>
      }}
      return %r : tensor<7xi32>
    }}"""
    assert_same_behaviour(*transformed(text, shares, on_loop(hoist_invariant_subsets, 0)), settings=Settings(trials=2))


def test_hoisted_subsets_keep_their_contents():
    check_hoisting(shares := Shares())
    shares.assert_at_least(hoist_invariant_subsets=0.02)
