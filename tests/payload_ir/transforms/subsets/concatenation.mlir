// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @dynamic_then_static(
//       CHECK:   %[[FIRST:.*]] = tensor.insert_slice %arg0 into %{{.*}}[0, 0] [2, %[[N:.*]]] [1, 1]
//       CHECK:   tensor.insert_slice %arg1 into %[[FIRST]][0, %[[N]]] [2, 3] [1, 1]
func.func @dynamic_then_static(%a: tensor<2x?xi32>, %b: tensor<2x3xi32>) -> tensor<2x?xi32> {
  %r = tensor.concat dim(1) %a, %b : (tensor<2x?xi32>, tensor<2x3xi32>) -> tensor<2x?xi32>
  return %r : tensor<2x?xi32>
}

// CHECK-LABEL: func @nothing_at_the_end(
//  CHECK-NEXT:   return %arg0
func.func @nothing_at_the_end(%a: tensor<3xi32>, %b: tensor<0xi32>) -> tensor<3xi32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<3xi32>, tensor<0xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.decompose_concat
    } : !transform.any_op
    transform.yield
  }
}
