// RUN: transform-opt %s --canonicalize --check --verify-diagnostics | FileCheck %s

// The first index tells the rows apart, whatever the second is.
// CHECK-LABEL: @past_a_dynamic_insert
// CHECK-NEXT: vector.extract %arg0[0]
func.func @past_a_dynamic_insert(%v: vector<2x4xf32>, %x: f32, %i: index) -> vector<4xf32> {
  %c4 = arith.constant 4 : index
  %at = arith.remui %i, %c4 : index
  %w = vector.insert %x, %v[1, %at] : f32 into vector<2x4xf32>
  %r = vector.extract %w[0] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @row_that_was_changed_in_part
// CHECK: %[[LAST:.*]] = vector.insert %arg1, %{{.*}} [1, 2]
// CHECK: vector.extract %[[LAST]][0]
func.func @row_that_was_changed_in_part(%v: vector<2x4xf32>, %x: f32) -> vector<4xf32> {
  %u = vector.insert %x, %v[0, 1] : f32 into vector<2x4xf32>
  %w = vector.insert %x, %u[1, 2] : f32 into vector<2x4xf32>
  %r = vector.extract %w[0] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @only_row
// CHECK-NEXT: vector.shape_cast %arg0 : vector<3x4xf32> to vector<12xf32>
func.func @only_row(%v: vector<3x4xf32>, %i: index) -> vector<12xf32> {
  %w = vector.shape_cast %v : vector<3x4xf32> to vector<1x12xf32>
  %c0 = arith.constant 0 : index
  %low = arith.maxsi %i, %c0 : index
  %zero = arith.minsi %low, %c0 : index
  %r = vector.extract %w[%zero] : vector<12xf32> from vector<1x12xf32>
  return %r : vector<12xf32>
}
