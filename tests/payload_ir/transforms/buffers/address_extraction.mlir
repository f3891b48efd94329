// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @load(
//       CHECK:   %[[VIEW:.*]] = memref.subview %arg0[%arg1, 2] [1, 1] [1, 1]
//       CHECK:   memref.load %[[VIEW]][%c0, %c0]
func.func @load(%m: memref<9x4xi32>, %i: index) -> i32 {
  %c2 = arith.constant 2 : index
  %x = memref.load %m[%i, %c2] : memref<9x4xi32>
  return %x : i32
}

// CHECK-LABEL: func @transfer_within_bounds(
//       CHECK:   %[[REST:.*]] = affine.apply affine_map<()[s0] -> (-s0 + 16)>()[%arg1]
//       CHECK:   memref.subview %arg0[%arg1] [%[[REST]]] [1]
func.func @transfer_within_bounds(%m: memref<16xi32>, %i: index, %v: vector<2xi32>) {
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<2xi32>, memref<16xi32>
  return
}

// CHECK-LABEL: func @transfer_that_may_start_past_the_end(
//       CHECK:   %[[START:.*]] = affine.min affine_map<()[s0] -> (5, s0)>
//       CHECK:   memref.subview %arg0[%[[START]]]
func.func @transfer_that_may_start_past_the_end(%m: memref<?xi32>, %x: i32) -> vector<2xi32> {
  %c5 = arith.constant 5 : index
  %v = vector.transfer_read %m[%c5], %x : memref<?xi32>, vector<2xi32>
  return %v : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.extract_address_computations
    } : !transform.any_op
    transform.yield
  }
}
