// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect

!op = !transform.any_op

"test.a"() : () -> ()
// expected-remark @below {{followed}}
"test.a"() {new} : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %all = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    %old, %new = transform.split_handle %all : (!op) -> (!op, !op)
    transform.test_notify_payload_op_replaced %old, %new : (!op, !op) -> ()
    transform.debug.emit_remark_at %old, "followed" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

"test.a"() {replace_me} : () -> ()
"test.a"() {erase_me} : () -> ()
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    // expected-remark @below {{2 iterations}}
    transform.test_tracked_rewrite %a : (!op) -> ()
    %a_count = transform.num_associations %a : (!op) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %a_count : !transform.param<i64>
    %new = transform.structured.match attributes {new_op} in %root : (!op) -> !op
    %new_count = transform.num_associations %new : (!op) -> !transform.param<i64>
    // expected-remark @below {{1 : i64}}
    transform.debug.emit_param_as_remark %new_count : !transform.param<i64>
    transform.yield
  }
}

// -----

!op = !transform.any_op

// expected-error @below {{fail_to_verify is set}}
// expected-note @below {{payload op}}
func.func @f() {
  transform.test_dummy_payload_op : () -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.verify %f : !op
    transform.test_produce_invalid_ir %f : !op
    // expected-error @below {{failed to verify payload op}}
    transform.verify %f : !op
    transform.yield
  }
}
