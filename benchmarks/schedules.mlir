// Schedules for the kernels of benchmarks/native.py, from tensors to vectors of one dimension on buffers.
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @simplify(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !op
    transform.yield
  }

  // Keeps accumulators in registers, and takes contractions apart into fused multiply-adds.
  transform.named_sequence @to_buffers(%root: !op {transform.consumed}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } {apply_cse} : !op
    %loops = transform.structured.match ops{["scf.for"]} in %f : (!op) -> !op
    transform.apply_licm to %loops : !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (!op) -> !op
    transform.include @simplify failures(propagate) (%module) : (!op) -> ()
    transform.include @simplify failures(propagate) (%module) : (!op) -> ()
    %g = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.apply_patterns to %g {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    } : !op
    transform.apply_patterns to %g {
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 1
      transform.apply_patterns.vector.lower_transpose
      transform.apply_patterns.vector.lower_shape_cast
    } : !op
    transform.yield
  }

  // Each panel of 16 columns is a parallel iteration. It copies its part of B, and adds to C in tiles of 4 by 16.
  transform.named_sequence @matmul(%root: !op {transform.consumed}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %panels = transform.structured.tile_using_forall %matmul tile_sizes [0, 16] : (!op) -> (!op, !op)
    %b = transform.get_operand %panel[1] : (!op) -> !transform.any_value
    %copy = transform.structured.promote_tensor %b : !transform.any_value
    %tile, %loops:2 = transform.structured.tile_using_for %panel tile_sizes [4, 0, 1] : (!op) -> (!op, !op, !op)
    transform.include @simplify failures(propagate) (%root) : (!op) -> ()
    transform.structured.vectorize %tile {create_named_contraction} : !op
    transform.include @to_buffers failures(propagate) (%root) : (!op) -> ()
    transform.yield
  }

  transform.named_sequence @leaky_relu(%root: !op {transform.consumed}) {
    %generic = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %generic tile_sizes [1, 32] : (!op) -> (!op, !op, !op)
    transform.structured.vectorize %tile : !op
    transform.include @to_buffers failures(propagate) (%root) : (!op) -> ()
    transform.yield
  }
}
