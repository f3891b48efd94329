// RUN: transform-opt %s --one-shot-bufferize=bufferize-function-boundaries --check --verify-diagnostics | FileCheck %s

// The size of a new buffer is read from buffers, so no tensor is left.
// CHECK-LABEL: @pad_and_concat
// CHECK-NOT: tensor
// CHECK: memref.dim %arg0
// CHECK-NOT: tensor
func.func @pad_and_concat(%t: tensor<?xi32>, %u: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %padded = tensor.pad %t low[3] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  %r = tensor.concat dim(0) %padded, %u : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
