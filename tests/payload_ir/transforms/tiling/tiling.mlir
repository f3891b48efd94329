// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --canonicalize --cse --split-input-file --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @last_tile_is_smaller
// CHECK: scf.for %[[J:.*]] = %c0 to %c8 step %c2
// CHECK: scf.for %[[I:.*]] = %c0 to %c10 step %c4
// CHECK: %[[ROWS:.*]] = affine.min affine_map<(d0) -> (-d0 + 10, 4)>(%[[I]])
// CHECK: tensor.insert_slice %{{.*}}[%[[I]], %[[J]]] [%[[ROWS]], 2]
func.func @last_tile_is_smaller(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop:2 = transform.structured.tile_using_for %op tile_sizes [4, 2] interchange = [1, 0] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @each_result_has_its_own_op
// CHECK: linalg.matmul {tiled}
// CHECK: } {inner}
// CHECK: } {outer}
func.func @each_result_has_its_own_op(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop:2 = transform.structured.tile_using_for %op tile_sizes [5, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.annotate %tiled "tiled" : !transform.any_op
    transform.annotate %loop#0 "outer" : !transform.any_op
    transform.annotate %loop#1 "inner" : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @buffers
// CHECK: scf.forall (%{{.*}}) in (2)
// CHECK: memref.subview %arg2[%{{.*}}, 0] [5, 8]
// CHECK: } {mapping = [#gpu.block<x>]}
func.func @buffers(%a: memref<10x6xi32>, %b: memref<6x8xi32>, %c: memref<10x8xi32>) {
  linalg.matmul ins(%a, %b : memref<10x6xi32>, memref<6x8xi32>) outs(%c : memref<10x8xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [5] (mapping = [#gpu.block<x>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @spare_threads_get_nothing
// CHECK: scf.forall (%{{.*}}) in (7)
// CHECK: affine.min affine_map<(d0) -> (d0 * -2 + 10, 2)>
// CHECK: affine.max affine_map<(d0) -> (0, d0)>
func.func @spare_threads_get_nothing(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %count = transform.param.constant 7 -> !transform.param<i64>
    %tiled, %loop = transform.structured.tile_using_forall %op num_threads *(%count) : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @scalable
// CHECK: %[[STEP:.*]] = arith.muli %vscale, %c4
// CHECK: scf.for {{.*}} step %[[STEP]]
func.func @scalable(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [0, [4]] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @tiles_in_step_with_a_divisor
// CHECK: %[[AT:.*]] = affine.apply affine_map<(d0) -> (d0 floordiv 3)>
// CHECK: tensor.extract_slice %arg0[%[[AT]]] [2]
func.func @tiles_in_step_with_a_divisor(%a: tensor<4xi32>, %b: tensor<12xi32>) -> tensor<12xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xi32>) outs(%b : tensor<12xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<12xi32>
  return %0 : tensor<12xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [6] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @only_dynamic_loops_are_scalarized
// CHECK: linalg.matmul ins({{.*}} : tensor<1x6xi32>, tensor<6x8xi32>)
func.func @only_dynamic_loops_are_scalarized(%a: tensor<?x6xi32>, %b: tensor<6x8xi32>, %c: tensor<?x8xi32>) -> tensor<?x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x6xi32>, tensor<6x8xi32>) outs(%c : tensor<?x8xi32>) -> tensor<?x8xi32>
  return %0 : tensor<?x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.scalarize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @order_is_kept
// CHECK-COUNT-2: scf.for
func.func @order_is_kept(%a: tensor<3x4x6xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce ins(%a : tensor<3x4x6xi32>) outs(%b : tensor<3xi32>) dimensions = [1, 2] (%x: i32, %old: i32) {
    %new = arith.subi %x, %old : i32
    linalg.yield %new : i32
  }
  return %0 : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop:2 = transform.structured.tile_using_for %op tile_sizes [0, 1, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @two_tile_sizes
// CHECK: linalg.matmul {{.*}} -> tensor<6x8xi32>
// CHECK: linalg.matmul {{.*}} -> tensor<4x8xi32>
func.func @two_tile_sizes(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %low, %high, %point = transform.structured.multitile_sizes %op {dimension = 0, target_size = 4} : (!transform.any_op) -> !transform.param<i64>
    transform.structured.split %op after %point {dimension = 0} : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}

// -----

// CHECK-LABEL: @shrinking_chunks
// CHECK: linalg.matmul {{.*}} -> tensor<7x8xi32>
// CHECK: linalg.matmul {{.*}} -> tensor<2x8xi32>
// CHECK: linalg.matmul {{.*}} -> tensor<1x8xi32>
func.func @shrinking_chunks(%a: tensor<10x6xi32>, %b: tensor<6x8xi32>, %c: tensor<10x8xi32>) -> tensor<10x8xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xi32>, tensor<6x8xi32>) outs(%c : tensor<10x8xi32>) -> tensor<10x8xi32>
  return %0 : tensor<10x8xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %sizes, %chunks = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 7} : (!transform.any_op) -> !transform.any_op
    transform.structured.split %op after %chunks {dimension = 0, multiway} : !transform.any_op, !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_constant_size_is_not_scalarized
// CHECK-NOT: scf.for
// CHECK: linalg.fill
func.func @a_constant_size_is_not_scalarized(%a: memref<8xi32>, %x: i32) {
  %five = arith.constant 5 : index
  %part = memref.subview %a[0] [%five] [1] : memref<8xi32> to memref<?xi32, strided<[1]>>
  linalg.fill ins(%x : i32) outs(%part : memref<?xi32, strided<[1]>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.scalarize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
