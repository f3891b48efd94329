"""The machine runs every function that the pass calls, and as it runs the op."""

import pytest

from payload_ir import execute, parse
from payload_ir.dialects import math
from tests.support.passes import after


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_each_call_gives_what_its_op_gave(type):
    for kind in math.IN_LIBM:
        operands = ", ".join(["%x"] * kind.definition.operands.fixed)
        module = parse(f"""
        func.func @f(%x: {type}) -> {type} {{
          %y = {kind.name} {operands} : {type}
          return %y : {type}
        }}""")
        lowered, x = after(module, "convert-math-to-libm"), 1.5 if kind is math.Acosh else 0.75
        assert kind.name not in str(lowered)
        assert execute(lowered, "f", x).results == execute(module, "f", x).results
