"""The numpy shortcuts give what the exact evaluators give."""

import math
import random

import numpy as np

from payload_ir import parse
from payload_ir.analysis.evaluation import evaluator_of
from payload_ir.execution.machine.cells import bits_dtype, number_of
from payload_ir.execution.machine.shortcuts import shortcut_for
from payload_ir.ir.types import FloatType

INTEGERS, FLOATS = ("i1", "i5", "i8", "i32", "i33", "i64"), ("f16", "bf16", "f32", "f64")
ON_INTEGERS = [
    *(
        f"arith.{it} %a, %b"
        for it in ["addi", "subi", "muli", "andi", "ori", "xori", "maxui", "minui", "maxsi", "minsi"]
    ),
    *(f"arith.{it} %a, %b" for it in ["divsi", "divui", "floordivsi", "remsi", "remui"]),
    *(f"arith.cmpi {it}, %a, %b" for it in ["eq", "ne", "slt", "sge", "ult", "uge"]),
    "math.absi %a",
]
ON_FLOATS = [
    *(f"arith.{it} %a, %b" for it in ["addf", "subf", "mulf", "divf", "maximumf", "minimumf", "maxnumf", "minnumf"]),
    *(f"arith.cmpf {it}, %a, %b" for it in ["oeq", "one", "olt", "uge", "une"]),
    *(f"{it} %a" for it in ["arith.negf", "math.absf", "math.ceil", "math.floor", "math.sqrt"]),
]
CASES = [
    *((text, type, "") for text in ON_INTEGERS for type in INTEGERS),
    *((text, type, "") for text in ON_FLOATS for type in FLOATS),
    *((f"math.{it} %a", "f32", "") for it in ["exp", "log", "tanh", "sin", "cos", "rsqrt"]),
    ("math.fma %a, %b, %a", "f32", ""),
    *((f"arith.{it} %a", type, "to i40") for it in ("extsi", "extui") for type in ("i1", "i5", "i32")),
    *((f"arith.{it} %a", type, "to index") for it in ("index_cast", "index_castui") for type in ("i5", "i32")),
    *(("arith.trunci %a", "i33", f"to {type}") for type in ("i1", "i5", "i32")),
    *(("arith.sitofp %a", "i32", f"to {type}") for type in FLOATS),
    *(("arith.truncf %a", old, f"to {new}") for old, new in (("f64", "f32"), ("f64", "f16"), ("f32", "bf16"))),
    ("arith.extf %a", "bf16", "to f32"),
]


def samples(number):
    drawn = random.Random(str(number))
    noise = [drawn.getrandbits(number.width) for _ in range(4)]
    if isinstance(number, FloatType):
        return [*map(number.format.encode, (0.0, -0.0, 1.0, -2.5, 0.3, math.inf, -math.inf, math.nan)), 1, *noise]
    return [bits % (1 << number.width) for bits in (0, 1, 3, 7, -1, 1 << number.width >> 1, *noise)]


def test_shortcuts_agree_with_evaluators():
    for text, type, target in CASES:
        source = f"func.func @f(%a: {type}, %b: {type}) {{ %r = {text} : {type} {target} return }}"
        op = parse(source).contents.first.body.entry.first
        shortcut, exact = shortcut_for(op), evaluator_of(op)
        given, result = number_of(op.operands[0].type), number_of(op.results[0].type)
        for a in samples(given):
            for b in samples(given) if "%b" in text else [0]:
                operands = [(a, b)[operand.position] for operand in op.operands]
                with np.errstate(all="ignore"):
                    fast = shortcut(*(np.array(bits, bits_dtype(given)) for bits in operands))
                if fast is not None:
                    assert alike(int(fast), exact(*operands), result), (text, type, operands)


def alike(left, right, number):
    both_nan = isinstance(number, FloatType) and all(math.isnan(number.format.decode(it)) for it in (left, right))
    return left == right or both_nan
