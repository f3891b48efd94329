// The steps of docs/fast-matmul.md. Each is an entry point, and the last is the default.
// A matmul's loops are (row, column, sum).
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.include @threads failures(propagate) (%root) : (!op) -> ()
    transform.yield
  }

  transform.named_sequence @reorder(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %row, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [1, 0, 1] : (!op) -> (!op, !op, !op)
    transform.yield
  }

  transform.named_sequence @registers(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %panels = transform.structured.tile_using_for %matmul tile_sizes [0, 64] : (!op) -> (!op, !op)
    transform.include @in_registers failures(propagate) (%root, %panel) : (!op, !op) -> ()
    transform.yield
  }

  transform.named_sequence @pack(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %panels = transform.structured.tile_using_for %matmul tile_sizes [0, 64] : (!op) -> (!op, !op)
    %b = transform.get_operand %panel[1] : (!op) -> !transform.any_value
    %copy = transform.structured.promote_tensor %b : !transform.any_value
    transform.include @in_registers failures(propagate) (%root, %panel) : (!op, !op) -> ()
    transform.yield
  }

  transform.named_sequence @threads(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %panel, %panels = transform.structured.tile_using_forall %matmul tile_sizes [0, 64] : (!op) -> (!op, !op)
    %b = transform.get_operand %panel[1] : (!op) -> !transform.any_value
    %copy = transform.structured.promote_tensor %b : !transform.any_value
    transform.include @in_registers failures(propagate) (%root, %panel) : (!op, !op) -> ()
    transform.yield
  }

  // Computes a panel four rows at a time, and keeps those rows of C in vectors until their sums are complete.
  transform.named_sequence @in_registers(%root: !op {transform.readonly}, %panel: !op {transform.consumed}) {
    %tile, %rows, %sum = transform.structured.tile_using_for %panel tile_sizes [4, 0, 1] : (!op) -> (!op, !op, !op)
    transform.structured.vectorize %tile {create_named_contraction} : !op
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } {apply_cse} : !op
    transform.loop.hoist_loop_invariant_subsets %sum : !op
    transform.yield
  }
}
