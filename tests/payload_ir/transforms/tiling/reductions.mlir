// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --canonicalize --cse --split-input-file --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @partial_sums_may_overflow
// CHECK: linalg.fill ins(%c0_i32 : i32) outs(%{{.*}} : tensor<3x4xi32>)
// CHECK-NOT: nsw
// CHECK: linalg.reduce {{.*}} outs(%arg1 : tensor<3xi32>) dimensions = [1]
// CHECK-NOT: nsw
// CHECK: return
func.func @partial_sums_may_overflow(%a: tensor<3x4x6xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce ins(%a : tensor<3x4x6xi32>) outs(%b : tensor<3xi32>) dimensions = [1, 2] (%x: i32, %old: i32) {
    %new = arith.addi %x, %old overflow<nsw> : i32
    linalg.yield %new : i32
  }
  return %0 : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_maximum_for_each_thread
// CHECK: linalg.fill ins(%c-2147483648_i32 : i32) outs(%{{.*}} : tensor<3x2xi32>)
// CHECK: scf.forall (%{{.*}}) in (2)
func.func @one_maximum_for_each_thread(%a: tensor<3x4x6xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce ins(%a : tensor<3x4x6xi32>) outs(%b : tensor<3xi32>) dimensions = [1, 2] (%x: i32, %old: i32) {
    %new = arith.maxsi %x, %old : i32
    linalg.yield %new : i32
  }
  return %0 : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.tile_reduction_using_forall %op by num_threads = [0, 2, 0] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @threads_take_tiles_in_turn
// CHECK: scf.forall (%[[THREAD:.*]]) in (2)
// CHECK: %[[FIRST:.*]] = affine.apply affine_map<(d0) -> (d0 * 3)>(%[[THREAD]])
// CHECK: scf.for %[[AT:.*]] = %[[FIRST]] to %c14 step %c6
// CHECK: affine.min affine_map<(d0) -> (-d0 + 14, 3)>(%[[AT]])
// CHECK: linalg.reduce ins(%{{.*}} : tensor<3x2xi32>) outs(%arg1 : tensor<3xi32>)
func.func @threads_take_tiles_in_turn(%a: tensor<3x14xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce { arith.addi } ins(%a : tensor<3x14xi32>) outs(%b : tensor<3xi32>) dimensions = [1]
  return %0 : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.tile_reduction_using_forall %op by num_threads = [0, 2] tile_sizes = [0, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A constant subscript leaves the other rows of the init as they are.
// CHECK-LABEL: @one_row_of_the_init
// CHECK: linalg.reduce {{.*}} outs(%arg1 : tensor<3x5xi32>)
func.func @one_row_of_the_init(%a: tensor<9x5xi32>, %b: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(k, j) -> (k, j)>, affine_map<(k, j) -> (1, j)>], iterator_types = ["reduction", "parallel"]}
      ins(%a : tensor<9x5xi32>) outs(%b : tensor<3x5xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.muli %x, %old : i32
    linalg.yield %new : i32
  } -> tensor<3x5xi32>
  return %0 : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill, %tiled, %merge, %loop = transform.structured.tile_reduction_using_forall %op by tile_sizes = [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.tile_reduction_using_for %tiled by tile_sizes = [3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
