// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @read_of_a_pad(
//       CHECK:   vector.transfer_read %arg0[%c0], %arg1 : tensor<3xi32>, vector<4xi32>
func.func @read_of_a_pad(%t: tensor<3xi32>, %x: i32, %other: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<3xi32> to tensor<4xi32>
  %v = vector.transfer_read %p[%c0], %other {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
  return %v : vector<4xi32>
}

// CHECK-LABEL: func @pad_on_both_sides(
//       CHECK:   %[[FILLED:.*]] = linalg.fill ins(%arg1 : i32)
//       CHECK:   tensor.insert_slice %arg0 into %[[FILLED]][2] [%{{.*}}] [1]
func.func @pad_on_both_sides(%t: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %p = tensor.pad %t low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %p : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.pad_vectorization
      transform.apply_patterns.linalg.decompose_pad
    } : !transform.any_op
    transform.yield
  }
}
