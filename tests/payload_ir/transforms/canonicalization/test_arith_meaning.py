"""Canonicalizing random arithmetic keeps every result that was defined."""

import itertools
import random

import pytest

import payload_ir
from payload_ir.analysis.evaluation import Poisoned, Undefined, evaluator_of
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import ConstantLike
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.canonicalization.numbers import stored_bits
from tests.support.shares import Shares

FAMILIES = [
    ("addi", "subi"),
    ("addi", "subi", "muli"),
    ("muli", "divsi", "divui", "remsi", "ceildivsi"),
    ("andi", "ori", "xori"),
    ("maxsi", "maxui", "minsi", "minui", "shli", "shrsi"),
]


def results(module, inputs):
    """None stands for poison and for undefined behaviour."""
    body = module.walk()[1].regions[0].entry
    constants = {op.results[0]: stored_bits(op.results[0])[0] for op in body.ops if isinstance(op, ConstantLike)}
    steps = [(op, evaluator_of(op)) for op in body.ops[:-1] if not isinstance(op, ConstantLike)]
    for arguments in inputs:
        values = constants | dict(zip(body.arguments, arguments, strict=True))
        try:
            for op, evaluate in steps:
                values[op.results[0]] = evaluate(*(values[operand] for operand in op.operands))
            yield values[body.terminator.operands[0]]
        except (Poisoned, Undefined):
            yield None


def computations(module):
    return [op.name for op in module.walk() if not isinstance(op, ConstantLike)]


def assert_keeps_meaning(text, inputs, shares):
    original, simplified = payload_ir.parse(text), payload_ir.parse(text)
    canonicalize(Rewriter(), simplified)
    before, after = (list(results(module, inputs)) for module in (original, simplified))
    shares.record("simplified", computations(simplified) != computations(original))
    shares.record("defined", set(before) != {None})
    for arguments, old, new in zip(inputs, before, after, strict=True):
        assert old in (None, new), f"{arguments} in\n{text}"


def random_chain(rng):
    names, last, lines = rng.choice(FAMILIES), "%a", []
    for step in range(rng.randint(2, 3)):
        name, operands = rng.choice(names), [last, rng.choice([f"%c{step}", f"%c{step}", "%a", "%b"])]
        flags = f"overflow<{rng.choice(['none', 'nsw', 'nuw', 'nsw, nuw'])}>" * (name in ("addi", "subi", "muli"))
        rng.shuffle(operands)
        last = f"%v{step}"
        lines += [
            f"%c{step} = arith.constant {rng.randint(-4, 3)} : i3",
            f"{last} = arith.{name} {', '.join(operands)} {flags} : i3",
        ]
    return "\n".join(["func.func @f(%a: i3, %b: i3) -> i3 {", *lines, f"return {last} : i3", "}"])


def test_integer_chains():
    rng, inputs = random.Random(0), list(itertools.product(range(8), repeat=2))
    shares = Shares()
    for _ in range(600):
        assert_keeps_meaning(random_chain(rng), inputs, shares)
    shares.assert_at_least(simplified=0.3, defined=0.8)


@pytest.mark.parametrize("type", ["f16", "f8E4M3FN", "f8E3M4"])
@pytest.mark.parametrize("conversion", ["sitofp", "uitofp"])
def test_comparing_a_converted_integer(conversion, type):
    predicates = ("oeq", "une", "olt", "ule", "ogt", "uge", "ord", "uno")
    shares = Shares()
    for predicate, bound in itertools.product(predicates, (-64.0, -2.5, -0.5, 0.0, 2.5, 15.0, 16.0, 32.0, 64.0, 1e5)):
        text = f"""func.func @f(%a: i6) -> i1 {{
          %bound = arith.constant {bound} : {type}
          %float = arith.{conversion} %a : i6 to {type}
          %test = arith.cmpf {predicate}, %float, %bound : {type}
          return %test : i1
        }}"""
        assert_keeps_meaning(text, [(bits,) for bits in range(64)], shares)
    shares.assert_at_least(simplified=0.4, defined=1)
