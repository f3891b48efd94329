// RUN: transform-opt %s --transform-interpreter --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @other_argument(
//       CHECK:   %[[FIRST:.*]] = vector.transfer_read
//       CHECK:   %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %[[FIRST]])
//       CHECK:     %[[NEW:.*]] = arith.addi %[[OLD]], %[[OLD]]
//       CHECK:     scf.yield %[[NEW]]
//       CHECK:   vector.transfer_write %[[LAST]]
func.func @other_argument(%buffer: memref<?xi32>, %n: index, %pad: i32, %other: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    %seen = memref.load %other[%c0] : memref<?xi32>
    vector.print %seen : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @next_elements(
//       CHECK:   %[[FIRST:.*]] = vector.transfer_read
//       CHECK:   %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %[[FIRST]])
//       CHECK:     %[[NEW:.*]] = arith.addi %[[OLD]], %[[OLD]]
//       CHECK:     scf.yield %[[NEW]]
//       CHECK:   vector.transfer_write %[[LAST]]
func.func @next_elements(%buffer: memref<?xi32>, %n: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    %c2 = arith.constant 2 : index
    vector.transfer_write %new, %buffer[%c2] : vector<2xi32>, memref<?xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @overlapping_elements(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @overlapping_elements(%buffer: memref<?xi32>, %n: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    vector.transfer_write %new, %buffer[%c1] : vector<2xi32>, memref<?xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @selected_alias(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @selected_alias(%buffer: memref<?xi32>, %n: index, %pad: i32, %spare: memref<?xi32>, %which: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %other = arith.select %which, %buffer, %spare : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    %seen = memref.load %other[%c0] : memref<?xi32>
    vector.print %seen : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @passed_twice(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @passed_twice(%buffer: memref<?xi32>, %n: index, %pad: i32, %other: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    %seen = memref.load %other[%c0] : memref<?xi32>
    vector.print %seen : i32
  }
  return
}
func.func @caller(%b: memref<?xi32>, %n: index, %pad: i32) {
  call @passed_twice(%b, %n, %pad, %b) : (memref<?xi32>, index, i32, memref<?xi32>) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @call_may_see_it(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @call_may_see_it(%buffer: memref<?xi32>, %n: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
    func.call @peek() : () -> ()
  }
  return
}
func.func private @peek()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @padding_would_move(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @padding_would_move(%buffer: memref<?xi32>, %n: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad : memref<?xi32>, vector<2xi32>
    %new = vector.shuffle %old, %old [1, 0] : vector<2xi32>, vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] : vector<2xi32>, memref<?xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @may_not_run(
//       CHECK:   scf.for
//  CHECK-NEXT:     vector.transfer_read
func.func @may_not_run(%buffer: memref<?xi32>, %n: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %old = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<2xi32>
    %new = arith.addi %old, %old : vector<2xi32>
    vector.transfer_write %new, %buffer[%c0] {in_bounds = [true]} : vector<2xi32>, memref<?xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_redundant_vector_transfers %op {verify_non_zero_trip} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
