// RUN: transform-opt %s --transform-interpreter --check-strict 2>/dev/null | FileCheck %s

// CHECK: %[[ZERO:.*]] = complex.constant [0.000000e+00 : f32, 0.000000e+00 : f32]
// CHECK: tensor.pad %arg0
// CHECK: tensor.yield %[[ZERO]]
// CHECK: linalg.dot ins({{.*}} : tensor<8xcomplex<f32>>, tensor<8xcomplex<f32>>)
!row = tensor<5xcomplex<f32>>
!sum = tensor<complex<f32>>
func.func @dot(%a: !row, %b: !row, %c: !sum) -> !sum {
  %sum = linalg.dot ins(%a, %b : !row, !row) outs(%c : !sum) -> !sum
  return %sum : !sum
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %dot = transform.structured.match ops{["linalg.dot"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %dot pad_to_multiple_of [8] {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
