// RUN: transform-opt %s --lower-vector-multi-reduction | FileCheck %s --check-prefixes=CHECK,PARALLEL
// RUN: transform-opt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | FileCheck %s --check-prefixes=CHECK,ROWS

// CHECK-LABEL: @sums_of_rows
// PARALLEL: vector.transpose
// PARALLEL-COUNT-3: arith.addf {{.*}} : vector<2xf32>
// ROWS-COUNT-2: vector.reduction <add>, {{.*}} : vector<3xf32> into f32
func.func @sums_of_rows(%v: vector<2x3xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x3xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// A scalable dimension stays inside, whatever the strategy.
// CHECK-LABEL: @scalable_rows
// CHECK-COUNT-2: vector.reduction <add>, {{.*}} : vector<[4]xf32> into f32
func.func @scalable_rows(%v: vector<2x[4]xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x[4]xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @no_dimension_still_accumulates
// CHECK: arith.addf %arg0, %arg1
func.func @no_dimension_still_accumulates(%v: vector<2xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %v, %acc [] : vector<2xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @arith_has_no_unsigned_integers
// CHECK: vector.multi_reduction
func.func @arith_has_no_unsigned_integers(%v: vector<2x3xui8>, %acc: vector<2xui8>) -> vector<2xui8> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x3xui8> to vector<2xui8>
  return %r : vector<2xui8>
}
