"""Random programs of loops, conditionals and affine arithmetic, run before and after they are rewritten."""

import operator
import random

import pytest

import payload_ir
from payload_ir.analysis.indices import bounds
from payload_ir.analysis.verifier import verify
from payload_ir.dialects import func
from payload_ir.ir.types import index
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.conversion.affine_to_standard import lower_affine

CONSTANTS = ["%k0", "%k1", "%k2", "%k5"]


class Generator:
    def __init__(self, seed):
        self.random, self.lines, self.count = random.Random(seed), [], 0

    def program(self):
        values = self.block(["%a", "%b", *CONSTANTS], ["%p"], depth=0)
        constants = "\n".join(f"{name} = arith.constant {name[2:]} : index" for name in CONSTANTS)
        body = "\n".join(self.lines)
        return f"""func.func @f(%a: index, %b: index, %p: i1) -> (index, index, index) {{
            {constants}
            {body}
            return {", ".join(values[-3:])} : index, index, index
        }}"""

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def pick(self, values, count):
        return ", ".join(self.random.choice(values[-self.random.choice([3, 20]) :]) for _ in range(count))

    def expr(self, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            return self.random.choice(["d0", "d1", "d0", "d1", "3", "-2"])
        kind = self.random.choice(["+", "-", "*", "mod", "floordiv", "ceildiv"])
        return f"({self.expr(depth - 1)} {kind} {self.expr(depth - 1) if kind in '+-' else self.random.randint(1, 4)})"

    def block(self, values, tests, depth):
        values, tests = list(values), list(tests)
        kinds = [self.map_op, self.map_op, self.digits, self.test, *[self.branch, self.loop, self.repeat] * (depth < 2)]
        for _ in range(self.random.randint(0, 2) if depth else 6):
            self.random.choice(kinds)(values, tests, depth + 1)
        return values

    def map_op(self, values, tests, depth):
        kind, name = self.random.choice(["apply", "apply", "min", "max"]), self.name()
        results = ", ".join(self.expr() for _ in range(1 if kind == "apply" else 2))
        self.lines.append(f"{name} = affine.{kind} affine_map<(d0, d1) -> ({results})>({self.pick(values, 2)})")
        values.append(name)

    def digits(self, values, tests, depth):
        parts, whole = self.name(), self.name()
        outer, inner = self.random.randint(1, 3), self.random.randint(1, 3)
        digits = [f"{parts}#{at}" if self.random.random() < 0.8 else self.pick(values, 1) for at in range(3)]
        source, other = self.pick(values, 1), self.random.choice([outer, 2])
        self.lines += [
            f"{parts}:3 = affine.delinearize_index {source} into ({outer}, {inner}) : index, index, index",
            f"{whole} = affine.linearize_index [{', '.join(digits)}] by ({other}, {inner}) : index",
        ]
        values += [f"{parts}#1", whole]

    def test(self, values, tests, depth):
        self.lines.append(f"{(name := self.name())} = arith.cmpi slt, {self.pick(values, 2)} : index")
        tests.append(name)

    def body(self, values, tests, depth, closing):
        inside = self.block(values, tests, depth)
        self.lines.append(f"scf.yield {self.pick(inside, 2)} : index, index {closing}")

    def branch(self, values, tests, depth):
        self.lines.append(f"{(name := self.name())}:2 = scf.if {self.pick(tests, 1)} -> (index, index) {{")
        self.body(values, tests, depth, "} else {")
        self.body(values, tests, depth, "}")
        values += [f"{name}#0", f"{name}#1"]

    def loop(self, values, tests, depth):
        name, counter, x, y = (self.name() for _ in range(4))
        limits = f"{self.pick(CONSTANTS[:2], 1)} to {self.pick(CONSTANTS, 1)} step {self.pick(CONSTANTS[1:], 1)}"
        carried = f"{x} = {self.pick(values, 1)}, {y} = {self.pick(values, 1)}"
        self.lines.append(f"{name}:2 = scf.for {counter} = {limits} iter_args({carried}) -> (index, index) {{")
        self.body([*values, counter, x, y], tests, depth, "}")
        values += [f"{name}#0", f"{name}#1"]

    def repeat(self, values, tests, depth):
        name, counter, x, go, seen, y, after = (self.name() for _ in range(7))
        self.lines += [
            f"{name}:2 = scf.while ({counter} = %k0, {x} = {self.pick(values, 1)})",
            ": (index, index) -> (index, index) {",
            f"{go} = arith.cmpi slt, {counter}, %k2 : index",
        ]
        passed = self.pick(self.block([*values, counter, x], [go], depth), 1)
        self.lines.append(f"scf.condition({go}) {passed}, {counter} : index, index")
        self.lines.append(f"}} do {{ ^bb0({y}: index, {seen}: index): {after} = arith.addi {seen}, %k1 : index")
        self.lines.append(
            f"scf.yield {after}, {self.pick(self.block([*values, seen, y], tests, depth), 1)} : index, index }}"
        )
        values += [f"{name}#1", f"{name}#0"]


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SCALARS = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "minsi": min,
    "maxsi": max,
    "floordivsi": operator.floordiv,
    "divsi": truncated,
    "remsi": lambda a, b: a - b * truncated(a, b),
    "select": lambda test, yes, no: yes if test else no,
}
PREDICATES = {"slt": operator.lt, "sle": operator.le, "sgt": operator.gt, "sge": operator.ge}


class Run:
    """Keeps every number that each value has held."""

    def __init__(self, module, arguments):
        self.history = {}
        self.results = self.block(module.walk(func.Func)[0].regions[0], arguments)

    def bind(self, values, numbers):
        for value, number in zip(values, numbers, strict=True):
            self.history.setdefault(value, []).append(number)

    def block(self, region, arguments=()):
        self.bind(region.entry.arguments, arguments)
        for op in region.entry.ops[:-1]:
            self.bind(op.results, self.op(op, [self.history[value][-1] for value in op.operands]))
        return [self.history[value][-1] for value in region.entry.terminator.operands]

    def op(self, op, inputs):
        match op.name.partition(".")[2]:
            case "constant":
                return [op.value.value]
            case "cmpi":
                return [PREDICATES[op.predicate](*inputs)]
            case "apply" | "min" | "max" as kind:
                return [(max if kind == "max" else min)(op.map.evaluate(inputs))]
            case "delinearize_index":
                for size in reversed(op.inner_basis):
                    inputs[:1] = divmod(inputs[0], size)
                return inputs
            case "linearize_index":
                for size in op.inner_basis:
                    inputs[:2] = [inputs[0] * size + inputs[1]]
                return inputs
            case "if":
                return self.block(op.regions[not inputs[0]])
            case "for":
                for counter in range(*inputs[:3]):
                    inputs[3:] = self.block(op.body, [counter, *inputs[3:]])
                return inputs[3:]
            case "while":
                while (passed := self.block(op.before, inputs))[0]:
                    inputs = self.block(op.after, passed[1:])
                return passed[1:]
            case kind:
                return [SCALARS[kind](*inputs)]


ARGUMENTS = [(0, 1, True), (-7, 4, False), (13, -3, True), (5, 5, False)]


@pytest.mark.parametrize("rewrite", [canonicalize, lower_affine.function])
@pytest.mark.parametrize("seed", range(25))
def test_rewriting_keeps_the_results(seed, rewrite):
    module = payload_ir.parse(Generator(seed).program())
    expected = [Run(module, arguments).results for arguments in ARGUMENTS]
    text = str(module)
    rewrite(Rewriter(), module)
    assert str(module) != text
    verify(module)
    assert [Run(module, arguments).results for arguments in ARGUMENTS] == expected


def count_checked_ranges(seed):
    """Checks the bounds of each value, and counts those that are a proper range."""
    module = payload_ir.parse(Generator(seed).program())
    seen = {}
    for arguments in ARGUMENTS:
        for value, numbers in Run(module, arguments).history.items():
            seen.setdefault(value, []).extend(numbers)
    bounded = 0
    for value, numbers in seen.items():
        if value.type is index:
            low, high = bounds.lower_bound(value), bounds.upper_bound(value)
            assert low is None or low <= min(numbers)
            assert high is None or high >= max(numbers)
            bounded += None not in (low, high) and low < high
    return bounded


def test_values_stay_within_their_bounds():
    assert sum(map(count_checked_ranges, range(15))) >= 40
