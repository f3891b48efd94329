// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics

func.func @integers(%a: tensor<1x4x4x1xi32>, %b: tensor<1x3x3x1xi32>, %c: tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x4x4x1xi32>, tensor<1x3x3x1xi32>)
      outs(%c : tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32>
  return %0 : tensor<1x2x2x1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{its elements must be floats}}
    %1 = transform.structured.winograd_conv2d %0 {fmr = 0 : i32} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @strided(%a: tensor<1x5x5x1xf32>, %b: tensor<1x3x3x1xf32>, %c: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.conv_2d_nhwc_fhwc {strides = dense<2> : tensor<2xi64>} ins(%a, %b : tensor<1x5x5x1xf32>, tensor<1x3x3x1xf32>)
      outs(%c : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %0 : tensor<1x2x2x1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{its strides and dilations must be 1}}
    %1 = transform.structured.winograd_conv2d %0 {fmr = 0 : i32} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @other_filter(%a: tensor<1x4x4x1xf32>, %b: tensor<1x3x2x1xf32>, %c: tensor<1x2x3x1xf32>) -> tensor<1x2x3x1xf32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x4x4x1xf32>, tensor<1x3x2x1xf32>)
      outs(%c : tensor<1x2x3x1xf32>) -> tensor<1x2x3x1xf32>
  return %0 : tensor<1x2x3x1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{its filter is 3x2, not 3x3, 3x1 or 1x3}}
    %1 = transform.structured.winograd_conv2d %0 {fmr = 0 : i32} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @inside_a_tile(%a: tensor<2x3x3x2xf32>, %b: tensor<4x4x2x2xf32>) -> tensor<4x4x2x2xf32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<2x3x3x2xf32>)
      outs(%b : tensor<4x4x2x2xf32>) -> tensor<4x4x2x2xf32>
  return %0 : tensor<4x4x2x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.winograd_filter_transform"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dimension 1 lies inside a Winograd tile}}
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @dynamic(%a: tensor<?x4x4x1xf32>, %b: tensor<1x3x3x1xf32>, %c: tensor<?x2x2x1xf32>) -> tensor<?x2x2x1xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<?x4x4x1xf32>, tensor<1x3x3x1xf32>)
      outs(%c : tensor<?x2x2x1xf32>) -> tensor<?x2x2x1xf32>
  return %0 : tensor<?x2x2x1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{each of its sizes must be static}}
    %1:2 = transform.structured.convert_conv2d_to_img2col %0 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @softmax_on_buffers(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-note @below {{when applied to this op}}
  linalg.softmax dimension(0) ins(%a : memref<4xf32>)
      outs(%b : memref<4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{only a softmax on tensors of floats}}
    %1 = transform.structured.decompose_interface %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @gaps(%a: memref<2x3xf32, strided<[?, 1]>>, %b: memref<2x3xf32>) {
  // expected-error @below {{operand #0 is not known to be contiguous}}
  linalg.exp ins(%a : memref<2x3xf32, strided<[?, 1]>>)
      outs(%b : memref<2x3xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{when applying this transform}}
    %1 = transform.structured.flatten_elementwise %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @reduction(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{only elementwise flattening is supported}}
  %0 = linalg.matvec ins(%a, %b : tensor<2x3xf32>, tensor<3xf32>)
      outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{when applying this transform}}
    %1 = transform.structured.flatten_elementwise %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @transposed(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) -> tensor<3x2xf32> {
  // expected-error @below {{operand #0 is transposed or broadcast}}
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>] ins(%a : tensor<2x3xf32>)
      outs(%b : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.elementwise"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{when applying this transform}}
    %1 = transform.structured.flatten_elementwise %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @product_of_buffers(%a: memref<2x2xf32>, %b: memref<2x2xf32>, %c: memref<2x2xf32>) {
  // expected-error @below {{not supported: it is no}}
  linalg.matmul ins(%a, %b : memref<2x2xf32>, memref<2x2xf32>)
      outs(%c : memref<2x2xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{when applying this transform}}
    %1 = transform.structured.transpose_matmul %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
