"""A line that resembles an earlier one must be read and printed as if it stood alone."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from payload_ir import DiagnosticError, parse
from payload_ir.syntax import printer, reader
from payload_ir.syntax.printer import print_op

HEAD = "func.func @f(%m: memref<4x4xf32>, %n: memref<4x4xf32>, %i: index, %j: index, %x: f32, %y: f32, %k: i32) {\n"
LINES = [
    "%r = arith.addi INDEX, INDEX : index",
    "%r = arith.subf FLOAT, FLOAT fastmath<fast> : f32",
    "%r = arith.subf FLOAT, FLOAT\n  fastmath<nnan> : f32",
    "%r = memref.load BUFFER[INDEX, INDEX] : memref<4x4xf32>",
    "%r = affine.load BUFFER[INDEX, INDEX + 1] : memref<4x4xf32>",
    "memref.store FLOAT, BUFFER[INDEX, INDEX] : memref<4x4xf32> // not INDEX",
    '%r = "arith.muli"(INDEX, INDEX) : (index, index) -> index',
    '%r = arith.negf FLOAT {note = "FLOAT {0} {"} : f32',
    "arith.negf FLOAT : f32",
    "%r = arith.negf FLOAT : f32",
    '%r = arith.negf FLOAT : f32 loc("here")',
    '%r = arith.negf FLOAT : f32\n  loc("below")',
    "%r:2 = arith.addui_extended INDEX, INDEX : index, i1",
    "%r = affine.apply affine_map<(a)[b] -> (a - b)>(INDEX)[INDEX]",
    "%r = addf FLOAT, FLOAT : f32",
]
NAMES = {"INDEX": ["%i", "%j"], "FLOAT": ["%x", "%y"], "BUFFER": ["%m", "%n"]}


@st.composite
def functions(draw):
    lines = draw(st.lists(st.sampled_from(draw(st.lists(st.sampled_from(LINES), min_size=1, max_size=3))), max_size=12))
    body = "".join(f"  {line.replace('%r', f'%r{number}')}\n" for number, line in enumerate(lines))
    return HEAD + re.sub("|".join(NAMES), lambda kind: draw(st.sampled_from(NAMES[kind[0]])), body) + "  return\n}\n"


def printed(text):
    module = parse(text)
    return print_op(module, debuginfo=True), print_op(module, generic=True)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(functions())
def test_the_cache_changes_nothing(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "LINE", re.compile("(?!)"))
        patch.setattr(printer, "_NEVER_CACHED", object)
        expected = printed(text)
    assert printed(text) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%b = arith.negf %k : f32", "expects different type"),
        ("%a = arith.negf %y : f32", "redefinition of SSA value '%a'"),
        ("%b = arith.negf %z : f32", "undeclared SSA value name '%z'"),
    ],
)
def test_a_fault_is_found_after_a_sound_line_like_it(line, message):
    with pytest.raises(DiagnosticError, match=message) as raised:
        parse(f"{HEAD}  %a = arith.negf %x : f32\n  {line}\n  %c = arith.negf %x : f32\n  return\n}}\n")
    assert raised.value.diagnostics[0].location.line == 3


def test_ops_of_one_cached_line_do_not_share_attributes():
    body = "".join(f"  %r{number} = arith.negf %x : f32\n" for number in range(4))
    ops = [op for op in parse(f"{HEAD}{body}  return\n}}\n").walk() if op.name == "arith.negf"]
    assert len({id(op.attributes) for op in ops}) == 4
