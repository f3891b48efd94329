// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: transform.include @greet failures(propagate) (%{{.*}}) : (!transform.any_op) -> !transform.any_op
// expected-remark @below {{called}}
// expected-remark @below {{yielded}}
func.func private @payload()
module attributes {transform.with_named_sequence} {
  transform.named_sequence @greet(%h: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.debug.emit_remark_at %h, "called" : !transform.any_op
    transform.yield %h : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.include @greet failures(propagate) (%f) : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %g, "yielded" : !transform.any_op
    transform.yield
  }
}

// -----

// A suppressed failure leaves empty results, and the sequence goes on.
// CHECK: transform.sequence  failures(suppress)
// expected-remark @below {{went on}}
func.func private @payload()
transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  %none = get_parent_op %root : (!transform.any_op) -> !transform.any_op
  transform.debug.emit_remark_at %none, "never" : !transform.any_op
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.debug.emit_remark_at %f, "went on" : !transform.any_op
}

// -----

// expected-note @below {{payload operation}}
func.func private @payload()
transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{incompatible payload operation name expected scf.for vs func.func}}
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
}

// -----

// An op that a transform exists to remove leaves its handles without a failure.
func.func @chosen(%c: i1, %a: f32, %b: f32) -> f32 {
  %0 = scf.if %c -> f32 { scf.yield %a : f32 } else { scf.yield %b : f32 }
  return %0 : f32
}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %if = transform.structured.match ops{["scf.if"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.scf.take_assumed_branch %if : (!transform.any_op) -> ()
  %count = num_associations %if : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{0 : i64}}
  transform.debug.emit_param_as_remark %count : !transform.param<i64>
}
