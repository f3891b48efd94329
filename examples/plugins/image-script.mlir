module attributes {transform.with_named_sequence} {
  transform.named_sequence @sideways(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.image.flip %op along 1 : !transform.any_op
    transform.yield %op : !transform.any_op
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !transform.any_op
    %flips = transform.collect_matching @sideways in %root : (!transform.any_op) -> !transform.any_op
    %tiles, %loops:2 = transform.structured.tile_using_for %flips tile_sizes [2, 4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %on_buffers = transform.bufferization.one_shot_bufferize %root {bufferize_function_boundaries = true}
      : (!transform.any_op) -> !transform.any_op
    %converted = transform.apply_registered_pass "convert-image-to-standard" to %on_buffers
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
