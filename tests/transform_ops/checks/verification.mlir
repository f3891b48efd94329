// RUN: transform-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{unknown attribute: "transform.target_tg"}}
func.func private @misspelt() attributes {transform.target_tg = "here"}

// -----

// expected-error @below {{"transform.target_tag" attribute must be a string}}
func.func private @numbered() attributes {transform.target_tag = 1}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{block argument #0 has more than one potential consumer}}
  %same = sequence %root : !transform.any_op -> !transform.any_op failures(propagate) {
  ^bb0(%inner: !transform.any_op):
    // expected-note @below {{used here as operand #0}}
    transform.test_consume_operand %inner : !transform.any_op
    // expected-note @below {{used here as operand #0}}
    yield %inner : !transform.any_op
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @ping() {
    transform.include @pong failures(propagate) () : () -> ()
    transform.yield
  }
  // expected-error @below {{recursion not allowed in named sequences}}
  transform.named_sequence @pong() {
    transform.include @ping failures(propagate) () : () -> ()
    transform.yield
  }
}

// -----

// The first of two faults is the one reported.
module attributes {transform.with_named_sequence} {
  // expected-error @below {{got 2, but expected 1}}
  "transform.named_sequence"() <{sym_name = "short", function_type = (!transform.any_op) -> (), arg_attrs = [{}, {}]}> ({}) : () -> ()
  "transform.param.constant"() : () -> ()
}
