// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: transform-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | transform-opt - --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @syntax(
// CHECK-SAME: {number = #complex.number<:f32 1.000000e+00, -2.500000e-01> : complex<f32>}
// CHECK-NEXT: %cst = complex.constant [1.000000e+00, 2.000000e+00] : complex<f64>
// CHECK-NEXT: %0 = complex.create %arg0, %arg0 : complex<f32>
// CHECK-NEXT: %1 = complex.mul %0, %0 fastmath<nnan,contract> : complex<f32>
// CHECK-NEXT: %2 = complex.abs %1 : complex<f32>
// CHECK-NEXT: %3 = complex.powi %1, %arg1 fastmath<fast> : complex<f32>, i8
// CHECK-NEXT: %4 = complex.neq %1, %3 : complex<f32>
// CHECK-NEXT: %5 = complex.bitcast %3 : complex<f32> to f64
func.func @syntax(%x: f32, %n: i8) attributes {number = #complex.number<:f32 1.0, -0.25>} {
  %constant = complex.constant [1.0, 2.0] : complex<f64>
  %z = complex.create %x, %x : complex<f32>
  %square = complex.mul %z, %z fastmath<nnan, contract> : complex<f32>
  %length = complex.abs %square : complex<f32>
  %power = complex.powi %square, %n fastmath<fast> : complex<f32>, i8
  %differ = complex.neq %square, %power : complex<f32>
  %bits = complex.bitcast %power : complex<f32> to f64
  return
}

// -----

// expected-error @below {{represented as array of two values}}
%z = complex.constant [1.0] : complex<f64>

// -----

// expected-error @below {{to match the element type of the op's result ('f32')}}
%z = complex.constant [1.0, 2.0] : complex<f32>

// -----

func.func @narrowing(%z: complex<f32>) {
  // expected-error @below {{casting bitwidths do not match}}
  %bits = complex.bitcast %z : complex<f32> to i32
  return
}

// -----

func.func @integers(%z: complex<i32>) {
  // expected-error @below {{must be complex type with floating-point elements}}
  %sum = complex.add %z, %z : complex<i32>
  return
}
