// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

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

// -----

func.func @f(%id: index, %x: i32) -> (index, i32) {
  // expected-note @below {{multiple/non-index result}}
  %twice = arith.addi %x, %x : i32
  %least = affine.min affine_map<()[id] -> (id, 4)>()[%id]
  return %least, %twice : index, i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %extrema = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    %bounded = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{single-result index-typed ops}}
    transform.affine.simplify_bounded_affine_ops %extrema with [%bounded : !transform.any_op] within [0] and [8] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%id: index, %x: i32) -> (index, i32) {
  %twice = arith.addi %x, %x : i32
  %least = affine.min affine_map<()[id] -> (id, 4)>()[%id]
  return %least, %twice : index, i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %extrema = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    %bounded = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{incorrect number of upper bounds, expected 1 but found 2}}
    transform.affine.simplify_bounded_affine_ops %extrema with [%bounded : !transform.any_op] within [0] and [8, 9] : !transform.any_op
    transform.yield
  }
}
