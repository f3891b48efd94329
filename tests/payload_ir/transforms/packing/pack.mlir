// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @product
// CHECK: linalg.pack %arg2 {{.*}} outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2]
// CHECK: linalg.unpack {{.*}} outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %arg2
func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x5xf16>, %c: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  %s = linalg.exp ins(%r : tensor<2x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  return %s : tensor<2x5xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 4, 3] matmul_inner_dims_order = [0, 1, 2] : (!transform.any_op) -> !transform.any_op
    %init = transform.get_producer_of_operand %packed[2] : (!transform.any_op) -> !transform.any_op
    transform.structured.pack_transpose %init with_compute_op(%packed) outer_perm = [1, 0] inner_perm = [1, 0]
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @row_max
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: padding_value(%[[LEAST]] : f32)
func.func @row_max(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pack %op packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @odd(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{target payload op}}
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{split_factor 2 does not divide the 5 steps of dimension 1}}
    transform.structured.split_reduction %op {split_factor = 2} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{at least one of "inner_perm" or "outer_perm" must be specified}}
    transform.structured.pack_transpose %op with_compute_op(%root) : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
