"""Random vector ops print the same as compiled code and on the reference machine."""

import os
import re
from random import Random

import pytest

import payload_ir
from payload_ir.execution import execute
from payload_ir.ir.diagnostics import Refusal
from tests.generators.vector_ops import VectorOp
from tests.support.markers import needs_mlir_runner
from tests.support.mlir_runner import printed_numbers
from tests.support.passes import after

OPS = [name for name in vars(VectorOp) if not name.startswith("_") and name not in ("function", "printing_call")]


def program(seed):
    random = Random(seed)
    ops = {name: VectorOp(random, name) for name in OPS}
    calls = "".join(op.printing_call(name) for name, op in ops.items())
    return "".join(op.function(name) for name, op in ops.items()) + f"func.func @main() {{\n{calls}return\n}}"


def assert_compiles_right(text, *passes):
    module = payload_ir.parse(text)
    run = execute(module, "main")
    assert not run.faults
    lowered = after(module, *passes, "test-lower-to-llvm")
    assert printed_numbers(str(lowered)) == list(map(float, re.findall(r"[^\s(),]+", run.printed)))


@needs_mlir_runner
@pytest.mark.parametrize("seed", range(int(os.environ.get("VECTOR_SEEDS", "2"))))
def test_random_ops(seed):
    assert_compiles_right(program(seed), *["convert-vector-to-scf", "convert-vector-to-llvm"] * (seed % 2))


@needs_mlir_runner
def test_lanes_lie_where_scalars_do():
    """LLVM packs a vector of i1, and a gather's indices count elements of a strided buffer."""
    view = "memref<4xf32, strided<[2]>>"
    assert_compiles_right(f"""func.func @main() {{
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
      %flags = memref.alloca() : memref<4xi1>
      vector.store %mask, %flags[%c0] : memref<4xi1>, vector<4xi1>
      %flag = memref.load %flags[%c2] : memref<4xi1>
      vector.print %flag : i1
      %numbers = arith.constant dense<[0., 1., 2., 3., 4., 5., 6., 7.]> : vector<8xf32>
      %buffer = memref.alloca() : memref<8xf32>
      vector.store %numbers, %buffer[%c0] : memref<8xf32>, vector<8xf32>
      %even = memref.subview %buffer[0] [4] [2] : memref<8xf32> to {view}
      %lanes = arith.constant dense<[3, 0, 1, 2]> : vector<4xi32>
      %else = arith.constant dense<-1.> : vector<4xf32>
      %some = vector.gather %even[%c0][%lanes], %mask, %else
        : {view}, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
      vector.print %some : vector<4xf32>
      %small = arith.constant -1.5 : f8E5M2
      vector.print %small : f8E5M2
      return
    }}""")


@needs_mlir_runner
def test_a_masked_maximum_of_negative_numbers():
    assert_compiles_right("""func.func @main() {
      %mask = arith.constant dense<[true, false]> : vector<2xi1>
      %v = arith.constant dense<[-3., 5.]> : vector<2xf32>
      %r = vector.mask %mask { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
      vector.print %r : f32
      return
    }""")


@pytest.mark.parametrize(
    "line",
    [
        "%r = vector.broadcast %x : f32 to !huge\n vector.store %r, %b[%i, %i] : memref<?x?xf32>, !huge",
        "%r = vector.load %b[%i, %i] : memref<?x?xf32>, !huge\n vector.store %r, %b[%i, %i] : memref<?x?xf32>, !huge",
        "vector.store %v, %b[%i, %i] : memref<?x?xf32>, !huge",
        "%r = vector.extract %v[%i, 0] : f32 from !huge\n vector.print %r : f32",
    ],
)
def test_too_many_rows_are_refused(line):
    module = payload_ir.parse(f"""!huge = vector<100000000x4xf32>
      func.func @f(%v: !huge, %b: memref<?x?xf32>, %x: f32, %i: index) {{ {line}\n return }}""")
    with pytest.raises(Refusal, match="row by row would create about"):
        after(module, "convert-vector-to-llvm")
