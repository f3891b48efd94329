// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-remark @below {{applying transformation "first"}}
    transform.test_transform_op "first"
    transform.yield
  }
}

// -----

!op = !transform.any_op

// expected-note @below {{ancestor payload op}}
// expected-note @below {{nested payload op}}
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-note @below {{handle to invalidated ops}}
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-note @below {{invalidated by this transform op}}
    transform.test_consume_operand_each %a : !op
    // expected-error @below {{uses a handle invalidated by a previously executed transform op}}
    transform.test_print_number_of_associated_payload_ir_ops %a : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    transform.test_succeed_if_operand_of_op_kind %a, "test.a" : !op
    // expected-remark @below {{succeeded}}
    transform.test_consume_operand_of_op_kind_or_fail %a, "test.a" : !op
    // expected-error @below {{of kind test.a got builtin.module}}
    transform.test_succeed_if_operand_of_op_kind %root, "test.a" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-error @below {{of kind test.b got test.a}}
    transform.test_consume_operand_of_op_kind_or_fail %a, "test.b" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() {target_me} : () -> ()
// expected-note @below {{when applied to this op}}
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-error @below {{failed to apply}}
    transform.test_mixed_success_and_silenceable %a : !op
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
    // expected-remark @below {{2}}
    transform.test_print_number_of_associated_payload_ir_ops %a : !op
    %copy = transform.test_copy_payload %a : (!op) -> !op
    // expected-remark @below {{4 handles nested under}}
    transform.test_report_number_of_tracked_handles_nested_under %copy : !op
    transform.yield
  }
}
