// RUN: transform-opt %s --transform-interpreter --split-input-file --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @unsigned_product
// CHECK: linalg.transpose ins(%arg0 : tensor<?x3xi8>) outs(%{{.*}} : tensor<3x?xi8>)
// CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-SAME: cast_unsigned
func.func @unsigned_product(%a: tensor<?x3xi8>, %b: tensor<3x4xi8>, %c: tensor<?x4xi32>) -> tensor<?x4xi32> {
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<?x3xi8>, tensor<3x4xi8>)
      outs(%c : tensor<?x4xi32>) -> tensor<?x4xi32>
  return %0 : tensor<?x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.transpose_matmul %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @batched_product
// CHECK: linalg.transpose ins(%arg1 {{.*}} permutation = [0, 2, 1]
// CHECK: affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>
func.func @batched_product(%a: tensor<2x5x3xf32>, %b: tensor<2x3x4xf32>, %c: tensor<2x5x4xf32>) -> tensor<2x5x4xf32> {
  %0 = linalg.batch_matmul ins(%a, %b : tensor<2x5x3xf32>, tensor<2x3x4xf32>)
      outs(%c : tensor<2x5x4xf32>) -> tensor<2x5x4xf32>
  return %0 : tensor<2x5x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.transpose_matmul %0 <rhs> : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @filter_in_a_buffer
// CHECK: %[[COPY:.*]] = memref.alloc(%dim) : memref<2x2x2x?xf32>
// CHECK: permutation = [1, 2, 3, 0]
// CHECK: linalg.conv_2d_nhwc_hwcf {{.*}} ins(%arg0, %[[COPY]]
func.func @filter_in_a_buffer(%a: memref<1x4x4x2xf32>, %b: memref<?x2x2x2xf32>, %c: memref<1x3x3x?xf32>) {
  linalg.conv_2d_nhwc_fhwc ins(%a, %b : memref<1x4x4x2xf32>, memref<?x2x2x2xf32>)
      outs(%c : memref<1x3x3x?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.transpose_conv2d %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @windows
// CHECK: (d0, d1 floordiv 4 + d2 floordiv 4, d1 mod 4 + (d2 mod 4) floordiv 2, d2 mod 2)
// CHECK: ins(%{{.*}} : tensor<1x12x8xf32>, tensor<3x8xf32>) outs(%{{.*}} : tensor<1x12x3xf32>)
func.func @windows(%a: tensor<1x4x5x2xf32>, %b: tensor<3x2x2x2xf32>, %c: tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x4x5x2xf32>, tensor<3x2x2x2xf32>)
      outs(%c : tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32>
  return %0 : tensor<1x3x4x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.convert_conv2d_to_img2col %0 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @flat_buffers
// CHECK: linalg.add ins(%{{.*}} : memref<?xf32>, memref<?xf32>)
func.func @flat_buffers(%a: memref<?x4xf32>, %b: memref<?x4xf32>, %c: memref<?x4xf32>) {
  linalg.add ins(%a, %b : memref<?x4xf32>, memref<?x4xf32>)
      outs(%c : memref<?x4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.flatten_elementwise %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @flat_counters
// CHECK: %[[FLAT:.*]] = linalg.index 0
// CHECK: arith.remsi %[[FLAT]]
// CHECK: arith.divsi %[[FLAT]]
// CHECK: tensor.expand_shape
func.func @flat_counters(%a: tensor<2x?xindex>) -> tensor<2x?xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : tensor<2x?xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %new = arith.subi %i, %j : index
    linalg.yield %new : index
  } -> tensor<2x?xindex>
  return %0 : tensor<2x?xindex>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.flatten_elementwise %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @winograd_of_partial_tiles
// CHECK: linalg.winograd_filter_transform fmr(F_4_3)
// CHECK: tensor<1x7x7x2xf32> to tensor<1x10x10x2xf32>
// CHECK: linalg.batch_matmul {{.*}} -> tensor<36x4x3xf32>
// CHECK: linalg.winograd_output_transform {{.*}} -> tensor<1x8x8x3xf32>
// CHECK: tensor.extract_slice
func.func @winograd_of_partial_tiles(%a: tensor<1x7x7x2xf32>, %b: tensor<3x3x3x2xf32>, %c: tensor<1x5x5x3xf32>) -> tensor<1x5x5x3xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x7x7x2xf32>, tensor<3x3x3x2xf32>)
      outs(%c : tensor<1x5x5x3xf32>) -> tensor<1x5x5x3xf32>
  return %0 : tensor<1x5x5x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.winograd_conv2d %0 {fmr = 1 : i32} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @winograd_matrix
// CHECK: dense<{{\[}}[-1.000000e+00, 0.000000e+00, 0.000000e+00], [5.000000e-01, -5.000000e-01, 5.000000e-01],
// CHECK-NEXT: linalg.matmul
// CHECK-NEXT: tensor.insert_slice
func.func @winograd_matrix(%a: tensor<?x3x1x2xf32>, %b: tensor<4x1x2x?xf32>) -> tensor<4x1x2x?xf32> {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<?x3x1x2xf32>)
      outs(%b : tensor<4x1x2x?xf32>) -> tensor<4x1x2x?xf32>
  return %0 : tensor<4x1x2x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.winograd_filter_transform"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.decompose_winograd_op %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
