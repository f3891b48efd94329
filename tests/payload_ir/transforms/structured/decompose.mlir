// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// Only the first column of the image is read, and the other window keeps its stride.
// CHECK-LABEL: func @one_column(
// CHECK: tensor.extract_slice %arg0[0, 0, 0, 0] [1, 7, 1, 2] [1, 1, 1, 1] : tensor<1x7x3x2xi32> to tensor<1x7x2xi32>
// CHECK: %[[MAX:.*]] = linalg.pooling_nwc_max {dilations = dense<1> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
// CHECK: tensor.insert_slice %[[MAX]] into %arg2
// CHECK-LABEL: func @on_buffers(
// CHECK: linalg.conv_1d ins(
!op = !transform.any_op
func.func @one_column(%image: tensor<1x7x3x2xi32>, %window: tensor<3x1xi32>, %init: tensor<1x3x1x2xi32>)
    -> tensor<1x3x1x2xi32> {
  %max = linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>}
      ins(%image, %window : tensor<1x7x3x2xi32>, tensor<3x1xi32>) outs(%init : tensor<1x3x1x2xi32>) -> tensor<1x3x1x2xi32>
  return %max : tensor<1x3x1x2xi32>
}
func.func @on_buffers(%image: memref<1x?xf32>, %taps: memref<1x2xf32>, %out: memref<1x?xf32>) {
  linalg.conv_2d ins(%image, %taps : memref<1x?xf32>, memref<1x2xf32>) outs(%out : memref<1x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %wide = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %narrow = transform.structured.decompose %wide : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @two_taps(%image: memref<2x4xf32>, %taps: memref<2x1xf32>, %out: memref<1x4xf32>) {
  // expected-note @below {{when applied to this op}}
  linalg.conv_2d ins(%image, %taps : memref<2x4xf32>, memref<2x1xf32>) outs(%out : memref<1x4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %wide = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    // expected-error @below {{none of its windows has both one position and one tap}}
    %narrow = transform.structured.decompose %wide : (!op) -> !op
    transform.yield
  }
}
