"""Cleanups keep what random branching programs show and return."""

import random
from operator import add, mul, sub

import pytest

import payload_ir
from payload_ir.analysis.verifier import verify
from payload_ir.dialects import cf, func
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.cleanup.dce import eliminate_dead_code

SHOWN = 12
ARITHMETIC = {"arith.addi": add, "arith.subi": sub, "arith.muli": mul}


def random_function(seed):
    rng = random.Random(seed)
    arities = [rng.randrange(3) for _ in range(rng.randint(2, 7))]

    def jump(values):
        target = rng.randrange(len(arities))
        passed = ", ".join(rng.choices(values, k=arities[target]))
        return f"^b{target}({passed} : {', '.join(['i8'] * arities[target])})" if passed else f"^b{target}"

    def body(name, values):
        for number in range(rng.choice([0, 0, 1, 2])):
            left, right = rng.choices(values, k=2)
            yield f"%{name}_{number} = {rng.choice(list(ARITHMETIC))} {left}, {right} : i8"
            values = [*values, f"%{name}_{number}"]
        if rng.random() < 0.5:
            yield f'"my.show"({rng.choice(values)}) : (i8) -> ()'
        cases = "".join(f", {case}: {jump(values)}" for case in rng.sample(range(3), rng.randrange(3)))
        endings = [
            f"cf.br {jump(values)}",
            f"cf.cond_br {rng.choice(['%p', '%q', '%yes'])}, {jump(values)}, {jump(values)}",
            f"cf.switch {rng.choice(values)} : i8, [default: {jump(values)}{cases}]",
            f"return {rng.choice(values)} : i8",
        ]
        yield rng.choices(endings, [3, 4, 2, 1])[0]

    lines = ["%yes = arith.constant true", "%two = arith.constant 2 : i8", *body("entry", ["%x", "%y", "%two"])]
    for block, arity in enumerate(arities):
        arguments = [f"%a{block}_{position}" for position in range(arity)]
        lines.append(f"^b{block}({', '.join(f'{name}: i8' for name in arguments)}):")
        lines += body(f"v{block}", ["%x", "%y", "%two", *arguments])
    return "\n".join(["func.func @f(%x: i8, %y: i8, %p: i1, %q: i1) -> i8 {", *lines, "}"])


def observe(module, arguments):
    """The first values that the function shows, and its result unless it seems to go on for ever."""
    (function,) = module.walk(func.Func)
    block, shown, known = function.body.entry, [], {}
    for _ in range(4000):
        known.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            operands = [known[operand] for operand in op.operands]
            if op.name == "my.show":
                shown += operands
            elif op.name == "arith.constant":
                known[op.result] = op.constant.value
            elif op.name == "arith.select":
                known[op.result] = operands[1] if operands[0] else operands[2]
            elif op.results:
                known[op.result] = (ARITHMETIC[op.name](*operands) + 128) % 256 - 128
        if len(shown) >= SHOWN:
            break
        if isinstance(op, func.Return):
            return shown, operands
        side = int(isinstance(op, cf.CondBr) and not operands[0])
        block, passed = op.jump_for(operands[0]) if isinstance(op, cf.Switch) else cf.Jump.of(op, side)
        arguments = [known[value] for value in passed]
    return shown[:SHOWN], None


@pytest.mark.parametrize("level", ["normal", "aggressive"])
def test_behaviour_is_kept_and_edits_can_be_undone(level):
    for seed in range(25):
        module = payload_ir.parse(random_function(seed), allow_unregistered=True)
        inputs = [(seed % 3, 1, 0, 1), (2, seed % 5, 1, 0)]
        text, expected = str(module), [observe(module, each) for each in inputs]
        rewriter = Rewriter()
        start = rewriter.checkpoint()
        eliminate_common_subexpressions(rewriter, module)
        canonicalize(rewriter, module, region_simplify=level, top_down=seed % 2 == 0, test_convergence=True)
        verify(module)
        assert [observe(module, each) for each in inputs] == expected, text
        assert str(module) != text
        assert not eliminate_dead_code(rewriter, module)
        rewriter.roll_back(start)
        assert str(module) == text
