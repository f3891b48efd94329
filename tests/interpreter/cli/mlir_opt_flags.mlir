// RUN: transform-opt %s -test-transform-dialect-interpreter -verify-each --mlir-disable-threading | FileCheck %s
// RUN: transform-opt %s --pass-pipeline="builtin.module(transform-interpreter{disable-expensive-checks})" | FileCheck %s

// The test dialect takes any op, without --allow-unregistered-dialect.
// CHECK: "test.anything"() {seen}
"test.anything"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %op = transform.structured.match ops{["test.anything"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.annotate %op "seen" : !transform.any_op
}
