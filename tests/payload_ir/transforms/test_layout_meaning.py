"""Changes of layout keep what random structured ops compute, or they are refused."""

import random
from collections import Counter

import pytest

import interpreter
import payload_ir
from payload_ir.analysis.verifier import verify
from payload_ir.execution import Settings, assert_same_behaviour

OP = "!transform.any_op"
SEEDS = range(24)

# Subscripts of two inputs and the init, over the loops i, j and k. A loop that the init lacks is a reduction.
NESTS = [
    ("i, k", "k, j", "i, j"),
    ("k, i", "j, k", "j, i"),
    ("i, j, k", "k, j, i", "i, j, k"),
    ("i, j, k", "j", "k, j, i"),
    ("i, j, k", "i", "i, j"),
    ("i, j, k", "k, j", "i"),
    ("i + k, j", "k, j", "i, j"),
    ("i * 2 + k, j", "k, j", "j, i"),
]
TERMS = {
    "i32": [
        "%x = arith.muli %a, %b : i32",
        "%x = arith.addi %a, %b : i32",
        "%x = arith.minsi %a, %b : i32",
        "%one = arith.constant 1 : i32\n%d = arith.maxsi %b, %one : i32\n%x = arith.divsi %a, %d : i32",
        "%n = linalg.index 2 : index\n%c = arith.index_cast %n : index to i32\n%x = arith.muli %a, %c : i32",
    ],
    "f32": ["%x = arith.mulf %a, %b : f32", "%x = arith.subf %a, %b : f32", "%x = arith.negf %a : f32"],
}
COMBINERS = {"i32": ["addi", "muli", "maxsi", "minui", "andi", "subi"], "f32": ["maximumf", "minnumf"]}


def function(rng, container, sizes):
    nest, element = rng.choice(NESTS), rng.choice(list(TERMS))
    last = [size - 1 for size in sizes]
    shapes = [[index + 1 for index in affine_map(subscripts).evaluate(last)] for subscripts in nest]
    a, b, c = (f"{container}<{'x'.join(map(str, shape))}x{element}>" for shape in shapes)
    maps = ", ".join(f"affine_map<(i, j, k) -> ({subscripts})>" for subscripts in nest)
    kinds = ", ".join('"parallel"' if loop in nest[2] else '"reduction"' for loop in "ijk")
    result, named, returned = (f"-> {c}", "%r =", f"%r : {c}") if container == "tensor" else ("", "", "")
    return f"""
    func.func @f(%A: {a}, %B: {b}, %C: {c}) {result} {{
      {named} linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
          ins(%A, %B : {a}, {b}) outs(%C : {c}) {{
      ^bb0(%a: {element}, %b: {element}, %old: {element}):
        {rng.choice(TERMS[element])}
        %new = arith.{rng.choice(COMBINERS[element])} %old, %x : {element}
        linalg.yield %new : {element}
      }} {result}
      return {returned}
    }}"""


def affine_map(subscripts):
    module = payload_ir.parse(f"module attributes {{test.map = affine_map<(i, j, k) -> ({subscripts})>}} {{}}")
    return module.attributes["test.map"]


def handles(count):
    return f"({OP}) -> ({', '.join([OP] * count)})"


def on(name, transform):
    """One step of a script, applied to the ops of a name."""
    return (
        f'%op = transform.structured.match ops{{["{name}"]}} in %root : {handles(1)}\ntransform.structured.{transform}'
    )


def tile(rng, loops=3):
    return on("linalg.generic", f"tile_using_for %op tile_sizes {rng.choices([2, 3], k=loops)} : {handles(loops + 1)}")


def pad(rng):
    loops = rng.sample(range(3), rng.randint(1, 3))
    multiples = rng.choices([1, 2, 4], k=len(loops))
    dynamic = rng.choice(["", "use_prescribed_tensor_shapes"])
    copy = rng.choice(["none", "linalg.copy", "bufferization.materialize_in_destination"])
    options = f'padding_dimensions = {loops}, nofold_flags = {rng.choices([0, 1], k=3)}, copy_back_op = "{copy}"'
    step = on("linalg.generic", f"pad %op pad_to_multiple_of {multiples} {dynamic} {{{options}}} : {handles(3)}")
    rewrite = on("tensor.pad", f"rewrite_in_destination_passing_style %op : {handles(1)}")
    return [tile(rng)] * rng.randint(0, 1), [step, rewrite]


def hoist_pad(rng):
    padding = on("linalg.generic", f"pad %op {{padding_dimensions = [0, 1], nofold_flags = [1, 1, 1]}} : {handles(3)}")
    find = f'%op = transform.structured.match ops{{["linalg.generic"]}} in %root : {handles(1)}'
    step = f"""{find}
        %pad = transform.get_producer_of_operand %op[{rng.choice([0, 0, 1, 1, 2])}] : {handles(1)}
        transform.structured.hoist_pad %pad by {rng.randint(1, 4)} loops {rng.choice(["", ", transpose by [1, 0]"])}
          : {handles(1)}"""
    return [tile(rng, loops=2), padding], [step]


def promote(rng):
    operands = rng.choice([[], [], [0], [1, 2]])
    flag = rng.choice(["use_full_tiles_by_default"] * 2 + ["use_alloca", "use_original_subview_size"])
    return [tile(rng)], [
        on("linalg.generic", f"promote %op {{operands_to_promote = {operands}, {flag}}} : {handles(1)}")
    ]


def pack(rng):
    steps = [
        on("linalg.generic", f"pack %op packed_sizes = {rng.choices([0, 0, 2, 3, 8], k=3)} : {handles(1)}"),
        on("linalg.pack", f"lower_pack %op : {handles(3)}"),
        on("linalg.unpack", f"lower_unpack %op : {handles(4)}"),
    ]
    return [tile(rng)] * rng.randint(0, 1), steps


def split_reduction(rng):
    flag = rng.choice(["use_alloc", "inner_parallel", "use_scaling_algorithm"])
    options = f"split_factor = 2, insert_split_dimension = {rng.randint(0, 2)}, {flag}"
    return [], [on("linalg.generic", f"split_reduction %op {{{options}}} : {handles(4)}")]


def run(module, step):
    script = f"""
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {OP}) {{
        {step}
        transform.yield
      }}
    }}"""
    interpreter.apply(module, script)
    verify(module)


def outcome(schedule, seed):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 5), rng.randint(1, 5), rng.choice([2, 4, 6] if schedule is split_reduction else [3, 4, 5])]
    module = payload_ir.parse(function(rng, "memref" if schedule is promote else "tensor", sizes))
    preparation, (step, *lowering) = schedule(rng)
    for each in preparation:
        run(module, each)
    before = module.clone()
    try:
        run(module, step)
    except interpreter.TransformError as error:
        assert "failed" in str(error) and "raised" not in str(error)
        return "refused"
    for each in lowering:
        run(module, each)
    assert_same_behaviour(before, module, settings=Settings(trials=2, seed=seed))
    return "applied"


@pytest.mark.parametrize("schedule", [pad, hoist_pad, promote, pack, split_reduction])
def test_behaviour_is_kept(schedule):
    outcomes = Counter(outcome(schedule, seed) for seed in SEEDS)
    assert outcomes["applied"] >= len(SEEDS) // 4
    assert outcomes["refused"]
