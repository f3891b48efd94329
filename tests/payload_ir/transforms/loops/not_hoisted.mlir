// RUN: transform-opt %s --transform-interpreter | FileCheck %s

// The second slice runs backwards from 5, so both hold elements 2 and 3.
// CHECK-LABEL: func @backwards(
//   CHECK-NOT:   tensor.extract_slice
//       CHECK:   scf.for
// CHECK-COUNT-2:   tensor.extract_slice
func.func @backwards(%t: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %t) -> (tensor<8xf32>) {
    %a = tensor.extract_slice %acc[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %a2 = arith.addf %a, %a : tensor<4xf32>
    %u = tensor.insert_slice %a2 into %acc[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
    %b = tensor.extract_slice %u[5] [4] [-1] : tensor<8xf32> to tensor<4xf32>
    %b2 = arith.mulf %b, %b : tensor<4xf32>
    %v = tensor.insert_slice %b2 into %u[5] [4] [-1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %v : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// Read as unsigned, the lower bound is the greatest index, so the loop never runs.
// CHECK-LABEL: func @unsigned(
//   CHECK-NOT:   vector.transfer_read
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @unsigned(%m: memref<?xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %huge = arith.constant -1 : index
  scf.for unsigned %i = %huge to %c1 step %c1 {
    %v = vector.transfer_read %m[%c0], %pad : memref<?xf32>, vector<4xf32>
    %w = arith.addf %v, %v : vector<4xf32>
    vector.transfer_write %w, %m[%c0] : vector<4xf32>, memref<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %l : !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f {verify_non_zero_trip} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
