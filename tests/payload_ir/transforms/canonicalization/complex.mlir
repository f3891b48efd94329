// RUN: transform-opt %s --canonicalize --check-strict 2>/dev/null | FileCheck %s

!c = complex<f32>

// CHECK-LABEL: func.func @parts(
// CHECK-NEXT: %[[TWO:.*]] = arith.constant 2.0
// CHECK-NEXT: %[[NEGATED:.*]] = arith.negf %arg1
// CHECK-NEXT: return %arg0, %arg2, %[[TWO]], %[[NEGATED]]
func.func @parts(%z: !c, %x: f32, %y: f32) -> (!c, f32, f32, f32) {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  %whole = complex.create %re, %im : !c
  %made = complex.create %x, %y : !c
  %second = complex.im %made : !c
  %constant = complex.constant [1.0 : f32, 2.0 : f32] : !c
  %two = complex.im %constant : !c
  %negated = complex.neg %made : !c
  %first = complex.re %negated : !c
  return %whole, %second, %two, %first : !c, f32, f32, f32
}

// CHECK-LABEL: func.func @exact(
// CHECK-NEXT: return %arg0
func.func @exact(%z: !c) -> !c {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %0 = complex.neg %z : !c
  %1 = complex.neg %0 : !c
  %2 = complex.conj %1 : !c
  %3 = complex.conj %2 : !c
  %4 = complex.sub %3, %zero : !c
  %5 = complex.bitcast %4 : !c to i64
  %6 = complex.bitcast %5 : i64 to !c
  return %6 : !c
}

// Each of these changes -0, an infinity or a small term.
// CHECK-LABEL: func.func @inexact(
// CHECK: complex.add
// CHECK-NEXT: complex.mul
// CHECK-NEXT: complex.sub
// CHECK-NEXT: complex.add
// CHECK-NEXT: complex.exp
// CHECK-NEXT: complex.log
func.func @inexact(%z: !c, %w: !c) -> !c {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %0 = complex.add %z, %zero : !c
  %1 = complex.mul %0, %one : !c
  %2 = complex.sub %1, %w : !c
  %3 = complex.add %2, %w : !c
  %4 = complex.exp %3 fastmath<fast> : !c
  %5 = complex.log %4 fastmath<fast> : !c
  return %5 : !c
}

// CHECK-LABEL: func.func @allowed(
// CHECK-NEXT: return %arg0
func.func @allowed(%z: !c, %w: !c) -> !c {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %0 = complex.add %z, %zero fastmath<nsz> : !c
  %1 = complex.div %0, %one fastmath<fast> : !c
  %2 = complex.sub %1, %w fastmath<fast> : !c
  %3 = complex.add %w, %2 fastmath<fast> : !c
  %4 = complex.log %3 fastmath<fast> : !c
  %5 = complex.exp %4 fastmath<fast> : !c
  return %5 : !c
}

// CHECK-LABEL: func.func @elements(
// CHECK-DAG: complex.constant [3.000000e+00 : f32, 4.000000e+00 : f32]
// CHECK-DAG: arith.constant dense<(3.000000e+00,4.000000e+00)> : tensor<3xcomplex<f32>>
func.func @elements() -> (!c, tensor<3x!c>) {
  %i = arith.constant 1 : index
  %table = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2x!c>
  %z = tensor.extract %table[%i] : tensor<2x!c>
  %all = tensor.splat %z : tensor<3x!c>
  return %z, %all : !c, tensor<3x!c>
}
