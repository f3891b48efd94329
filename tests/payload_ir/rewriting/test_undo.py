"""Any sequence of edits can be undone, and keeps use lists and the order of ops true."""

from hypothesis import given, settings
from hypothesis import strategies as st

import payload_ir
from payload_ir import Block
from payload_ir.ir.attributes import UNIT
from payload_ir.ir.graph import UnregisteredOp
from payload_ir.ir.types import f32
from payload_ir.rewriting import NewOps, Rewriter

TEXT = """
"t.outer"() ({
^bb0(%a: i32):
  %b = "t.one"(%a) : (i32) -> i32
  %c = "t.nest"(%b, %b) ({ %d = "t.two"(%b) : (i32) -> i32  "t.end"(%d) : (i32) -> () }) : (i32, i32) -> i32
  "t.jump"(%c)[^bb1] : (i32) -> ()
^bb1:
  "t.end"(%a) : (i32) -> ()
}) : () -> ()
"""


def edit(rewriter, module, kind, first, second):
    ops = module.walk()[2:]
    op, other = ops[first % len(ops)], ops[second % len(ops)]
    free = (
        all(op.contains(user) for result in op.results for user in result.users) and op.block.first is not op.block.last
    )
    if kind == "clone":
        rewriter.before(other).clone(op)
    elif (
        kind == "erase" and free and not any(not op.contains(u) for n in op.walk() for r in n.results for u in r.users)
    ):
        rewriter.erase(op)
    elif kind == "move" and not op.contains(other):
        rewriter.before(other).move(op)
    elif kind == "rebuild":
        rewriter.replace(op, rewriter.rebuild(op))
    elif kind == "reroute" and op.results and other.results:
        rewriter.replace_uses(op.results[0], other.results[0])
    elif kind == "retype" and op.results:
        rewriter.set_type(op.results[0], f32)
    elif kind == "mark":
        rewriter.set_attribute(op, "mark", UNIT)
    elif kind == "split":
        rewriter.add_argument(rewriter.split_block(op), f32)


def check_links(module):
    ops = module.walk()
    for op in ops:
        assert not op.erased
        assert op.next is None or op.is_before(op.next)
        for value in (*op.operands, *op.results):
            assert set(value.users) == {user for user in ops if value in user.operands}


KINDS = st.sampled_from(["clone", "erase", "move", "rebuild", "reroute", "retype", "mark", "split"])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(KINDS, st.integers(0, 99), st.integers(0, 99)), max_size=12))
def test_edits_undo(edits):
    module, rewriter = payload_ir.parse(TEXT, allow_unregistered=True), Rewriter()
    text, ops, checkpoint = str(module), module.walk(), rewriter.checkpoint()
    with rewriter.listening(NewOps()) as created:
        for each in edits:
            edit(rewriter, module, *each)
            check_links(module)
        assert set(created.ops) == set(module.walk()) - set(ops)
        rewriter.roll_back(checkpoint)
    assert (str(module), module.walk(), created.ops) == (text, ops, [])
    check_links(module)


def test_order_survives_many_insertions_at_one_place():
    block = Block([], [UnregisteredOp.named("t.first"), UnregisteredOp.named("t.last")])
    for _ in range(2000):
        Rewriter().after(block.first).insert(UnregisteredOp.named("t.front"))
        Rewriter().before(block.last).insert(UnregisteredOp.named("t.back"))
    assert all(op.is_before(op.next) for op in block.ops[:-1])
