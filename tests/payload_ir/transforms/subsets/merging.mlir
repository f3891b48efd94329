// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --fold-tensor-subset-ops --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s --check-prefix=FOLD

// CHECK-LABEL: func @slice_of_a_slice(
//  CHECK-NEXT:   %0 = affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%arg1]
//  CHECK-NEXT:   tensor.extract_slice %arg0[3, %0] [1, 2] [1, 6] : tensor<4x20xi32> to tensor<2xi32>
func.func @slice_of_a_slice(%t: tensor<4x20xi32>, %i: index) -> tensor<2xi32> {
  %row = tensor.extract_slice %t[3, 1] [1, 9] [1, 2] : tensor<4x20xi32> to tensor<9xi32>
  %pair = tensor.extract_slice %row[%i] [2] [3] : tensor<9xi32> to tensor<2xi32>
  return %pair : tensor<2xi32>
}

// CHECK-LABEL: func @insertion_that_fills_its_destination(
//  CHECK-NEXT:   tensor.insert_slice %arg0 into %arg2[2, 1] [1, 3] [1, 1]
// FOLD-LABEL: func @insertion_that_fills_its_destination(
//  FOLD-NEXT:   tensor.insert_slice %arg0 into %arg2[2, 1] [1, 3] [1, 1]
func.func @insertion_that_fills_its_destination(%s: tensor<3xi32>, %row: tensor<1x3xi32>, %t: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %filled = tensor.insert_slice %s into %row[0, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<1x3xi32>
  %r = tensor.insert_slice %filled into %t[2, 1] [1, 3] [1, 1] : tensor<1x3xi32> into tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}

// CHECK-LABEL: func @insertion_that_leaves_an_element(
// CHECK-COUNT-2: tensor.insert_slice
// FOLD-LABEL: func @insertion_that_leaves_an_element(
// FOLD-COUNT-2: tensor.insert_slice
func.func @insertion_that_leaves_an_element(%s: tensor<2xi32>, %part: tensor<3xi32>, %t: tensor<4xi32>) -> tensor<4xi32> {
  %mixed = tensor.insert_slice %s into %part[1] [2] [1] : tensor<2xi32> into tensor<3xi32>
  %r = tensor.insert_slice %mixed into %t[0] [3] [1] : tensor<3xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !transform.any_op
    transform.yield
  }
}
