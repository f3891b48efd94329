// RUN: transform-opt %s --transform-interpreter --allow-unregistered-dialect | FileCheck %s

!op = !transform.any_op

// The body runs four times, and makes two ops each time.
// CHECK-COUNT-8: "foo"
// CHECK-NEXT: "test.a"
"test.a"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %a = transform.structured.match ops{["test.a"]} in %root : (!op) -> !op
    transform.test_re_enter_region %a : !op {
    ^bb0(%again: !op):
      transform.test_correct_number_of_multi_results %again : (!op) -> (!op, !op)
      transform.yield
    }
    transform.yield
  }
}
