// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @chain
// CHECK: %[[V:.*]] = vector.transfer_read {{.*}} vector<4xi32>
// CHECK: %[[SUM:.*]] = arith.addi %[[V]], %[[V]] : vector<4xi32>
// CHECK: vector.transfer_write %[[SUM]]
func.func @chain(%m: memref<2x4xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad : memref<2x4xi32>, vector<1x4xi32>
  %sum = arith.addi %v, %v : vector<1x4xi32>
  vector.transfer_write %sum, %m[%c0, %c0] : vector<1x4xi32>, memref<2x4xi32>
  return
}

// Without its dimension in the vector, the row would not be checked.
// CHECK-LABEL: @row_past_the_end
// CHECK: vector.transfer_read {{.*}} vector<1x4xi32>
func.func @row_past_the_end(%m: memref<2x4xi32>, %pad: i32) -> vector<1x4xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = vector.transfer_read %m[%c2, %c0], %pad : memref<2x4xi32>, vector<1x4xi32>
  return %v : vector<1x4xi32>
}

// The mask follows the loops, of which the unit one is the second.
// CHECK-LABEL: @masked_contraction
// CHECK: vector.transpose %arg3, [1, 0, 2] : vector<2x1x3xi1> to vector<1x2x3xi1>
// CHECK: vector.contract {{.*}} : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
func.func @masked_contraction(%a: vector<2x3xi32>, %b: vector<3x1xi32>, %c: vector<1x2xi32>, %mask: vector<2x1x3xi1>)
    -> vector<1x2xi32> {
  %r = vector.mask %mask {
    vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %a, %b, %c : vector<2x3xi32>, vector<3x1xi32> into vector<1x2xi32>
  } : vector<2x1x3xi1> -> vector<1x2xi32>
  return %r : vector<1x2xi32>
}

// CHECK-LABEL: @parts
// CHECK: vector.extract_strided_slice {{.*}} : vector<3x4xi32> to vector<2x4xi32>
// CHECK: vector.insert_strided_slice {{.*}} : vector<2x4xi32> into vector<3x4xi32>
// CHECK: vector.insert {{.*}} [2] : vector<4xi32> into vector<3x4xi32>
// CHECK: vector.constant_mask [2, 3] : vector<3x4xi1>
func.func @parts(%v: vector<1x3x4xi32>, %row: vector<4xi32>) -> (vector<1x3x4xi32>, vector<1x3x4xi1>) {
  %part = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]}
    : vector<1x3x4xi32> to vector<1x2x4xi32>
  %moved = vector.insert_strided_slice %part, %v {offsets = [0, 0, 0], strides = [1, 1, 1]}
    : vector<1x2x4xi32> into vector<1x3x4xi32>
  %r = vector.insert %row, %moved[0, 2] : vector<4xi32> into vector<1x3x4xi32>
  %mask = vector.constant_mask [1, 2, 3] : vector<1x3x4xi1>
  return %r, %mask : vector<1x3x4xi32>, vector<1x3x4xi1>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @carried
// CHECK: scf.for {{.*}} -> (vector<2x3xi32>)
// CHECK-NEXT: %[[SUM:.*]] = arith.addi {{.*}} : vector<2x3xi32>
// CHECK-NEXT: scf.yield %[[SUM]]
// CHECK: vector.transpose %{{.*}}, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
func.func @carried(%v: vector<2x1x3xi32>) -> vector<3x2x1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %v) -> vector<2x1x3xi32> {
    %sum = arith.addi %x, %x : vector<2x1x3xi32>
    scf.yield %sum : vector<2x1x3xi32>
  }
  %t = vector.transpose %r, [2, 0, 1] : vector<2x1x3xi32> to vector<3x2x1xi32>
  return %t : vector<3x2x1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.drop_unit_dims_with_shape_cast
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @inner_vector
// CHECK: %[[VIEW:.*]] = memref.subview %arg0[0, 0, 0] [1, 3, 1] [1, 1, 1] : memref<1x3x1xi32> to memref<3xi32, strided<[1]>>
// CHECK: vector.transfer_read %[[VIEW]][%c0], %arg1 {in_bounds = [true]} : memref<3xi32, strided<[1]>>, vector<2xi32>
func.func @inner_vector(%m: memref<1x3x1xi32>, %pad: i32) -> vector<2x1xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0, %c0], %pad : memref<1x3x1xi32>, vector<2x1xi32>
  return %v : vector<2x1xi32>
}

// CHECK-LABEL: @other_unit_dimension
// CHECK-NOT: memref.subview
// CHECK: return
func.func @other_unit_dimension(%m: memref<4x1xi32>, %pad: i32) -> vector<1x4xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad : memref<4x1xi32>, vector<1x4xi32>
  return %v : vector<1x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @column
// CHECK: %[[VIEW:.*]] = memref.subview {{.*}} to memref<8xi32, strided<[1]>>
// CHECK: vector.transfer_write %{{.*}}, %[[VIEW]][%c6] : vector<4xi32>
func.func @column(%m: memref<8x1xi32>, %v: vector<4x1xi32>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  vector.transfer_write %v, %m[%c6, %c0] : vector<4x1xi32>, memref<8x1xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops
    } : !transform.any_op
    transform.yield
  }
}
