// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --check --check-strict | FileCheck %s

!op = !transform.any_op
!t = tensor<8x8xi32>

// CHECK-LABEL: @jams_tiles_of_a_tensor
//       CHECK:   scf.for
//  CHECK-NEXT:     scf.for {{.*}} -> (tensor<8x8xi32>)
// CHECK-COUNT-3:     linalg.matmul
//       CHECK:       scf.yield
//       CHECK:   scf.for
//       CHECK:     linalg.matmul
func.func @jams_tiles_of_a_tensor(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %m : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [1, 0, 4] : (!op) -> (!op, !op, !op)
    transform.loop.unroll_and_jam %loops#0 {factor = 3} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The second copy starts from 0, and no partial sum promises not to overflow.
// CHECK-LABEL: @splits_a_sum
//       CHECK:   %[[ZERO:.*]] = arith.constant 0 : i32
//       CHECK:   %[[R:.*]]:2 = affine.for {{.*}} step 2 iter_args(%{{.*}} = %arg1, %{{.*}} = %[[ZERO]])
//   CHECK-NOT:   nsw
//       CHECK:   arith.addi %[[R]]#0, %[[R]]#1
func.func @splits_a_sum(%m: memref<4x3xi32>, %init: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%outer = %init) -> i32 {
    %row = affine.for %j = 0 to 3 iter_args(%sum = %outer) -> i32 {
      %x = affine.load %m[%i, %j] : memref<4x3xi32>
      %new = arith.addi %sum, %x overflow<nsw> : i32
      affine.yield %new : i32
    }
    affine.yield %row : i32
  } {outer}
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %loop = transform.structured.match attributes {outer} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %loop {factor = 2} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The terms are loaded ahead, but the total is loaded only once the last iteration has stored it.
// CHECK-LABEL: @pipelines_around_a_recurrence
//       CHECK:   scf.if
//       CHECK:     memref.load %arg0
//       CHECK:     scf.for {{.*}} iter_args(
//       CHECK:       %[[TOTAL:.*]] = memref.load %arg1
//       CHECK:       %[[NEW:.*]] = arith.addi %[[TOTAL]]
//       CHECK:       memref.store %[[NEW]]
//       CHECK:   else
//  CHECK-NEXT:     scf.for
func.func @pipelines_around_a_recurrence(%terms: memref<?xi32>, %total: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %terms, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %term = memref.load %terms[%i] : memref<?xi32>
    %old = memref.load %total[] : memref<i32>
    %new = arith.addi %old, %term : i32
    memref.store %new, %total[] : memref<i32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    %kernel = transform.loop.pipeline %loop : (!transform.op<"scf.for">) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The counter crosses the sign bit, and `upper - lower + step` does not fit.
// CHECK-LABEL: @pipelines_a_narrow_counter
//       CHECK:   scf.for unsigned {{.*}} -> (i8, i8, i8)
func.func @pipelines_a_narrow_counter(%init: i8) -> i8 {
  %lower = arith.constant 3 : i8
  %upper = arith.constant 250 : i8
  %step = arith.constant 50 : i8
  %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%hash = %init) -> i8 : i8 {
    %square = arith.muli %i, %i : i8
    %cube = arith.muli %square, %i : i8
    %new = arith.xori %hash, %cube : i8
    scf.yield %new : i8
  }
  return %r : i8
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    %kernel = transform.loop.pipeline %loop : (!transform.op<"scf.for">) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<8x8xi32>

// CHECK-LABEL: @subset_hoisting_pass
//       CHECK:   scf.for {{.*}} -> (tensor<8x8xi32>, tensor<2x8xi32>)
func.func @subset_hoisting_pass(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %m : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [2, 0, 4] : (!op) -> (!op, !op, !op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %same = transform.apply_registered_pass "loop-invariant-subset-hoisting" to %f : (!op) -> !op
    transform.yield
  }
}
