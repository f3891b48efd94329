// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @pad_of_a_shared_constant(
//       CHECK:   dense<{{\[\[}}9, 9, 9], [1, 2, 9], [3, 4, 9]]> : tensor<3x3xi32>
//   CHECK-NOT:   tensor.pad
func.func @pad_of_a_shared_constant() -> (tensor<3x3xi32>, tensor<2x2xi32>) {
  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %x = arith.constant 9 : i32
  %p = tensor.pad %t low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<2x2xi32> to tensor<3x3xi32>
  return %p, %t : tensor<3x3xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: func @pad_of_a_splat(
//       CHECK:   dense<[false, true, true]>
func.func @pad_of_a_splat() -> tensor<3xi1> {
  %t = arith.constant dense<true> : tensor<2xi1>
  %x = arith.constant false
  %p = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i1
  } : tensor<2xi1> to tensor<3xi1>
  return %p : tensor<3xi1>
}

// CHECK-LABEL: func @generate(
//  CHECK-NEXT:   arith.constant dense<7> : tensor<2x3xi32>
func.func @generate() -> tensor<2x3xi32> {
  %t = tensor.generate {
  ^bb0(%i: index, %j: index):
    %x = arith.constant 7 : i32
    tensor.yield %x : i32
  } : tensor<2x3xi32>
  return %t : tensor<2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.rewrite_as_constant aggressive
    } : !transform.any_op
    transform.yield
  }
}
