// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @lane_of_eight(
//   CHECK-DAG:   %[[FOUR:.*]] = arith.constant 4 : index
//   CHECK-DAG:   %[[OPEN:.*]] = affine.min affine_map<()[s0] -> ({{.*}}s0 * -4 + 31
//   CHECK-DAG:   %[[NEXT:.*]] = affine.apply affine_map<()[s0] -> (s0 + 1)>
//       CHECK:   return %[[FOUR]], %[[OPEN]], %[[NEXT]]
func.func @lane_of_eight(%id: index) -> (index, index, index) {
  %c7 = arith.constant 7 : index
  %lane = arith.andi %id, %c7 : index
  %full = affine.min affine_map<()[lane] -> (32 - 4 * lane, 4)>()[%lane]
  %open = affine.min affine_map<()[lane] -> (31 - 4 * lane, 4)>()[%lane]
  %next = affine.max affine_map<()[lane, size] -> (lane + 1, size - 3)>()[%lane, %full]
  return %full, %open, %next : index, index, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %extrema = transform.structured.match ops{["affine.min", "affine.max"]} in %root : (!transform.any_op) -> !transform.any_op
    %lane = transform.structured.match ops{["arith.andi"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_bounded_affine_ops %extrema with [%lane : !transform.any_op] within [0] and [8] : !transform.any_op
    transform.yield
  }
}
