// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --check --check-strict | FileCheck %s

!op = !transform.any_op
// CHECK-LABEL: @surely_runs
//       CHECK:   %[[FIRST:.*]] = vector.extract
//  CHECK-NEXT:   %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[ROW:.*]] = %[[FIRST]]) -> (vector<4xi32>)
//  CHECK-NEXT:     arith.addi %[[ROW]], %[[ROW]]
//       CHECK:   vector.broadcast %[[LAST]]
func.func @surely_runs(%init: vector<3x4xi32>, %n: index) -> vector<3x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%all = %init) -> vector<3x4xi32> {
    %row = vector.extract %all[1] : vector<4xi32> from vector<3x4xi32>
    %twice = arith.addi %row, %row : vector<4xi32>
    %rows = vector.broadcast %twice : vector<4xi32> to vector<3x4xi32>
    scf.yield %rows : vector<3x4xi32>
  }
  return %r : vector<3x4xi32>
}

// CHECK-LABEL: @may_be_empty
//       CHECK:   scf.if
//       CHECK:     scf.for {{.*}} -> (vector<4xi32>)
//       CHECK:     vector.broadcast
//       CHECK:   else
//  CHECK-NEXT:     scf.yield %arg0
func.func @may_be_empty(%init: vector<3x4xi32>, %n: index) -> vector<3x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%all = %init) -> vector<3x4xi32> {
    %row = vector.extract %all[1] : vector<4xi32> from vector<3x4xi32>
    %twice = arith.addi %row, %row : vector<4xi32>
    %rows = vector.broadcast %twice : vector<4xi32> to vector<3x4xi32>
    scf.yield %rows : vector<3x4xi32>
  }
  return %r : vector<3x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %same = transform.structured.hoist_redundant_vector_broadcasts %functions : (!op) -> !op
    transform.yield
  }
}
