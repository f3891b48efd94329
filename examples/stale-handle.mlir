// Fails on purpose: deallocation consumes the functions, and with them every handle to what they contain.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %loops = transform.structured.match ops{["scf.for"]} in %functions : (!transform.any_op) -> !transform.any_op
    %freed = transform.bufferization.buffer_deallocation %functions : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %loops : !transform.any_op
    transform.yield
  }
}
