"""After any edits and rollbacks, the rewriter's analyses answer as new ones do."""

from itertools import product
from random import Random

import pytest

import payload_ir
from payload_ir.analysis.buffers import CachedSummaries, FunctionSummaries, ModRef, buffers_among
from payload_ir.analysis.buffers.cached import CachedAliasing
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import cf, func, memref
from payload_ir.rewriting import Rewriter
from payload_ir.rewriting.analyses import AnalysisManager, CachedSymbols
from payload_ir.schema import Terminator
from payload_ir.schema.symbols import Symbols, resolve_once

TEXT = """
!m = memref<4xf32>
memref.global @g : !m
memref.global @h : !m
func.func @leaf(%a: !m, %b: !m, %c: i1) -> !m {
  %view = memref.subview %a[0][4][1] : !m to !m
  memref.copy %view, %b : !m to !m
  return %view : !m
}
func.func @middle(%a: !m, %b: !m, %c: i1) -> !m {
  %new = memref.alloc() : !m
  %r = call @leaf(%a, %b, %c) : (!m, !m, i1) -> !m
  %either = scf.if %c -> !m { scf.yield %r : !m } else { scf.yield %new : !m }
  return %either : !m
}
func.func @top(%a: !m, %b: !m, %c: i1) -> !m {
  %global = memref.get_global @g : !m
  %other = memref.get_global @h : !m
  %r = call @middle(%a, %b, %c) : (!m, !m, i1) -> !m
  %chosen = arith.select %c, %r, %global : !m
  cf.cond_br %c, ^left, ^right
^left:
  memref.copy %chosen, %other : !m to !m
  cf.cond_br %c, ^right, ^end(%a : !m)
^right:
  cf.cond_br %c, ^end(%chosen : !m), ^end(%b : !m)
^end(%last: !m):
  return %last : !m
}
"""


def buffers_of(function):
    blocks = [block for op in function.walk() for region in op.regions for block in region.blocks]
    return buffers_among(
        value for block in blocks for value in (*block.arguments, *(each for op in block.ops for each in op.results))
    )


def edit(rewriter, module, random):
    function = random.choice(module.walk(func.Func))
    op, dominance = random.choice(function.walk()[1:]), Dominance()
    buffer = random.choice([each for each in buffers_of(function) if dominance.is_available(each, op)])
    is_plain = not isinstance(op, Terminator)
    match random.choice(["clone", "erase", "reroute", "reroute", "view", "rebuild", "split", "rename", "copy"]):
        case "clone" if is_plain:
            rewriter.before(op).clone(op)
        case "erase" if is_plain and not any(result.is_used for result in op.results):
            rewriter.erase(op)
        case "reroute" if old := buffers_among(op.operands):
            rewriter.set_operand(op, op.operands.index(random.choice(old)), buffer)
        case "view":
            rewriter.before(op).insert(memref.Cast(source=buffer, result_types=[buffer.type]))
        case "rebuild" if is_plain:
            rewriter.replace(op, rewriter.rebuild(op))
        case "split" if (head := op.block).parent is function:
            tail = rewriter.split_block(op)
            rewriter.at_end(head).insert(cf.Br(target=tail, values=()))
        case "rename" if isinstance(op, memref.GetGlobal):
            rewriter.update(op, symbol=random.choice("gh"))
        case "rename" if isinstance(op, func.Call) and function.sym_name == "top":
            rewriter.update(op, callee=random.choice(["leaf", "middle"]))
        case "copy" if len(module.walk(func.Func)) < 4:
            name = rewriter.analyses[CachedSymbols].fresh_name(module, function.sym_name)
            rewriter.update(rewriter.before(function).clone(function), sym_name=name)


def answers(module, analyses):
    found = [dict(analyses[CachedSymbols].members(module)), analyses[CachedSymbols].fresh_name(module, "leaf")]
    for function in module.walk(func.Func):
        memory, buffers = ModRef(function, analyses), buffers_of(function)
        found += [memory.may_alias(*pair) for pair in product(buffers, repeat=2)]
        found += [memory.is_shown_to_alias(buffers[0], other) for other in buffers]
        found += [analyses[CachedSummaries].of_function(function), analyses[Dominance].tree(function.body).parent]
        found.append(set(analyses[CachedSummaries].call_graph(function).callers(function)))
    return found


@pytest.mark.parametrize("seed", range(12))
def test_they_follow_edits_and_rollbacks(seed):
    random, module, rewriter = Random(seed), payload_ir.parse(TEXT), Rewriter()
    marks = [rewriter.checkpoint()]
    for _ in range(15):
        if random.random() < 0.2:
            del marks[random.randrange(len(marks)) + 1 :]
            rewriter.roll_back(marks[-1])
        else:
            marks.append(rewriter.checkpoint())
            edit(rewriter, module, random)
        assert answers(module, rewriter.analyses) == answers(module, AnalysisManager())
        for call in module.walk(func.Call):
            assert resolve_once(call, call.callee) is Symbols().resolve(call, call.callee)


def test_a_new_view_keeps_the_aliasing_and_so_does_its_rollback():
    module, rewriter = payload_ir.parse(TEXT), Rewriter()
    function = module.walk(func.Func)[1]
    aliasing, (new,) = rewriter.analyses[CachedAliasing].of(function), function.body.entry.first.results
    mark = rewriter.checkpoint()
    view = rewriter.after(new.op).value(memref.Cast(source=new, result_types=[new.type]))
    assert aliasing.must_alias(view, new) and not aliasing.may_alias(view, function.body.entry.arguments[0])
    rewriter.roll_back(mark)
    assert rewriter.analyses[CachedAliasing].of(function) is aliasing


def test_an_edit_that_is_cut_short_leaves_no_analysis_behind(monkeypatch):
    module, rewriter = payload_ir.parse(TEXT), Rewriter()
    leaf = module.walk(func.Func)[0]
    rewriter.analyses[CachedSummaries].of_function(leaf)

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), monkeypatch.context() as patch, rewriter.transaction():
        patch.setattr(payload_ir.Block, "link", interrupt)
        rewriter.at_start(leaf.body.entry).insert(memref.Dealloc(memref=leaf.body.entry.arguments[0]))
    assert not rewriter.analyses.cached
    assert rewriter.analyses[CachedSummaries].of_function(leaf) == FunctionSummaries().of_function(leaf)


def test_a_name_stays_while_either_of_two_ops_has_it():
    module, rewriter = payload_ir.parse(TEXT), Rewriter()
    old = module.contents.first
    new = rewriter.before(old).clone(old)
    symbols = rewriter.analyses[CachedSymbols]
    assert symbols.fresh_name(module, "g") == "g_0"
    rewriter.erase(old)
    assert symbols.members(module)["g"] is new
    rewriter.erase(new)
    assert symbols.fresh_name(module, "g") == "g"
