// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @pack
// CHECK: %[[PADDED:.*]] = tensor.pad %arg0 low[0, 0] high[1, 0]
// CHECK: %[[SPLIT:.*]] = tensor.expand_shape %[[PADDED]] {{.*}} into tensor<2x3x4xi32>
// CHECK: linalg.transpose ins(%[[SPLIT]] : {{.*}} permutation = [0, 2, 1]
func.func @pack(%a: tensor<5x4xi32>, %x: i32, %init: tensor<2x4x3xi32>) -> tensor<2x4x3xi32> {
  %r = linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [3] into %init
    : tensor<5x4xi32> -> tensor<2x4x3xi32>
  return %r : tensor<2x4x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    transform.structured.lower_pack %pack
      : (!op) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @unpack
// CHECK: %[[TURNED:.*]] = linalg.transpose ins(%arg0 : {{.*}} permutation = [0, 2, 1]
// CHECK: %[[JOINED:.*]] = tensor.collapse_shape %[[TURNED]] {{.*}} into tensor<6x4xi32>
// CHECK: tensor.extract_slice %[[JOINED]][0, 0] [5, 4] [1, 1]
func.func @unpack(%a: tensor<2x4x3xi32>, %init: tensor<5x4xi32>) -> tensor<5x4xi32> {
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [3] into %init : tensor<2x4x3xi32> -> tensor<5x4xi32>
  return %r : tensor<5x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !op
    transform.structured.lower_unpack %unpack
      : (!op) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
                  !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
