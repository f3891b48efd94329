// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics | FileCheck %s

// Only full canonicalization moves this cast past the op.
// CHECK-LABEL: @cast_stays
// CHECK: %[[CAST:.*]] = tensor.cast %arg0
// CHECK: linalg.exp ins(%[[CAST]]
func.func @cast_stays(%t: tensor<4xf32>) -> tensor<?xf32> {
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = linalg.exp ins(%any : tensor<?xf32>) outs(%any : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @users_of_fill_and_empty
// CHECK-NEXT: return %arg0, %arg1
func.func @users_of_fill_and_empty(%x: f32, %n: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %first = tensor.extract %filled[%c0] : tensor<?xf32>
  %size = tensor.dim %empty, %c0 : tensor<?xf32>
  return %first, %size : f32, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.tiling_canonicalization
    } : !transform.any_op
    transform.yield
  }
}
