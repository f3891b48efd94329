// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

// The load stays before the store that overwrites it.
// CHECK-LABEL: @one_lane
// CHECK: %[[X:.*]] = memref.load %arg0[%c3]
// CHECK: memref.store %arg1, %arg0[%c2]
// CHECK: return %[[X]]
func.func @one_lane(%m: memref<8xf32>, %x: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %v = vector.load %m[%c2] : memref<8xf32>, vector<4xf32>
  %lane = vector.broadcast %x : f32 to vector<1xf32>
  vector.store %lane, %m[%c2] : memref<8xf32>, vector<1xf32>
  %r = vector.extract %v[1] : f32 from vector<4xf32>
  return %r : f32
}

// CHECK-LABEL: @late_position
// CHECK: vector.load
func.func @late_position(%m: memref<8xf32>, %i: index) -> f32 {
  %c4 = arith.constant 4 : index
  %v = vector.load %m[%c4] : memref<8xf32>, vector<4xf32>
  %at = arith.remui %i, %c4 : index
  %r = vector.extract %v[%at] : f32 from vector<4xf32>
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.sink_mem_ops
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @outer_product
// CHECK-NEXT: vector.outerproduct %arg0, %arg1 : vector<2xi32>, vector<3xi32>
func.func @outer_product(%a: vector<2xi32>, %b: vector<3xi32>) -> vector<2x3xi32> {
  %rows = vector.broadcast %b : vector<3xi32> to vector<2x3xi32>
  %turned = vector.broadcast %a : vector<2xi32> to vector<3x2xi32>
  %columns = vector.transpose %turned, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %r = arith.muli %rows, %columns : vector<2x3xi32>
  return %r : vector<2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.elementwise_to_vector
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @narrow_transpose
// CHECK: vector.transpose {{.*}} : vector<2x4xi8> to vector<4x2xi8>
func.func @narrow_transpose(%v: vector<2x4xi4>) -> vector<4x2xi4> {
  %r = vector.transpose %v, [1, 0] : vector<2x4xi4> to vector<4x2xi4>
  return %r : vector<4x2xi4>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.rewrite_narrow_types
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @masked_unit_reduction
// CHECK: %[[MASK:.*]] = vector.shape_cast %arg3 : vector<1x4xi1> to vector<4xi1>
// CHECK: vector.mask %[[MASK]] { vector.contract {{.*}} %arg0, %arg1, %arg2
func.func @masked_unit_reduction(%a: vector<4xi32>, %b: vector<4xi32>, %c: i32, %mask: vector<1x4xi1>) -> i32 {
  %x = vector.broadcast %a : vector<4xi32> to vector<1x4xi32>
  %y = vector.broadcast %b : vector<4xi32> to vector<1x4xi32>
  %r = vector.mask %mask {
    vector.contract {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]
    } %x, %y, %c : vector<1x4xi32>, vector<1x4xi32> into i32
  } : vector<1x4xi1> -> i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.reduction_to_contract
    } : !transform.any_op
    transform.yield
  }
}
