// RUN: transform-opt %s --transform-interpreter --split-input-file --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @window
// CHECK: linalg.conv_1d ins(%{{.*}} : tensor<10xf32>, tensor<3xf32>) outs(%{{.*}} : tensor<8xf32>)
// CHECK: tensor.extract_slice %{{.*}}[0] [7] [1]
func.func @window(%a: tensor<9xf32>, %b: tensor<3xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %0 = linalg.conv_1d ins(%a, %b : tensor<9xf32>, tensor<3xf32>)
      outs(%c : tensor<7xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.pad_tiling_interface %0 to padding_sizes [8] {padding_values = [0.0 : f32, 0.0 : f32, #ub.poison]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @longer_image
// CHECK: linalg.conv_1d ins(%{{.*}} : tensor<12xf32>, tensor<3xf32>) outs(%{{.*}} : tensor<8xf32>)
func.func @longer_image(%a: tensor<12xf32>, %b: tensor<3xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %0 = linalg.conv_1d ins(%a, %b : tensor<12xf32>, tensor<3xf32>)
      outs(%c : tensor<7xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.pad_tiling_interface %0 to padding_sizes [8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @multiples
// CHECK: (s0 ceildiv 8) * 8
// CHECK: linalg.matmul ins(%{{.*}} : tensor<6x?xi32>, tensor<?x4xi32>)
func.func @multiples(%a: tensor<5x?xi32>, %b: tensor<?x4xi32>, %c: tensor<5x4xi32>) -> tensor<5x4xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<5x?xi32>, tensor<?x4xi32>)
      outs(%c : tensor<5x4xi32>) -> tensor<5x4xi32>
  return %0 : tensor<5x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.pad_tiling_interface %0 to padding_sizes [2, 0, 8] pad_to_multiple_of : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @not_neutral(%a: tensor<5x7xf32>, %b: tensor<7x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul ins(%a, %b : tensor<5x7xf32>, tensor<7x4xf32>)
      outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %0 : tensor<5x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no padding value is known to be neutral for the reduction over dimension 2}}
    %1:2 = transform.structured.pad_tiling_interface %0 to padding_sizes [0, 0, 8] {padding_values = [1.0 : f32, 1.0 : f32, 0.0 : f32]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @too_small(%a: tensor<5x7xf32>, %b: tensor<7x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul ins(%a, %b : tensor<5x7xf32>, tensor<7x4xf32>)
      outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %0 : tensor<5x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dimension 0 has up to 5 iterations, more than the padding size 4}}
    %1:2 = transform.structured.pad_tiling_interface %0 to padding_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
