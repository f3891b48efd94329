// RUN: transform-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: arith.constant dense<[3.000000e+00, 5.000000e-01]> : vector<2xf32>
// CHECK-DAG: arith.constant 0.000000e+00 : f64
// CHECK-DAG: arith.constant 13 : i16
// CHECK-NOT: math.
func.func @constants() -> (vector<2xf32>, f64, i16) {
  %squares = arith.constant dense<[9.0, 0.25]> : vector<2xf32>
  %zero = arith.constant 0.0 : f64
  %five = arith.constant 5 : i16
  %0 = math.sqrt %squares : vector<2xf32>
  %1 = math.atan2 %zero, %zero : f64
  %2 = math.ctlz %five : i16
  return %0, %1, %2 : vector<2xf32>, f64, i16
}

// CHECK-LABEL: @left_to_the_target
// CHECK: math.log
// CHECK: math.exp
func.func @left_to_the_target() -> (f32, f16) {
  %negative = arith.constant -3.0 : f32
  %half = arith.constant 3.0 : f16
  %0 = math.log %negative : f32
  %1 = math.exp %half : f16
  return %0, %1 : f32, f16
}
