// RUN: transform-opt %s --transform-interpreter --symbol-privatize="exclude={f},{g} exclude=h" | FileCheck %s

// An action goes on after a failure, and no later matcher sees its op. The pass takes each listed name.
//      CHECK: func.func @f() attributes {first}
// CHECK-NEXT: return
//      CHECK: func.func @g
//      CHECK: func.func @h
//      CHECK: func.func private @other
module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  func.func @g() { return }
  func.func @h() { return }
  func.func @other() { return }
  transform.named_sequence @function(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["func.func"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @first(%op: !transform.any_op {transform.readonly}) {
    transform.match.operation_empty %op : !transform.any_op
    transform.annotate %op "first" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @second(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "second" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%all: !transform.any_op):
      transform.foreach_match in %all @function -> @first, @function -> @second : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}
