// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --resolve-shaped-type-result-dims --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --resolve-ranked-shaped-type-result-dims --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @through_a_pad_and_a_matmul(
//   CHECK-NOT:   linalg.matmul
//       CHECK:   %[[N:.*]] = tensor.dim %arg1, %c1
//       CHECK:   affine.apply affine_map<()[s0] -> (s0 + 3)>()[%[[N]]]
func.func @through_a_pad_and_a_matmul(%a: tensor<2x2xi32>, %b: tensor<2x?xi32>, %c: tensor<2x?xi32>, %x: i32) -> index {
  %c1 = arith.constant 1 : index
  %m = linalg.matmul ins(%a, %b : tensor<2x2xi32>, tensor<2x?xi32>) outs(%c : tensor<2x?xi32>) -> tensor<2x?xi32>
  %p = tensor.pad %m low[0, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<2x?xi32> to tensor<2x?xi32>
  %n = tensor.dim %p, %c1 : tensor<2x?xi32>
  return %n : index
}

// CHECK-LABEL: func @through_reshapes(
//       CHECK:   affine.apply affine_map<()[s0] -> (s0 * 6)>()[%arg1]
func.func @through_reshapes(%t: tensor<?x3xi32>, %half: index) -> index {
  %c0 = arith.constant 0 : index
  %e = tensor.expand_shape %t [[0, 1], [2]] output_shape [%half, 2, 3] : tensor<?x3xi32> into tensor<?x2x3xi32>
  %flat = tensor.collapse_shape %e [[0, 1, 2]] : tensor<?x2x3xi32> into tensor<?xi32>
  %n = tensor.dim %flat, %c0 : tensor<?xi32>
  return %n : index
}

// CHECK-LABEL: func @shared_output(
//       CHECK:   tensor.dim %arg0
func.func @shared_output(%t: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %r = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<?xindex> {
    %n = tensor.dim %out, %c0 : tensor<?xindex>
    %part = tensor.from_elements %n : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xindex> into tensor<?xindex>
    }
  }
  return %r : tensor<?xindex>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } : !transform.any_op
    transform.yield
  }
}
