// Each stage includes the one before, so that --transform-entry-point can stop after any of them.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile(%root: !op {transform.readonly}) -> !op {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [8, 16] : (!op) -> (!op, !op, !op)
    transform.yield %tile : !op
  }

  transform.named_sequence @pad(%root: !op {transform.readonly}) {
    %tile = transform.include @tile failures(propagate) (%root) : (!op) -> !op
    %padded, %pads, %copy_back = transform.structured.pad %tile {padding_dimensions = [0, 1, 2]}
        : (!op) -> (!op, !op, !op)
    %buffers, %new_ops = transform.structured.bufferize_to_allocation %pads {memory_space = 3} : !op
    transform.yield
  }

  transform.named_sequence @bufferize(%root: !op {transform.consumed}) -> !op {
    transform.include @pad failures(propagate) (%root) : (!op) -> ()
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true} : (!op) -> !op
    %functions = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.apply_patterns to %functions { transform.apply_patterns.canonicalization } {apply_cse} : !op
    transform.yield %functions : !op
  }

  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %functions = transform.include @bufferize failures(propagate) (%root) : (!op) -> !op
    transform.bufferization.buffer_loop_hoisting %functions : !op
    %freed = transform.bufferization.buffer_deallocation %functions : (!op) -> !op
    transform.yield
  }
}
