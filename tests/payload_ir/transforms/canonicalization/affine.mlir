// RUN: transform-opt %s --split-input-file --mlir-print-local-scope --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @composed(
// CHECK-NEXT: %0 = affine.apply affine_map<()[s0, s1] -> (s0 * 2 - s1 + 3)>()[%arg0, %arg1]
// CHECK-NEXT: return %0, %arg0 : index, index
func.func @composed(%a: index, %b: index) -> (index, index) {
  %c6 = arith.constant 6 : index
  %x = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%a, %c6)
  %y = affine.apply affine_map<(d0, d1) -> (d0 floordiv 2 - d1)>(%x, %b)
  %same = affine.apply affine_map<(d0) -> ((d0 - 6) floordiv 4)>(%x)
  return %y, %same : index, index
}

// -----

// CHECK-LABEL: func.func @nested_minima(
// CHECK-NEXT: %0 = affine.min affine_map<()[s0, s1] -> (9, s1 * 2, s0 + 1)>()[%arg0, %arg1]
// CHECK-NEXT: return %0 : index
func.func @nested_minima(%a: index, %b: index) -> index {
  %x = affine.min affine_map<(d0) -> (d0 + 1, 9)>(%a)
  %y = affine.min affine_map<(d0, d1) -> (d1 * 2, d0, 9)>(%x, %b)
  return %y : index
}

// -----

// CHECK-LABEL: func.func @counter_ranges(
// CHECK-NEXT: affine.for %arg2 = 0 to 64 step 8 {
// CHECK-NEXT: affine.for %arg3 = 0 to 8 {
// CHECK-NEXT: affine.for %arg4 = 0 to 70 {
// CHECK-NEXT: affine.store %arg1, %arg0[%arg2 floordiv 8, %arg2 + %arg3 + %arg4 - (%arg2 floordiv 8) * 8] : memref<?x?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @counter_ranges(%m: memref<?x?xf32>, %v: f32) {
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to 8 {
      affine.for %k = 0 to min affine_map<(d0) -> (d0 + 80, 70)>(%i) {
        affine.store %v, %m[(%i + %j) floordiv 8, (%i + %j) mod 8 + %k] : memref<?x?xf32>
      }
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @false_condition(
// CHECK-NEXT: return %arg1 : f32
func.func @false_condition(%x: f32, %y: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %r = affine.if affine_set<(d0) : (d0 - 1 == 0)>(%c2) -> f32 {
    affine.yield %x : f32
  } else {
    affine.yield %y : f32
  }
  return %r : f32
}

// -----

// CHECK-LABEL: func.func @digits(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg1 into (2, 6) : index, index
// CHECK-NEXT: return %arg0, %c0, %arg0, %0#0, %0#1 : index, index, index, index, index
func.func @digits(%a: index, %b: index) -> (index, index, index, index, index) {
  %d:3 = affine.delinearize_index %a into (5, 1, 7) : index, index, index
  %again = affine.linearize_index [%d#0, %d#2] by (5, 7) : index
  %l = affine.linearize_index disjoint [%a, %b] by (3, 12) : index
  %e:3 = affine.delinearize_index %l into (3, 2, 6) : index, index, index
  return %again, %d#1, %e#0, %e#1, %e#2 : index, index, index, index, index
}

// -----

// CHECK-LABEL: func.func @division_by_zero(
// CHECK-NEXT: %0 = ub.poison : index
// CHECK-NEXT: return %0
func.func @division_by_zero() -> index {
  %c0 = arith.constant 0 : index
  %x = affine.apply affine_map<()[s0] -> (5 floordiv s0 + 1)>()[%c0]
  return %x : index
}
