// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// No mode of failure hides that the step was not taken.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%inner: !transform.any_op):
      // expected-error @below {{'transform.xegpu.set_gpu_launch_threads' is an op of MLIR 22 that transform-opt does not support}}
      transform.xegpu.set_gpu_launch_threads %inner threads = [1, 1, 1] : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      // expected-error @below {{'transform.apply_patterns.gpu.eliminate_barriers' is an op of MLIR 22 that}}
      transform.apply_patterns.gpu.eliminate_barriers
    } : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      // expected-error @below {{'transform.apply_conversion_patterns.gpu.gpu_to_nvvm' is an op of MLIR 22 that}}
      transform.apply_conversion_patterns.gpu.gpu_to_nvvm
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } : !transform.any_op
    transform.yield
  }
}
