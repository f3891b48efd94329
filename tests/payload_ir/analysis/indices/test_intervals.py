"""The bounds that planning falls back on."""

import random

import pytest

import payload_ir
from payload_ir.analysis.indices.bounds import largest_at
from payload_ir.analysis.indices.bounds.intervals import interval_at
from payload_ir.dialects import func, memref

SIZED = """func.func @f(%n: index, %w: i32) {{
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %k = arith.constant 32 : i32
  %m = arith.remui %n, %c16 : index
  {}
  return
}}"""
ALLOC = "\n%a = memref.alloc(%s) : memref<?xi8>"
GUARD = "%t = arith.cmpi {}, %n, %c16 : index\nscf.if %t {{ {} }} else {{ {} }}"
OF_N = ALLOC.replace("%s", "%n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%s = arith.muli %m, %m : index" + ALLOC, 225),
        ("%s = affine.apply affine_map<(a)[b] -> (a * b * 4 + 1)>(%m)[%m]" + ALLOC, 901),
        ("%l = arith.minsi %n, %c16 : index\n%s = arith.muli %l, %l : index" + ALLOC, None),
        ("%t = arith.cmpi slt, %n, %c16 : index\n%s = arith.select %t, %n, %c16 : index" + ALLOC, 16),
        ("%l = arith.minsi %w, %k : i32\n%s = arith.index_cast %l : i32 to index" + ALLOC, 32),
        ("%l = arith.minsi %w, %k : i32\n%s = arith.index_castui %l : i32 to index" + ALLOC, None),
        ("%s = arith.index_cast %w : i32 to index" + ALLOC, None),
        (GUARD.format("slt", OF_N, ""), 15),
        (GUARD.format("slt", "", OF_N), None),
        (GUARD.format("ugt", "", OF_N), 16),
        (GUARD.format("ugt", OF_N, ""), None),
        (
            "%b = memref.alloca(%m, %m) : memref<?x?xi8>\n"
            "%f = memref.collapse_shape %b [[0, 1]] : memref<?x?xi8> into memref<?xi8>\n"
            "%s = memref.dim %f, %c0 : memref<?xi8>" + ALLOC,
            225,
        ),
    ],
)
def test_largest_size(body, expected):
    (op,) = payload_ir.parse(SIZED.format(body)).walk(memref.Alloc)
    assert largest_at(op.dynamic_sizes[0], op) == expected


BINARY = [
    "addi",
    "subi",
    "muli",
    "divui",
    "divsi",
    "ceildivui",
    "remui",
    "remsi",
    "shli",
    "shrui",
    "shrsi",
    "minsi",
    "maxsi",
    "minui",
    "maxui",
    "andi",
]
PREDICATES = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def random_bytes(seed):
    """A function that gives each of some `i8`s that it computes, which may wrap around."""
    draw = random.Random(seed)
    lines = [f"%v{at} = arith.constant {draw.choice([1, 2, 3, 7, 50, 127, -5])} : i8" for at in range(1, 4)]
    for at in range(4, 24):
        a, b, c = (f"%v{draw.choice([0, *range(at)])}" for _ in range(3))
        kind = draw.choice([*BINARY, "minui", "select", "select"])
        if kind == "select":
            lines.append(f"%t{at} = arith.cmpi {draw.choice(PREDICATES)}, {a}, {b} : i8")
            lines.append(f"%v{at} = arith.select %t{at}, {draw.choice([a, b])}, {draw.choice([a, b, c])} : i8")
        else:
            is_partial = kind.startswith(("div", "ceil", "rem", "sh"))
            lines.append(f"%v{at} = arith.{kind} {a}, {'%three' if is_partial else b} : i8")
    values, types = ", ".join(f"%v{at}" for at in range(24)), ", ".join(["i8"] * 24)
    lines = ["%three = arith.constant 3 : i8", *lines, f"return {values} : {types}"]
    return payload_ir.parse(f"func.func @f(%v0: i8) -> ({types}) {{ {' '.join(lines)} }}")


@pytest.mark.parametrize("seed", range(12))
def test_intervals_hold_what_is_computed(seed):
    module = random_bytes(seed)
    (end,) = module.walk(func.Return)
    intervals = [interval_at(value, end) for value in end.operands]
    for argument in -128, -6, -1, 0, 1, 2, 3, 7, 50, 127:
        results = payload_ir.execute(module, "f", argument).results
        assert [
            (it, bounds) for it, bounds in zip(results, intervals, strict=True) if not bounds[0] <= it <= bounds[1]
        ] == []
