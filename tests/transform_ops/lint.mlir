// RUN: transform-opt %s --lint --split-input-file --verify-diagnostics

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-note @below {{handle defined here}}
    %twin = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-note @below {{handle defined here}}
    %loops = transform.structured.match ops{["scf.for"]} in %functions : (!op) -> !op
    %alias = transform.cast %functions : !op to !op
    // expected-note @below {{this op consumes a handle to the same ops, or to ops around them, as its operand #0}}
    transform.test_consume_operand %alias : !op
    // expected-error @below {{operand #0 is used after it was invalidated}}
    transform.apply_licm to %loops : !op
    // expected-error @below {{operand #0 is used after it was invalidated}}
    transform.apply_cse to %twin : !op
    // Ancestors, and what is matched afterwards, are fine.
    %again = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.apply_licm to %again : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @second_iteration(%loops: !op {transform.readonly},
      // expected-note @below {{handle defined here}}
      %outer: !op {transform.consumed}) {
    transform.foreach %loops : !op {
    ^bb0(%loop: !op):
      // expected-error @below {{is used after it was invalidated}}
      // expected-note @below {{this op consumes it}}
      transform.test_consume_operand %outer : !op
    }
    transform.yield
  }
  // expected-note @below {{handle defined here}}
  transform.named_sequence @yields(%h: !op {transform.consumed}) -> !op {
    // expected-note @below {{this op consumes it}}
    transform.test_consume_operand %h : !op
    // expected-warning @below {{is yielded after it was invalidated}}
    transform.yield %h : !op
  }
  // expected-warning @below {{is not consumed in the body but is marked as consumed}}
  transform.named_sequence @names(%h: !op {transform.consumed}) {
    // expected-warning @below {{no op is named 'linalg.matmull'}}
    %m = transform.select "linalg.matmull" in %h : (!op) -> !op
    // expected-warning @below {{'transform.get_parent_op' has no option 'colour'}}
    // expected-warning @below {{the result of 'transform.get_parent_op' is never used}}
    %p = transform.get_parent_op %m {colour} : (!op) -> !op
    transform.yield
  }
}

// -----

func.func private @payload()
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-warning @below {{'transform.structured.match' finds nothing in this payload}}
  %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.apply_licm to %loops : !transform.any_op
}
