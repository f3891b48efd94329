// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @expansion_of_a_row(
//  CHECK-NEXT:   tensor.extract_slice %arg0[2, 0] [1, 4] [1, 1] : tensor<3x4xi32> to tensor<1x4xi32>
//  CHECK-NEXT:   return
func.func @expansion_of_a_row(%t: tensor<3x4xi32>) -> tensor<1x4xi32> {
  %row = tensor.extract_slice %t[2, 0] [1, 4] [1, 1] : tensor<3x4xi32> to tensor<4xi32>
  %r = tensor.expand_shape %row [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>
  return %r : tensor<1x4xi32>
}

// CHECK-LABEL: func @expansion_that_splits_the_row(
//       CHECK:   tensor.expand_shape
func.func @expansion_that_splits_the_row(%t: tensor<4x4xi32>) -> tensor<2x2xi32> {
  %row = tensor.extract_slice %t[2, 0] [1, 4] [1, 1] : tensor<4x4xi32> to tensor<4xi32>
  %r = tensor.expand_shape %row [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: func @collapse_of_a_column(
//  CHECK-NEXT:   tensor.extract_slice %arg0[0, 1] [%arg1, 1] [1, 1] : tensor<9x4xi32> to tensor<?xi32>
//  CHECK-NEXT:   return
func.func @collapse_of_a_column(%t: tensor<9x4xi32>, %n: index) -> tensor<?xi32> {
  %column = tensor.extract_slice %t[0, 1] [%n, 1] [1, 1] : tensor<9x4xi32> to tensor<?x1xi32>
  %r = tensor.collapse_shape %column [[0, 1]] : tensor<?x1xi32> into tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: func @insertions_of_reshapes(
//  CHECK-NEXT:   tensor.insert_slice %arg0 into %arg2[0, 0] [1, 4]
//  CHECK-NEXT:   tensor.insert_slice %arg1 into %{{.*}}[2, 0] [1, 4]
func.func @insertions_of_reshapes(%a: tensor<1x4xi32>, %b: tensor<4xi32>, %t: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<1x4xi32> into tensor<4xi32>
  %0 = tensor.insert_slice %flat into %t[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<3x4xi32>
  %row = tensor.expand_shape %b [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>
  %1 = tensor.insert_slice %row into %0[2, 0] [1, 4] [1, 1] : tensor<1x4xi32> into tensor<3x4xi32>
  return %1 : tensor<3x4xi32>
}

// CHECK-LABEL: func @added_and_dropped_again(
//  CHECK-NEXT:   tensor.extract_slice %arg0[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
func.func @added_and_dropped_again(%t: tensor<4xi32>, %d: tensor<1x4xi32>) -> tensor<2xi32> {
  %row = tensor.insert_slice %t into %d[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>
  %r = tensor.extract_slice %row[0, 1] [1, 2] [1, 1] : tensor<1x4xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: func @dropped_and_added_again(
//  CHECK-NEXT:   tensor.extract_slice %arg0[1, 2, 0] [1, 1, 4] [1, 1, 1] : tensor<2x3x4xi32> to tensor<1x4xi32>
//  CHECK-NEXT:   return
func.func @dropped_and_added_again(%t: tensor<2x3x4xi32>, %d: tensor<1x4xi32>) -> tensor<1x4xi32> {
  %flat = tensor.extract_slice %t[1, 2, 0] [1, 1, 4] [1, 1, 1] : tensor<2x3x4xi32> to tensor<4xi32>
  %r = tensor.insert_slice %flat into %d[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>
  return %r : tensor<1x4xi32>
}

// CHECK-LABEL: func @parallel_insertion_of_an_insertion(
//       CHECK:   tensor.parallel_insert_slice %arg0 into %{{.*}} [1, 4] [1, 1] : tensor<4xi32> into tensor<3x4xi32>
func.func @parallel_insertion_of_an_insertion(%s: tensor<4xi32>, %d: tensor<1x4xi32>, %t: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %r = scf.forall (%i) in (3) shared_outs(%out = %t) -> tensor<3x4xi32> {
    %row = tensor.insert_slice %s into %d[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 4] [1, 1] : tensor<1x4xi32> into tensor<3x4xi32>
    }
  }
  return %r : tensor<3x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.reassociative_reshape_folding
      transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } : !transform.any_op
    transform.yield
  }
}
