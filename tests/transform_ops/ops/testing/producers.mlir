// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect

!op = !transform.any_op

"test.a"() : () -> ()
// expected-remark @below {{last}}
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    %reversed = transform.test_reverse_payload_ops %a : (!op) -> !op
    %last = transform.test_produce_self_handle_or_forward_operand %reversed : (!op) -> !op
    transform.debug.emit_remark_at %last, "last" : !op
    // expected-remark @below {{itself}}
    %self = transform.test_produce_self_handle_or_forward_operand : () -> !op
    transform.debug.emit_remark_at %self, "itself" : !op
    %none = transform.test_produce_empty_payload : !op
    %none_count = transform.num_associations %none : (!op) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %none_count : !transform.param<i64>
    transform.yield
  }
}

// -----

!op = !transform.any_op

// expected-remark @below {{argument}}
// expected-note @below {{block argument #0}}
func.func @f(%x: i32) {
  // expected-remark @below {{result}}
  // expected-note @below {{op result #1}}
  %r:2 = "test.a"() : () -> (i32, i32)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-remark @below {{operand}}
    // expected-note @below {{op result #0}}
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    %result = transform.test_produce_value_handle_to_result %a, 1 : (!op) -> !transform.any_value
    transform.debug.emit_remark_at %result, "result" : !transform.any_value
    %argument = transform.test_produce_value_handle_to_argument_of_parent_block %a, 0 : (!op) -> !transform.any_value
    transform.debug.emit_remark_at %argument, "argument" : !transform.any_value
    %operand = transform.test_produce_value_handle_to_self_operand %a : (!op) -> !transform.any_value
    transform.debug.emit_remark_at %operand, "operand" : !transform.any_value
    // expected-error @below {{payload has no result #2}}
    transform.test_produce_value_handle_to_result %a, 2 : (!op) -> !transform.any_value
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() : () -> ()
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %five = transform.test_produce_param (5 : i32) : !transform.test_dialect_param
    %twelve = transform.test_add_to_param %five, 7
    // expected-remark @below {{12 : i32}}
    transform.debug.emit_param_as_remark %twelve : !transform.test_dialect_param
    %count = transform.test_produce_param_with_number_of_test_ops %root : !op
    // expected-remark @below {{2 : i32}}
    transform.debug.emit_param_as_remark %count : !transform.test_dialect_param
    %same, %param = transform.test_produce_transform_param_or_forward_operand %root : (!op) -> (!op, !transform.param<i64>)
    transform.match.operation_name %same ["builtin.module"] : !op
    // expected-remark @below {{42 : i64}}
    transform.debug.emit_param_as_remark %param : !transform.param<i64>
    transform.yield
  }
}

// -----

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{attempting to assign a null payload op}}
    %null = transform.test_produce_null_payload : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{attempting to assign a null parameter}}
    %null = transform.test_produce_null_param : !transform.param<i64>
    transform.yield
  }
}

// -----

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{attempting to assign a null payload value}}
    %null = transform.test_produce_null_value : !transform.any_value
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() : () -> ()
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    %first, %second = transform.test_correct_number_of_multi_results %a : (!op) -> (!op, !op)
    %second_count = transform.num_associations %second : (!op) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %second_count : !transform.param<i64>
    %null, %made = transform.test_mixed_null_and_non_null_results %a : (!op) -> (!op, !op)
    %null_count = transform.num_associations %null : (!op) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %null_count : !transform.param<i64>
    %made_count = transform.num_associations %made : (!op) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %made_count : !transform.param<i64>
    transform.yield
  }
}

// -----

!op = !transform.any_op

// expected-note @below {{when applied to this op}}
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-error @below {{expected to produce 2 results (actually produced 1)}}
    // expected-note @below {{if you need variadic results}}
    %r:2 = transform.test_wrong_number_of_results %a : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() : () -> ()
// expected-note @below {{when applied to this op}}
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-error @below {{expected to produce 1 results (actually produced 0)}}
    // expected-note @below {{if you need variadic results}}
    %r = transform.test_wrong_number_of_multi_results %a : (!op) -> !op
    transform.yield
  }
}
