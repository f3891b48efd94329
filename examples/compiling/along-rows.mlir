// Gives each thread half of the columns, and has it walk along the rows.
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %sum = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %half, %threads = transform.structured.tile_using_forall %sum num_threads [2] : (!op) -> (!op, !op)
    %swapped = transform.structured.interchange %half iterator_interchange = [1, 0] : (!op) -> !op
    transform.yield
  }
}
