"""A change of signature that would change what a call does is refused, and so is inlining without end."""

import pytest

import payload_ir
from interpreter import Session, TransformError
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import DiagnosticError, Refusal
from payload_ir.rewriting import limits
from tests.support.passes import after

PAYLOAD = """
func.func private @declared(i32, i32)
func.func private @as_value(%a: i32, %b: i32) { return }
func.func private @once(%a: i32, %b: i32) { return }
func.func private @twice(%a: i32, %b: i32) { return }
func.func @public(%a: i32, %b: i32) { return }
func.func @f(%a: i32, %b: i32) {
  %value = func.constant @as_value : (i32, i32) -> ()
  call @once(%a, %b) : (i32, i32) -> ()
  call @twice(%a, %a) : (i32, i32) -> ()
  call @twice(%a, %b) : (i32, i32) -> ()
  call @public(%a, %a) : (i32, i32) -> ()
  return
}"""


@pytest.mark.parametrize(
    ("name", "order", "reason"),
    [
        ("missing", [1, 0], "'@missing' not found"),
        ("once", [0], "has 2 arguments, but 1 args interchange were given"),
        ("once", [1, 1], "args interchange must be unique"),
        ("once", [0, -1], "index -1 is out of bounds"),
        ("once", [1, 0], "would keep the old order"),
        ("declared", [1, 0], "only declared"),
        ("as_value", [1, 0], "other than by a direct call"),
        ("missing", None, "'@missing' is not found"),
        ("once", None, "of function once: its call passes no value twice"),
        ("twice", None, "it has 2 calls"),
        ("public", None, "it is public"),
    ],
)
def test_signatures(name, order, reason):
    session = Session(payload_ir.parse(PAYLOAD))
    before = str(session.module)
    op = "func.deduplicate_func_args" if order is None else "func.replace_func_signature"
    fields = {} if order is None else {"args_interchange": order, "results_interchange": []}
    with pytest.raises(TransformError, match=reason):
        session.apply(op, session.root, function_name=SymbolRefAttr(name), **fields)
    assert str(session.module) == before


@pytest.mark.parametrize(
    ("name", "reason"),
    [("inline", "does not define a symbol table"), ("duplicate-function-elimination", "on an unsupported operation")],
)
def test_passes_that_need_a_module(name, reason):
    session = Session(payload_ir.parse("func.func @f() { return }"))
    with pytest.raises(TransformError, match=reason):
        session.apply(
            "apply_registered_pass", session.apply("structured.match", session.root, ops=["func.func"]), pass_name=name
        )


def test_a_pipeline_for_an_op_must_name_it():
    with pytest.raises(DiagnosticError, match="wrapped in the op"):
        after(payload_ir.parse(PAYLOAD), "inline", **{"op-pipelines": "cse"})


def test_calls_that_double_at_each_level_meet_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NEW_OPS", 100)
    levels = ["func.func private @g0()"]
    for level in range(40):
        call = f"call @g{level}() : () -> ()"
        levels.append(f"func.func @g{level + 1}() {{ {call}\n{call}\nreturn }}")
    with pytest.raises(Refusal, match="inlining would create about"):
        after(payload_ir.parse("\n".join(levels)), "inline")
