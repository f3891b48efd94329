"""Lowers a module with our own passes, and compares what mlir-runner then prints with the reference machine."""

import numpy as np

from payload_ir import execute
from tests.support.mlir_runner import output_of_lowered
from tests.support.passes import after

RUNTIME = """
func.func private @printI64(i64)
func.func private @printF64(f64)
func.func private @printNewline()
"""


def printing(value, type):
    """Lines that print a scalar, and then end the line."""
    wide = "f64" if "f" in type else "i64"
    cast = "arith.extf" if "f" in type else "arith.index_cast" if type == "index" else "arith.extsi"
    shown = value if type == wide else f"{value}_wide"
    lines = [f"{shown} = {cast} {value} : {type} to {wide}"] * (type != wide)
    lines += [f"func.call @print{wide.upper()}({shown}) : ({wide}) -> ()", "func.call @printNewline() : () -> ()"]
    return "\n".join(lines)


def lowered_output(module):
    lowered = after(module, "test-lower-to-llvm")
    assert {op.dialect for op in lowered.walk()[1:]} == {"llvm"}
    return output_of_lowered(str(lowered))


def assert_prints_alike(module, rtol=0):
    run = execute(module, "main")
    assert run.finished and not run.faults and run.printed, run.faults
    expected, printed = (text.replace("-nan", "nan").split() for text in (run.printed, lowered_output(module)))
    if rtol:
        np.testing.assert_allclose(np.array(printed, float), np.array(expected, float), rtol=rtol)
    else:
        assert printed == expected
