// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --canonicalize --cse --split-input-file --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @fill_joins_parallel_tiles
// CHECK-NOT: linalg.fill
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg2)
// CHECK: linalg.fill
func.func @fill_joins_parallel_tiles(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %seed = arith.constant 7 : i32
  %init = linalg.fill ins(%seed : i32) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%init : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.fuse %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @fill_stays_before_a_tiled_reduction
// CHECK: %[[INIT:.*]] = linalg.fill
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[INIT]])
// CHECK-NOT: linalg.fill
// CHECK: return
func.func @fill_stays_before_a_tiled_reduction(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %seed = arith.constant 7 : i32
  %init = linalg.fill ins(%seed : i32) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%init : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.fuse %op tile_sizes [4, 0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @fill_joins_a_nest_of_dynamic_tiles
// CHECK-NOT: linalg.fill
// CHECK-COUNT-2: scf.for
// CHECK: linalg.fill
func.func @fill_joins_a_nest_of_dynamic_tiles(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %a, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %b, %c1 : tensor<?x?xi32>
  %c = tensor.empty(%rows, %columns) : tensor<?x?xi32>
  %seed = arith.constant 7 : i32
  %init = linalg.fill ins(%seed : i32) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xi32>, tensor<?x?xi32>) outs(%init : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop:2 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.fuse_into_containing_op %fill into %loop#0 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The loops count the rows of %a. Only the matmul that they replace said that %c has as many.
// CHECK-LABEL: @fill_joins_tiles_that_another_operand_counts
// CHECK-NOT: linalg.fill
// CHECK: scf.forall {{.*}} shared_outs(%{{.*}} = %arg2)
// CHECK: linalg.fill
func.func @fill_joins_tiles_that_another_operand_counts(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %seed = arith.constant 7 : i32
  %init = linalg.fill ins(%seed : i32) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xi32>, tensor<?x?xi32>) outs(%init : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %op num_threads [3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    transform.structured.fuse_into_containing_op %fill into %loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @the_loop_also_gives_an_input_to_later_users
// CHECK-NOT: linalg.generic
// CHECK: %[[BOTH:.*]]:2 = scf.forall
// CHECK: linalg.generic
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @the_loop_also_gives_an_input_to_later_users(%a: tensor<7xi32>, %b: tensor<?xi32>, %c: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %squares = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : tensor<?xi32>) {
  ^bb0(%old: i32):
    %new = arith.muli %old, %old : i32
    linalg.yield %new : i32
  } -> tensor<?xi32>
  %sums = linalg.add ins(%a, %squares : tensor<7xi32>, tensor<?xi32>) outs(%c : tensor<?xi32>) -> tensor<?xi32>
  return %sums, %squares : tensor<?xi32>, tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %producer = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.structured.fuse_into_containing_op %producer into %loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @each_partial_result_is_filled_by_its_own_tile
// CHECK-NOT: linalg.fill
// CHECK: scf.forall
// CHECK: linalg.fill
func.func @each_partial_result_is_filled_by_its_own_tile(%a: tensor<3x?xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce { arith.addi } ins(%a : tensor<3x?xi32>) outs(%b : tensor<3xi32>) dimensions = [1]
  return %0 : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    %fill, %tiled, %merge, %loop = transform.structured.tile_reduction_using_forall %op by tile_sizes = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.fuse_into_containing_op %fill into %loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
