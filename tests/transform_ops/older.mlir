// RUN: transform-opt %s --verify-diagnostics | FileCheck %s

// expected-remark @below {{the function}}
func @payload(%t: tensor<4xf32>, %m: memref<4xf32>, %n: index) {
  // expected-remark @below {{the loop}}
  scf.for %i = %n to %n step %n {
    memref.tensor_store %t, %m : memref<4xf32>
  }
  return
}

transform.sequence failures(propagate) {
^bb0(%root: !pdl.operation):
  // CHECK: match ops{["bufferization.materialize_in_destination"]} in %arg0 : (!pdl.operation) -> !pdl.operation
  %store = transform.structured.match ops{["memref.tensor_store"]} in %root
  %one = split_handles %store in [1] : (!pdl.operation) -> !pdl.operation
  %loop = transform.loop.get_parent_for %one : (!pdl.operation) -> !transform.op<"scf.for">
  test_print_remark_at_operand %loop, "the loop" : !transform.op<"scf.for">
  %function = get_closest_isolated_parent %one : (!pdl.operation) -> !transform.op<"func">
  test_print_remark_at_operand %function, "the function" : !transform.op<"func">
  // CHECK: with options = {"top-down" = "false"}
  transform.apply_registered_pass "canonicalize" to %function {options = "top-down=false"} : (!transform.op<"func">) -> !pdl.operation
}
