"""The journal on an op with very many operands."""

import tracemalloc

import payload_ir
from interpreter.check.history import History
from payload_ir.dialects import func
from payload_ir.rewriting import Rewriter


def returning_its_arguments(count):
    names, types = [f"%a{each}" for each in range(count)], ", ".join(["i32"] * count)
    arguments = ", ".join(f"{name}: i32" for name in names)
    module = payload_ir.parse(f"func.func @f({arguments}) -> ({types}) {{ return {', '.join(names)} : {types} }}")
    return module, module.walk(func.Return)[0]


def test_a_rollback_restores_the_operands_and_the_history():
    (module, wide), rewriter = returning_its_arguments(50), Rewriter()
    history, arguments, before = History(rewriter), wide.operands, str(module)
    start = rewriter.checkpoint()
    rewriter.set_operand(wide, 7, arguments[3])
    halfway, middle = str(module), rewriter.checkpoint()
    rewriter.replace_uses(arguments[3], arguments[9])
    rewriter.modify(wide, operands=wide.operands[:40])
    rewriter.modify(wide, operands=wide.operands[::-1])
    rewriter.roll_back(middle)
    assert str(module) == halfway
    rewriter.roll_back(start)
    assert str(module) == before and all(argument.users == [wide] for argument in arguments)
    assert not history._edits


def test_replacing_each_operand_keeps_little_of_each():
    (_, wide), rewriter = returning_its_arguments(500), Rewriter()
    first, *others = wide.operands
    rewriter.checkpoint()
    tracemalloc.start()
    for other in others:
        rewriter.replace_uses(other, first)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1000 * len(others)
