"""The recorded text must be, at every moment, what the printer gave at that moment."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from interpreter.report.layout import ShallowPrinter
from interpreter.report.payload import PayloadHistory
from interpreter.report.places import Places
from payload_ir import parse
from payload_ir.dialects import arith, scf
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.types import i64
from payload_ir.rewriting import Rewriter
from payload_ir.syntax.printer import print_op

PAYLOAD = """
func.func @f(%n: index, %flag: i1, %m: memref<4xf32>) {
  %one = arith.constant 1 : index
  %two = arith.addi %one, %one : index
  scf.for %i = %one to %n step %one {
    %sum = arith.addi %i, %two : index
    scf.if %flag {
      %square = arith.muli %sum, %sum : index
    } else {
      %low, %high = arith.mului_extended %sum, %sum : index
    }
  }
  scf.for %i = %one to %n step %one {
    %sum = arith.subi %i, %two : index
  }
  linalg.map { math.exp } ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  cf.br ^next(%two : index)
^next(%last: index):
  %end = arith.addi %last, %last : index
  return
}
"""


def without_names(text):
    return re.sub(r"%[\w#]+(:\d)?(, %\w+(?= = arith))?|\^bb\d+", "%", text).strip()


def text_at(history, moment):
    return "\n".join(line.text for line in history.weave.lines() if line.holds_at(moment))


def edit(rewriter, module, kind, first, second):
    ops = [op for op in module.walk() if op.dialect == "arith" or isinstance(op, scf.For | scf.If)]
    if not ops:
        return
    op, other = ops[first % len(ops)], ops[second % len(ops)]
    if kind == "clone":
        rewriter.before(op).clone(op)
    elif kind == "erase" and not any(result.is_used for result in op.results):
        if not op.regions:
            rewriter.erase(op)
    elif kind == "move" and not op.contains(other):
        rewriter.before(other).move(op)
    elif kind == "annotate":
        rewriter.set_attribute(module.walk()[first % len(module.walk())], "test.mark", IntegerAttr(second))
    elif kind == "rebuild":
        rewriter.replace(op, rewriter.rebuild(op))
    elif kind == "retype" and isinstance(op, arith.AddI):
        rewriter.set_type(op.result, i64)
    elif kind == "split" and op.parent.name == "func.func":
        rewriter.split_block(op)


KINDS = ["clone", "erase", "move", "annotate", "rebuild", "retype", "split", "moment", "moment", "checkpoint", "undo"]


@settings(max_examples=120, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 40), st.integers(0, 40)), min_size=8, max_size=30))
def test_any_edits_and_rollbacks(actions):
    module, rewriter = parse(PAYLOAD), Rewriter()
    history = PayloadHistory(module, Places(), lambda: None)
    rewriter.attach(history)
    printed, checkpoints = [print_op(module, local_scope=True)], [rewriter.checkpoint()]
    for kind, first, second in [*actions, ("moment", 0, 0)]:
        if kind == "moment":
            history.advance(len(printed))
            printed.append(print_op(module, local_scope=True))
        elif kind == "checkpoint":
            checkpoints.append(rewriter.checkpoint())
        elif kind == "undo":
            rewriter.roll_back(checkpoints.pop() if len(checkpoints) > 1 else 0)
        else:
            edit(rewriter, module, kind, first, second)
    for moment, text in enumerate(printed):
        assert without_names(text_at(history, moment)) == without_names(text)


def test_the_users_names_are_kept_and_made_unique():
    text = text_at(PayloadHistory(parse(PAYLOAD), Places(), lambda: None), 0)
    assert "%low, %high = arith.mului_extended %sum, %sum" in text
    assert "%sum_1 = arith.subi %i_1, %two" in text
    assert str(parse(text)) == str(parse(PAYLOAD))


def test_one_insertion_spells_and_stores_one_op(monkeypatch):
    body = "".join(f"%{number + 1} = arith.addi %{number}, %{number} : i32\n" for number in range(200))
    module, rewriter = parse(f"func.func @f(%0: i32) {{\n{body}return\n}}"), Rewriter()
    history = PayloadHistory(module, Places(), lambda: None)
    rewriter.attach(history)
    spelled, parts = [], ShallowPrinter.parts
    monkeypatch.setattr(
        ShallowPrinter, "parts", lambda self, op, indent: spelled.append(op.name) or parts(self, op, indent)
    )
    first = module.walk(arith.AddI)[0]
    rewriter.before(first).clone(first)
    history.advance(1)
    assert spelled == ["builtin.module", "func.func", "arith.addi"]
    changed = [line.text for line in history.weave.lines() if line.since or line.until]
    assert changed == ["    %201 = arith.addi %0, %0 : i32"]
