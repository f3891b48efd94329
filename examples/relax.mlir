// The old grid is still read after one cell is pinned, so bufferization has to copy it in every round.
// The script bufferizes, tiles the sum, takes the copy's allocation out of the loop, and frees it.
!grid = tensor<64xf32>

func.func @relax(%start: !grid, %pin: f32, %rounds: index) -> !grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %rounds step %c1 iter_args(%old = %start) -> !grid {
    %pinned = tensor.insert %pin into %old[%c0] : !grid
    %new = linalg.add ins(%old, %pinned : !grid, !grid) outs(%old : !grid) -> !grid
    scf.yield %new : !grid
  }
  return %end : !grid
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true} : (!op) -> !op
    %sum = transform.structured.match ops{["linalg.add"]} in %buffers : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %sum tile_sizes [16] : (!op) -> (!op, !op)
    %functions = transform.structured.match ops{["func.func"]} in %buffers : (!op) -> !op
    transform.apply_patterns to %functions { transform.apply_patterns.canonicalization } : !op
    transform.bufferization.buffer_loop_hoisting %functions : !op
    %freed = transform.bufferization.buffer_deallocation %functions : (!op) -> !op
    transform.yield
  }
}
