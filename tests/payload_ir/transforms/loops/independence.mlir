// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @growing_pad(
//       CHECK:   %[[MOST:.*]] = affine.apply affine_map<()[s0] -> (s0 - 1)>()[%arg1]
//       CHECK:   %[[WHOLE:.*]] = tensor.pad %arg0 low[%[[MOST]]] high[1]
//       CHECK:   tensor.extract_slice %[[WHOLE]]
func.func @growing_pad(%t: tensor<2xi32>, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %x) -> i32 {
    %p = tensor.pad %t low[%i] high[1] {
    ^bb0(%j: index):
      tensor.yield %x : i32
    } : tensor<2xi32> to tensor<?xi32>
    %second = tensor.extract %p[%c1] : tensor<?xi32>
    %next = arith.addi %total, %second : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// CHECK-LABEL: func @partial_tile(
//       CHECK:   %[[WHOLE:.*]] = tensor.empty() : tensor<4xi32>
//       CHECK:   tensor.extract_slice %[[WHOLE]][0]
func.func @partial_tile(%t: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%out = %t) -> tensor<?xi32> {
    %size = affine.min affine_map<(i)[n] -> (n - i, 4)>(%i)[%n]
    %empty = tensor.empty(%size) : tensor<?xi32>
    %tile = linalg.fill ins(%x : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
    %next = tensor.insert_slice %tile into %out[%i] [%size] [1] : tensor<?xi32> into tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["tensor.pad", "tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    %slices = transform.tensor.make_loop_independent %ops {num_loops = 1} : (!transform.any_op) -> !transform.op<"tensor.extract_slice">
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @rows_grow(
//       CHECK:   memref.alloca() : memref<3x2xi32>
//       CHECK:   %[[SAME:.*]] = builtin.unrealized_conversion_cast
//       CHECK:   memref.collapse_shape %[[SAME]]
func.func @rows_grow(%out: memref<4xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %m = memref.alloca(%i) : memref<?x2xi32>
    linalg.fill ins(%x : i32) outs(%m : memref<?x2xi32>)
    %flat = memref.collapse_shape %m [[0, 1]] : memref<?x2xi32> into memref<?xi32>
    %y = memref.load %flat[%i] : memref<?xi32>
    memref.store %y, %out[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    %views = transform.memref.make_loop_independent %ops {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// A smaller part of each row would not be contiguous.
func.func @columns_grow(%out: memref<4xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c1 to %c4 step %c1 {
    // expected-note @below {{target op}}
    %m = memref.alloca(%i) : memref<2x?xi32>
    linalg.fill ins(%x : i32) outs(%m : memref<2x?xi32>)
    // expected-note @below {{the buffer is used here}}
    %flat = memref.collapse_shape %m [[0, 1]] : memref<2x?xi32> into memref<?xi32>
    %y = memref.load %flat[%i] : memref<?xi32>
    memref.store %y, %out[%i] : memref<4xi32>
  }
  return
}

func.func @size_from_memory(%sizes: memref<4xindex>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %n = memref.load %sizes[%i] : memref<4xindex>
    // expected-note @below {{target op}}
    %m = memref.alloca(%n) : memref<?xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'memref.collapse_shape' needs the strides that the buffer has now}}
    // expected-error @below {{a size has no upper bound that is the same in all iterations}}
    %views = transform.memref.make_loop_independent %ops {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
