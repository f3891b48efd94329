// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// A tensor that outlives the buffer that it was given is copied out before that is freed.
// CHECK-LABEL: func @outlives(
// CHECK: %[[OWN:.*]] = memref.alloc() : memref<4xi32>
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.copy %[[OWN]], %[[COPY]]
// CHECK: memref.dealloc %[[OWN]]
// CHECK: return %[[COPY]]
!op = !transform.any_op
func.func @outlives(%x: i32) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %full = linalg.fill ins(%x : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  return %full : tensor<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %buffer, %new = transform.structured.bufferize_to_allocation %fill {emit_dealloc} : !op
    %done = transform.bufferization.one_shot_bufferize %root {bufferize_function_boundaries = true} : (!op) -> !op
    transform.yield
  }
}

// -----

// The size of a thread's tile is not composed into a product of two dimensions, which could not be read back.
// CHECK: affine_map<(d0)[s0] -> (d0 * s0)>
// CHECK-LABEL: func @tile_of_a_computed_size(
!op = !transform.any_op
func.func @tile_of_a_computed_size(%x: i32, %n: index, %all: memref<?xi32>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %size = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %part = memref.alloca(%size) : memref<?xi32>
    linalg.fill ins(%x : i32) outs(%part : memref<?xi32>)
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_forall %fill num_threads [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A read stays in a loop that never runs.
// CHECK-LABEL: func @never_runs(
// CHECK: scf.for
// CHECK-NEXT: vector.transfer_read
!op = !transform.any_op
func.func @never_runs(%all: memref<4xi32>, %anywhere: index, %n: index, %x: i32) {
  %c1 = arith.constant 1 : index
  scf.for %i = %n to %n step %c1 {
    %pair = vector.transfer_read %all[%anywhere], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
    vector.print %pair : vector<2xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %done = transform.structured.hoist_redundant_vector_transfers %function : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @vectors_shorter_than_tiles(%x: i32, %all: tensor<8xi32>) -> tensor<8xi32> {
  // expected-error @below {{dimension 0 has up to 5 iterations, more than its vector size 4}}
  %full = linalg.fill ins(%x : i32) outs(%all : tensor<8xi32>) -> tensor<8xi32>
  return %full : tensor<8xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_for %fill tile_sizes [5] : (!op) -> (!op, !op)
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %tiled vector_sizes [4] : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @nothing_to_pad(%x: i32, %all: tensor<8xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %none = tensor.extract_slice %all[0] [%c0] [1] : tensor<8xi32> to tensor<?xi32>
  // expected-note @below {{}}
  %full = linalg.fill ins(%x : i32) outs(%none : tensor<?xi32>) -> tensor<?xi32>
  return %full : tensor<?xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    // expected-error @below {{dimension 0 never has an iteration}}
    %padded, %pad, %copy = transform.structured.pad %fill {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A transpose needs each size to be static in both operands or in neither.
// CHECK-LABEL: func @promoted_transpose(
// CHECK: linalg.transpose ins(%{{.*}} : memref<2x3xi32>) outs(%{{.*}} : memref<3x2xi32,
!op = !transform.any_op
func.func @promoted_transpose(%in: memref<2x3xi32>, %all: memref<8x2xi32>) {
  %out = memref.subview %all[0, 0] [3, 2] [1, 1] : memref<8x2xi32> to memref<3x2xi32, strided<[2, 1]>>
  linalg.transpose ins(%in : memref<2x3xi32>) outs(%out : memref<3x2xi32, strided<[2, 1]>>) permutation = [1, 0]
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %transpose = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
    %promoted = transform.structured.promote %transpose : (!op) -> !op
    transform.yield
  }
}
