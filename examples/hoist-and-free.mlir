module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.bufferization.buffer_loop_hoisting %functions : !transform.any_op
    %freed = transform.bufferization.buffer_deallocation %functions : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
