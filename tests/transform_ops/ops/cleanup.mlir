// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @dead_chain
// CHECK-NEXT: memref.store
// CHECK-NEXT: return
func.func @dead_chain(%x: i32, %m: memref<i32>) {
  %old = memref.load %m[] : memref<i32>
  %sum = arith.addi %old, %x : i32
  memref.store %x, %m[] : memref<i32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_dce to %f : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// The slice is simplified. The branch is not, since tiling makes none.
// CHECK-LABEL: @only_what_tiling_makes
// CHECK: tensor.extract_slice %arg0[1] [2] [1]
// CHECK: scf.if %true
func.func @only_what_tiling_makes(%t: tensor<4xi32>, %m: memref<i32>, %x: i32) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %r = tensor.extract_slice %t[%c1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  scf.if %true {
    memref.store %x, %m[] : memref<i32>
  }
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.linalg.tiling_canonicalization } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @load_of_a_view
// CHECK: %[[FOUR:.*]] = arith.constant 4 : index
// CHECK: memref.load %arg0[%[[FOUR]]] : memref<8xi32>
func.func @load_of_a_view(%m: memref<8xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %view = memref.subview %m[1] [2] [3] : memref<8xi32> to memref<2xi32, strided<[3], offset: 1>>
  %r = memref.load %view[%c1] : memref<2xi32, strided<[3], offset: 1>>
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.memref.fold_memref_alias_ops } : !op
    transform.yield
  }
}
