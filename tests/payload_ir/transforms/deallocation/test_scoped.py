"""The short way through the pipeline prints what the long way prints, locations included."""

import random
from collections import Counter
from itertools import count

import pytest

import payload_ir
from payload_ir.dialects import func
from payload_ir.rewriting import Rewriter
from payload_ir.syntax.printer import print_op
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.deallocation.flag_pipeline import deallocate_by_flags
from payload_ir.transforms.deallocation.pipeline import deallocation_pipeline
from payload_ir.transforms.deallocation.reallocation import expand_reallocs
from payload_ir.transforms.deallocation.scoped import scoped_buffers
from tests.generators.leaky_programs import leaky_program
from tests.generators.tensor_programs import tensor_program
from tests.support.passes import after

BUFFER = "memref<4xindex>"
NESTS = [
    "scf.for {new} = %zero to %n step %one",
    "scf.if %c",
    "affine.for {new} = 0 to %n",
    "scf.forall ({new}) in (%n)",
    "scf.parallel ({new}) = (%zero) to (%n) step (%one)",
    "memref.alloca_scope",
]
BUFFERS = [
    "{new} = memref.alloc() : {type}",
    "{new} = memref.alloc() : {type}",
    "{new} = memref.alloca() : {type}",
    "{new}s = memref.alloc(%n) : memref<?xindex>\n{new} = memref.cast {new}s : memref<?xindex> to {type}",
    "{new} = memref.reinterpret_cast {a} to offset: [0], sizes: [4], strides: [1] : {type} to {type}",
]
USES = [
    "memref.copy {a}, {b} : {type} to {type}",
    "{new} = memref.load {a}[%one] : {type}\nmemref.store {new}, {b}[%zero] : {type}",
    "linalg.fill ins(%n : index) outs({a} : {type})",
    "{new} = arith.addi %n, %one : index\nmemref.store {new}, {a}[%one] : {type}",
]
RARE = [
    "func.call @use({a}) : ({type}) -> ()",
    "{new} = arith.constant false\nfunc.call @flag({new}) : (i1) -> ()",
    "{new} = arith.select %c, {a}, {b} : {type}\nmemref.copy {new}, %given : {type} to {type}",
]


def scoped_program(seed):
    draw, names, lines = random.Random(seed), count(), []

    def block(buffers, depth):
        for _ in range(draw.randint(3, 8)):
            [forms] = draw.choices([BUFFERS, USES, NESTS, RARE], [8, 12, 3 * (depth < 2), 0.3])
            new = f"%v{next(names)}"
            lines.append(draw.choice(forms).format(new=new, a=buffers[-1], b=draw.choice(buffers), type=BUFFER))
            if forms is BUFFERS:
                buffers = [*buffers, new]
            elif forms is NESTS:
                lines.append("{")
                block(buffers, depth + 1)
                lines.append("}")
        return buffers

    returned = draw.choices(block(["%given"], 0), k=draw.choice([0, 0, 1, 2]))
    types, body = ", ".join([BUFFER] * len(returned)), "\n".join(lines)
    return f"""
    func.func private @use({BUFFER})
    func.func private @flag(i1)
    func.func @f(%given: {BUFFER}, %n: index, %c: i1) -> ({types}) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      {body}
      return {", ".join(returned)} {":" * bool(returned)} {types}
    }}"""


def compare(module):
    """Counts the functions that go each way."""
    ways, twin = Counter(), module.clone()
    for short, long in zip(module.walk(func.Func), twin.walk(func.Func), strict=True):
        expand_reallocs(Rewriter(), long, emit_deallocs=False)
        canonicalize(Rewriter(), long)
        ways["short" if (buffers := scoped_buffers(long)) else "long"] += 1
        if buffers is not None:
            deallocate_by_flags(Rewriter(), long)
            deallocation_pipeline.function(Rewriter(), short)
            assert print_op(short, debuginfo=True) == print_op(long, debuginfo=True)
    return ways


@pytest.mark.parametrize(
    ("make", "seeds", "at_least"),
    [
        (lambda seed: payload_ir.parse(scoped_program(seed)), 60, 20),
        (lambda seed: payload_ir.parse(leaky_program(seed)), 3, 0),
    ],
    ids=["scoped", "leaky"],
)
def test_both_ways_agree(make, seeds, at_least):
    ways = sum((compare(make(seed)) for seed in range(seeds)), Counter())
    assert ways["short"] >= at_least and ways["long"]


def test_both_ways_agree_after_bufferization():
    modules = (payload_ir.parse(tensor_program(random.Random(seed), steps=3)) for seed in range(12))
    options = {"bufferize-function-boundaries": "true", "allow-return-allocs-from-loops": "true"}
    assert sum((compare(after(each, "one-shot-bufferize", **options)) for each in modules), Counter())["short"]
