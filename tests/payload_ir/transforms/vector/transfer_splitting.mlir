// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @copied_back
// CHECK: %[[STACK:.*]] = memref.alloca() {alignment = 32 : i64} : memref<2x4xf32>
// CHECK: vector.transfer_write {{.*}} {in_bounds = [true, true]}
// CHECK: arith.cmpi slt, %arg2, %c5
// CHECK: %[[TO:.*]] = memref.subview %arg0[%arg2, %c3]
// CHECK: %[[FROM:.*]] = memref.subview %[[STACK]][0, 0]
// CHECK: memref.copy %[[FROM]], %[[TO]]
// CHECK: split_transfer_full_partial{{ *$}}
func.func @copied_back(%m: memref<5x5xf32>, %v: vector<2x4xf32>, %i: index) {
  %c3 = arith.constant 3 : index
  vector.transfer_write %v, %m[%i, %c3] : vector<2x4xf32>, memref<5x5xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "linalg-copy"
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @whole_rows
// CHECK: vector.type_cast
func.func @whole_rows(%m: memref<5x5xf32>, %v: vector<2x4xf32>, %i: index) {
  %c3 = arith.constant 3 : index
  vector.transfer_write %v, %m[%i, %c3] : vector<2x4xf32>, memref<5x5xf32>
  return
}

// A vector's rows of 3 lanes are padded to 4, unlike those of the buffer.
// CHECK-LABEL: @padded_rows
// CHECK: memref.alloca
// CHECK-NOT: vector.type_cast
// CHECK: split_transfer_strategy = "vector-transfer"
func.func @padded_rows(%m: memref<5x5xf32>, %v: vector<2x3xf32>, %i: index) {
  %c3 = arith.constant 3 : index
  vector.transfer_write %v, %m[%i, %c3] : vector<2x3xf32>, memref<5x5xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @promised
// CHECK: vector.transfer_write {{.*}} {in_bounds = [true]}
func.func @promised(%m: memref<8xf32>, %v: vector<4xf32>, %i: index) {
  %c4 = arith.constant 4 : index
  %at = arith.remui %i, %c4 : index
  vector.transfer_write %v, %m[%at] : vector<4xf32>, memref<8xf32>
  return
}

// CHECK-LABEL: @contradicted
// CHECK-NOT: in_bounds
func.func @contradicted(%m: memref<5x5xf32>, %v: vector<2x4xf32>, %i: index) {
  %c3 = arith.constant 3 : index
  vector.transfer_write %v, %m[%i, %c3] : vector<2x4xf32>, memref<5x5xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "force-in-bounds"
    } : !transform.any_op
    transform.yield
  }
}
