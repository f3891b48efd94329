// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// The nearest table answers.
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = #dlti.map<i32 = 1>>} {
  func.func private @f()
  func.func private @g() attributes {own.table = #dlti.map<"a" = #dlti.dl_spec<i32 = "own">>}
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %found = transform.dlti.query ["a", i32] at %fs : (!transform.any_op) -> !transform.any_param
    // expected-remark @below {{1 : i64, "own"}}
    transform.debug.emit_param_as_remark %found : !transform.any_param
    transform.yield
  }
}

// -----

// expected-note @below {{key f32 has no DLTI-mapping per attr: #dlti.map<i32 = 1 : i64>}}
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = #dlti.map<i32 = 1>>} {
  // expected-error @below {{target op of failed DLTI query}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'transform.dlti.query' op failed to apply}}
    %found = transform.dlti.query ["a", f32] at %fs : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

// expected-note @below {{got non-DLTI-queryable attribute upon looking up keys ["a",i32] at op}}
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = #dlti.map<i32 = 1>>} {
  // expected-error @below {{target op of failed DLTI query}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'transform.dlti.query' op failed to apply}}
    %found = transform.dlti.query ["a", i32, "b"] at %fs : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{no DLTI-queryable attrs on target op or any of its ancestors}}
  // expected-error @below {{target op of failed DLTI query}}
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'transform.dlti.query' op failed to apply}}
    %found = transform.dlti.query ["a"] at %fs : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"a" = #dlti.map<i32 = 1>>} {
  func.func private @f()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{keys of wrong type}}
    %found = transform.dlti.query [1] at %fs : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}
