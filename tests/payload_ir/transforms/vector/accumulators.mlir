// RUN: transform-opt %s --transform-interpreter | FileCheck %s
// What has to hold before the lowerings, for a tile's accumulator to stay in registers and be stored without checks.

// CHECK-LABEL: @masked_accumulator_leaves_the_loop
// CHECK: vector.transfer_read
// CHECK: scf.for
// CHECK-NEXT: vector.mask
// CHECK-NEXT: scf.yield
// CHECK: vector.transfer_write
func.func @masked_accumulator_leaves_the_loop(
    %t: tensor<4xf32>, %v: vector<4xf32>, %x: f32, %mask: vector<4xi1>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c1 iter_args(%sums = %t) -> tensor<4xf32> {
    %old = vector.transfer_read %sums[%c0], %x, %mask {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
    %new = vector.mask %mask { vector.outerproduct %v, %x, %old : vector<4xf32>, f32 } : vector<4xi1> -> vector<4xf32>
    %next = vector.transfer_write %new, %sums[%c0], %mask {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @write_of_a_whole_slice_is_in_bounds
// CHECK: vector.transfer_write %arg2, %arg0[%arg3] {in_bounds = [true]}
func.func @write_of_a_whole_slice_is_in_bounds(
    %t: tensor<?xf32>, %s: tensor<4xf32>, %v: vector<4xf32>, %i: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %part = vector.transfer_write %v, %s[%c0] : vector<4xf32>, tensor<4xf32>
  %r = tensor.insert_slice %part into %t[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } : !transform.any_op
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %loop : !transform.any_op
    transform.yield
  }
}
