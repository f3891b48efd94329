// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: func @unroll_leaves_a_rest(
//       CHECK:   %[[MAIN:.*]] = scf.for %{{.*}} = %c0 to %c6 step %c3
// CHECK-COUNT-3:   "work"
//  CHECK-NEXT:     scf.yield
//       CHECK:   %[[LAST:.*]] = "work"(%c6, %[[MAIN]])
//  CHECK-NEXT:   return %[[LAST]]
func.func @unroll_leaves_a_rest(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %r = scf.for %i = %c0 to %c7 step %c1 iter_args(%a = %x) -> f32 {
    %b = "work"(%i, %a) : (index, f32) -> f32
    scf.yield %b : f32
  }
  return %r : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %found {factor = 3} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @peel_decides_tile_sizes(
//   CHECK-NOT:   affine.max
//       CHECK:   scf.for %{{.*}} = %c0 to %[[SPLIT:.*]] step
//   CHECK-NOT:     affine.min
//       CHECK:   scf.for %{{.*}} = %[[SPLIT]] to %dim
//   CHECK-NOT:     affine.min
//       CHECK:   return
func.func @peel_decides_tile_sizes(%t: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    "work"(%size) : (index) -> ()
  }
  return
}

// CHECK-LABEL: func @peel_where_the_bound_may_be_negative(
//       CHECK:   %[[SPLIT:.*]] = affine.max
//       CHECK:   scf.for %{{.*}} = %[[SPLIT]] to %arg0
func.func @peel_where_the_bound_may_be_negative(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    "work"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %loop = transform.cast %found : !op to !transform.op<"scf.for">
    transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @peel_the_front_of_a_loop_that_may_not_run(
//       CHECK:   %[[END:.*]] = affine.min
//       CHECK:   scf.for %{{.*}} = %c0 to %[[END]]
//       CHECK:   scf.for %{{.*}} = %c4{{.*}} to %arg0
func.func @peel_the_front_of_a_loop_that_may_not_run(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    "work"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %loop = transform.cast %found : !op to !transform.op<"scf.for">
    transform.loop.peel %loop {peel_front = true} : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @coalesce_affine(
//       CHECK:   affine.for %{{.*}} = 0 to %c15
//   CHECK-NOT:     affine.for
//       CHECK:     "work"
func.func @coalesce_affine() {
  affine.for %i = 0 to 3 {
    affine.for %j = 2 to 12 step 2 {
      "work"(%i, %j) : (index, index) -> ()
    }
  } {outer}
  return
}

// CHECK-LABEL: func @coalesce_beyond_the_counter_type(
//       CHECK:   scf.for %[[I:.*]] = %c0 to %c10000 step %c1 {
//  CHECK-NEXT:     affine.delinearize_index %[[I]] into (100, 100)
func.func @coalesce_beyond_the_counter_type() {
  %lower = arith.constant 0 : i8
  %upper = arith.constant 100 : i8
  %step = arith.constant 1 : i8
  scf.for %i = %lower to %upper step %step : i8 {
    scf.for %j = %lower to %upper step %step : i8 {
      "work"(%i, %j) : (i8, i8) -> ()
    }
  } {outer}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["affine.for", "scf.for"]} attributes {outer} in %root : (!op) -> !op
    transform.loop.coalesce %found : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @the_producer_stays_first(
//       CHECK:   scf.for
//  CHECK-NEXT:     memref.store
//  CHECK-NEXT:     memref.load
//  CHECK-NEXT:     memref.store
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return
func.func @the_producer_stays_first(%a: memref<4xf32>, %b: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %a[%i] : memref<4xf32>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %y = memref.load %a[%i] : memref<4xf32>
    memref.store %y, %b[%i] : memref<4xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %first, %second = transform.split_handle %found : (!op) -> (!op, !op)
    transform.loop.fuse_sibling %second into %first : (!op, !op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @tiles_of_one_buffer(
//       CHECK:   scf.forall
//       CHECK:     linalg.fill
//   CHECK-NOT:   scf.forall
//       CHECK:     linalg.exp
func.func @tiles_of_one_buffer(%a: memref<32xf32>, %x: f32) {
  scf.forall (%i) = (0) to (32) step (8) {
    %tile = memref.subview %a[%i] [8] [1] : memref<32xf32> to memref<8xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<8xf32, strided<[1], offset: ?>>)
  }
  scf.forall (%i) = (0) to (32) step (8) {
    %tile = memref.subview %a[%i] [8] [1] : memref<32xf32> to memref<8xf32, strided<[1], offset: ?>>
    linalg.exp ins(%tile : memref<8xf32, strided<[1], offset: ?>>) outs(%tile : memref<8xf32, strided<[1], offset: ?>>)
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %first, %second = transform.split_handle %found : (!op) -> (!op, !op)
    transform.loop.fuse_sibling %first into %second : (!op, !op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @vector_inside_a_slice(
//       CHECK:   %[[TILE:.*]] = tensor.extract_slice %arg0
//  CHECK-NEXT:   vector.transfer_read %[[TILE]]
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     "work"
//  CHECK-NEXT:     scf.yield
//  CHECK-NEXT:   }
//  CHECK-NEXT:   %[[NEW:.*]] = vector.transfer_write
//  CHECK-NEXT:   tensor.insert_slice %[[NEW]]
func.func @vector_inside_a_slice(%t: tensor<16xf32>, %n: index, %pad: f32) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<16xf32> {
    %tile = tensor.extract_slice %a[8] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %v = vector.transfer_read %tile[%c0], %pad {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
    %w = "work"(%v) : (vector<4xf32>) -> vector<4xf32>
    %new = vector.transfer_write %w, %tile[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
    %b = tensor.insert_slice %new into %a[8] [4] [1] : tensor<4xf32> into tensor<16xf32>
    scf.yield %b : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %found : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @bounds_decide(
//       CHECK:   %[[N:.*]] = tensor.dim %arg0
//       CHECK:   "work"(%c4, %[[N]])
func.func @bounds_decide(%t: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c4 iter_args(%a = %t) -> tensor<?xf32> {
    %size = affine.min affine_map<(i) -> (16 - i, 4)>(%i)
    %n = tensor.dim %a, %c0 : tensor<?xf32>
    %tile = "work"(%size, %n) : (index, index) -> tensor<4xf32>
    %b = tensor.insert_slice %tile into %a[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %found {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @kernel(%arg0: i1, %arg1: index
//       CHECK:   scf.for
//  CHECK-NEXT:     scf.for
//  CHECK-NEXT:       "taken"
//  CHECK-NEXT:     }
// CHECK-LABEL: func @sequential_and_outlined(
//       CHECK:   call @kernel(
func.func @sequential_and_outlined(%n: index, %c: i1) {
  scf.forall (%i, %j) in (%n, 8) {
    scf.if %c {
      "skipped"() : () -> ()
    } else {
      "taken"(%c, %n, %i, %j) : (i1, index, index, index) -> ()
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %if = transform.structured.match ops{["scf.if"]} in %found : (!op) -> !op
    transform.scf.take_assumed_branch %if take_else_branch : (!op) -> ()
    %parallel = transform.loop.forall_to_parallel %found : (!op) -> !op
    %outer, %inner = transform.loop.parallel_for_to_nested_fors %parallel : (!op) -> (!op, !op)
    transform.loop.outline %outer {func_name = "kernel"} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_lone_affine_loop_is_coalesced_already
// CHECK-NEXT: affine.for %{{.*}} = 3 to 9 step 2
!op = !transform.any_op
func.func @a_lone_affine_loop_is_coalesced_already() {
  affine.for %i = 3 to 9 step 2 {
    "use"(%i) : (index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
    transform.loop.coalesce %found : (!op) -> !op
    transform.yield
  }
}
