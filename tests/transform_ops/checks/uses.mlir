// RUN: transform-opt %s --transform-dialect-check-uses --split-input-file --verify-diagnostics

!op = !transform.any_op

// Only the block that can follow the consumer is warned about.
func.func @branches() {
  // expected-note @below {{allocated here}}
  %handle = transform.test_produce_self_handle_or_forward_operand : () -> !op
  transform.test_transform_op_with_regions {
    "transform.test_branching_transform_op_terminator"()[^consumes, ^beside] : () -> ()
  ^consumes:
    // expected-note @below {{freed here}}
    transform.test_consume_operand %handle : !op
    "transform.test_branching_transform_op_terminator"()[^after] : () -> ()
  ^beside:
    transform.verify %handle : !op
    "transform.test_branching_transform_op_terminator"()[^after] : () -> ()
  ^after:
    // expected-warning @below {{operand #0 may be used after free}}
    transform.verify %handle : !op
    "transform.test_branching_transform_op_terminator"() : () -> ()
  }
  return
}

// -----

// expected-error @below {{expects at least one region}}
"transform.test_transform_unrestricted_op_no_interface"() : () -> ()
