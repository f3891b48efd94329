"""Casts of narrow integers give the same bits as shifts and masks."""

from math import lcm
from random import Random

import pytest

from payload_ir import execute, parse, verify
from payload_ir.dialects import arith, func
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.vector.narrow_types import REWRITE_NARROW_TYPES


def check(casts, types):
    """Runs the casts, from each type to the next, on random numbers. A type is a lane count and an element."""
    (count, element), names = types[0], [f"vector<{count}x{element}>" for count, element in types]
    random, top = Random(str(types)), 1 << int(element[1:]) - 1
    numbers = [-1, *(random.randrange(-top, top) for _ in range(count - 1))]
    body = "\n".join(f"%v{at + 1} = {cast} %v{at} : {names[at]} to {names[at + 1]}" for at, cast in enumerate(casts))
    module = parse(f"""
        func.func @f(%v0: {names[0]}) -> {names[-1]} {{ {body}\n return %v{len(casts)} : {names[-1]} }}
        func.func @main() -> {names[-1]} {{
          %in = arith.constant dense<{numbers}> : {names[0]}
          %out = func.call @f(%in) : ({names[0]}) -> {names[-1]}
          return %out : {names[-1]}
        }}""")
    expected = execute(module, "main").results[0].tolist()
    apply_patterns(Rewriter(), module.walk(func.Func)[0], REWRITE_NARROW_TYPES)
    verify(module)
    assert module.walk(arith.AndI) or module.walk(arith.ShRSI)
    assert execute(module, "main").results[0].tolist() == expected


@pytest.mark.parametrize("width", [2, 4])
@pytest.mark.parametrize(("cast", "wide"), [("extsi", "i8"), ("extui", "i32"), ("sitofp", "f32"), ("uitofp", "f16")])
def test_unpacking(width, cast, wide):
    check([f"arith.{cast}"], [(8, f"i{width}"), (8, wide)])


@pytest.mark.parametrize("wide", ["i8", "i32"])
def test_packing(wide):
    check(["arith.trunci"], [(8, wide), (8, "i4")])


@pytest.mark.parametrize(("wide", "narrow", "target"), [(64, 5, 8), (16, 3, 16), (16, 4, 32), (32, 12, 8), (7, 6, 8)])
def test_bitcast_of_truncation(wide, narrow, target):
    bits = 2 * lcm(narrow, target)
    types = [(bits // narrow, f"i{wide}"), (bits // narrow, f"i{narrow}"), (bits // target, f"i{target}")]
    check(["arith.trunci", "vector.bitcast"], types)


@pytest.mark.parametrize("extension", ["extsi", "extui"])
@pytest.mark.parametrize(("source", "narrow", "wide"), [(8, 5, 16), (32, 3, 8), (16, 7, 16)])
def test_extension_of_bitcast(extension, source, narrow, wide):
    bits = lcm(source, narrow)
    types = [(bits // source, f"i{source}"), (bits // narrow, f"i{narrow}"), (bits // narrow, f"i{wide}")]
    check(["vector.bitcast", f"arith.{extension}"], types)
