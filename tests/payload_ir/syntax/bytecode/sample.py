"""A module with every part of the format."""

import subprocess

from payload_ir import parse
from payload_ir.syntax.bytecode.writer import write_bytecode
from payload_ir.syntax.printer import print_op
from tests.support.mlir_runner import OPT

SAMPLE = r"""
"acme.types"() {a = [i0, si7, ui64, index, bf16, f16, f32, f64, f80, f128, tf32, f8E5M2, none, complex<f32>,
  tuple<i1, tuple<>>, (i1) -> (i8, i8), tensor<?x0xf32>, tensor<2xi1, "sparse">, tensor<*xf32>, memref<f32>,
  memref<?x4xf32, strided<[?, 1], offset: ?>, 3>, memref<*xi8>, memref<*xi8, 1>, vector<f32>, vector<2x[4]xi1>,
  !acme.thing<1>]} : () -> ()
"acme.attributes"() <{held = 1}> {a = [unit, true, -1 : i3, 255 : ui8, -2 : i9, -9223372036854775808, 0 : i100,
  -1 : i65, 18446744073709551616 : i128, 7 : index, -0.0, 1.5 : f80, 0x7FC00001 : f32, 1.0 : f8E5M2, "", "a\00\FF" : i8,
  @a, @a::@b::@c, {}, {b, a = []}, array<i1: true, false>, array<i16: -1>, array<f64: 2.5>, array<i32>,
  distinct[0]<1>, distinct[1]<1>, distinct[0]<1>, affine_map<(i)[n] -> (i + n)>, #acme.thing<"x">],
  b = [dense<true> : tensor<20xi1>, dense<false> : tensor<3xi1>, dense<[true, false, true]> : vector<3xi1>,
  dense<[1, -2]> : tensor<2xi4>, dense<> : tensor<0xi1>, dense<> : tensor<0xf32>,
  dense<(1.0, 2.0)> : tensor<2xcomplex<f16>>,
  dense<[1, 2]> : tensor<2xindex>, dense<["a", "b"]> : tensor<2x!acme.word>, dense<"a"> : tensor<2x!acme.word>,
  sparse<[[0, 1]], [5]> : tensor<2x2xi32>, dense_resource<blob> : tensor<2xi16>, dense_resource<absent> : tensor<1xi8>]
} : () -> () loc(fused<"why">["f":1:2 to 3:4, "f":1:2 to :9, callsite("g"("f":5:6) at fused["a", "b"])])
"acme.graph"() ({
  %early = "acme.use"(%late#1, %early) : (i8, i1) -> i1
  %late:2 = "acme.define"() ({ "acme.use"(%late#0) : (i8) -> () }, {}) : () -> (i8, i8)
}) : () -> () loc(unknown)
func.func @f(%c: i1, %m: memref<?xf32> loc("m"), %n: index) -> index {
  %buffer = memref.alloc(%n) {alignment = 64, note} : memref<?xf32>
  %view = memref.subview %m[0] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1]>>
  cf.br ^define
^use(%x: index):
  %y = affine.linearize_index disjoint [%sum, %x] by (4, %sum) : index
  %z = affine.linearize_index [%y, %x] by (4, 4) : index
  return %z : index
^define:
  %sum = arith.addi %n, %n overflow<nsw> : index
  %twice = arith.addi %sum, %sum : index
  cf.cond_br %c, ^use(%twice : index), ^use(%sum : index)
}
{-#
  dialect_resources: {builtin: {blob: "0x0800000001000200"}},
  external_resources: {tool: {flag: true, name: "text", data: "0x01000000AB"}}
#-}
"""


def read(data):
    return parse(data, name="<stdin>", allow_unregistered=True)


def written(module, version=None):
    return b"".join(write_bytecode(module, version))


def in_full(module):
    return print_op(module, generic=True, debuginfo=True)


def mlir_opt(data, *flags):
    run = subprocess.run([OPT, "--allow-unregistered-dialect", *flags], input=data, capture_output=True, timeout=60)
    assert run.returncode == 0, run.stderr.decode(errors="replace")[:2000]
    return run.stdout
