// RUN: transform-opt %s --transform-interpreter --verify-diagnostics

// The third result is empty unless the transform was given an unpack.
func.func @f(%x: tensor<4x4xf32>, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.exp ins(%x : tensor<4x4xf32>) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %op = transform.structured.pack %exp packed_sizes = [2, 2] : (!transform.any_op) -> !transform.any_op
    %pack = transform.get_producer_of_operand %op[1] : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.pack_transpose %pack with_compute_op(%op) inner_perm = [1, 0]
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %count = transform.num_associations %new#2 : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>
    transform.yield
  }
}
