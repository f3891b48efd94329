// Adds to the result in tiles that stay in registers. The size of a tile is open, and so is whether to copy B.
!op = !transform.any_op
!size = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %rows = transform.tune.knob<"rows"> options = [1, 2, 4, 8] -> !size
    %columns = transform.tune.knob<"columns"> options = [16, 32, 64] -> !size
    transform.smt.constrain_params(%rows, %columns) : (!size, !size) -> () {
    ^bb0(%r: !smt.int, %c: !smt.int):
      %elements = smt.int.mul %r, %c
      %room = smt.int.constant 256
      %fits = smt.int.cmp le %elements, %room
      smt.assert %fits
    }
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %panels = transform.structured.tile_using_for %matmul tile_sizes [0, %columns] : (!op, !size) -> (!op, !op)
    transform.tune.alternatives<"copy"> {
      transform.yield
    }, {
      %b = transform.get_operand %panel[1] : (!op) -> !transform.any_value
      %copy = transform.structured.promote_tensor %b : !transform.any_value
      transform.yield
    }
    %tile, %loops:2 = transform.structured.tile_using_for %panel tile_sizes [%rows, 0, 1] : (!op, !size) -> (!op, !op, !op)
    transform.structured.vectorize %tile {create_named_contraction} : !op

    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } {apply_cse} : !op
    transform.apply_licm to %loops#1 : !op
    transform.loop.hoist_loop_invariant_subsets %loops#1 : !op
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true} : (!op) -> !op
    %g = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.apply_patterns to %g { transform.apply_patterns.canonicalization } {apply_cse} : !op
    transform.apply_patterns to %g {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    } : !op
    transform.yield
  }
}
