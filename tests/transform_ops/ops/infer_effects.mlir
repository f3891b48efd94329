// RUN: transform-opt %s --transform-infer-effects | FileCheck %s

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  // CHECK: @effects(%arg0: !transform.any_op {transform.consumed}, %arg1: !transform.any_op {transform.readonly})
  transform.named_sequence @effects(%consumed: !op, %read: !op) {
    transform.test_consume_operand %consumed, %read : !op, !op
    transform.yield
  }
}
