// RUN: transform-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

!op = !transform.any_op
// A failed alternative is undone, and the next one sees the payload as it was.
// CHECK-LABEL: func @alternatives
// CHECK-NEXT: "t.kept"() {second} :
func.func @alternatives() {
  // expected-remark @below {{first try}}
  "t.kept"() : () -> ()
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  alternatives %f : !op {
  ^bb0(%scope: !op):
    %k = transform.structured.match ops{["t.kept"]} in %scope : (!op) -> !op
    transform.annotate %k "first" : !op
    transform.debug.emit_remark_at %k, "first try" : !op
    transform.match.operation_empty %k : !op
  }, {
  ^bb0(%scope: !op):
    %k = transform.structured.match ops{["t.kept"]} in %scope : (!op) -> !op
    transform.annotate %k "second" : !op
  }
}

// -----

!op = !transform.any_op
// CHECK-LABEL: func @matchers
// CHECK-NEXT: arith.addi {{.*}} {kind = i32}
// CHECK-NEXT: arith.muli {{.*}} {consumer}
module attributes {transform.with_named_sequence} {
  func.func @matchers(%x: i32) -> i32 {
    %sum = arith.addi %x, %x : i32
    %product = arith.muli %sum, %x : i32
    return %product : i32
  }
  transform.named_sequence @is_sum(%op: !op {transform.readonly}) -> (!op, !transform.type) {
    transform.match.operation_name %op ["arith.addi"] : !op
    %last = transform.get_operand %op[-1] : (!op) -> !transform.any_value
    %type = transform.get_type %last : (!transform.any_value) -> !transform.type
    transform.yield %op, %type : !op, !transform.type
  }
  transform.named_sequence @mark(%op: !op {transform.readonly}, %type: !transform.type {transform.readonly}) {
    transform.annotate %op "kind" = %type : !op, !transform.type
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %updated = transform.foreach_match in %root @is_sum -> @mark : (!op) -> !op
    %sums, %types = transform.collect_matching @is_sum in %updated : (!op) -> (!op, !transform.type)
    %users = transform.get_consumers_of_result %sums[0] : (!op) -> !op
    transform.annotate %users "consumer" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A handle follows a replacement of the same name, and loses an op that is erased.
// CHECK-LABEL: func @tracking
// CHECK-NEXT: "t.same"() {followed}
// CHECK-NEXT: return
func.func @tracking() {
  %0 = "t.same"() {replace_with_new_op = "t.same"} : () -> i1
  "test.erase_op"() : () -> ()
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %both = transform.structured.match ops{["t.same", "test.erase_op"]} in %root : (!op) -> !op
  apply_patterns to %f { transform.apply_patterns.transform.test_patterns } : !op
  %one = split_handle %both : (!op) -> !op
  annotate %one "followed" : !op
}

// -----

!op = !transform.any_op
func.func @lost() {
  // expected-note @below {{[0] replaced op}}
  // expected-note @below {{[0] replacement value 0}}
  %0 = "t.old"() {replace_with_new_op = "t.new"} : () -> i1
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  // expected-note @below {{replacement is required because this handle must be updated}}
  %old = transform.structured.match ops{["t.old"]} in %root : (!op) -> !op
  // expected-error @below {{tracking listener failed to find replacement op}}
  // expected-note @below {{ran out of suitable replacement values}}
  apply_patterns to %f { transform.apply_patterns.transform.test_patterns } : !op
  annotate %old "unreachable" : !op
}

// -----

// PDL follows operands to their producers, and holds a variable to one value.
func.func @pdl(%x: i32) {
  %c = arith.constant 2 : i32
  // expected-remark @below {{a constant, squared}}
  %yes = arith.muli %c, %c : i32
  %no = arith.muli %c, %x : i32
  return
}
transform.with_pdl_patterns {
^bb0(%root: !transform.any_op):
  pdl.pattern @square : benefit(1) {
    %type = type : i32
    %constant = operation "arith.constant" -> (%type : !pdl.type)
    %value = result 0 of %constant
    %product = operation "arith.muli"(%value, %value : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    rewrite %product with "transform.dialect"
  }
  sequence %root : !transform.any_op failures(propagate) {
  ^bb0(%scope: !transform.any_op):
    %found = pdl_match @square in %scope : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %found, "a constant, squared" : !transform.any_op
    // expected-warning @below {{'transform.get_parent_op' has no option 'deduplicte'}}
    %parent = get_parent_op %found {deduplicte} : (!transform.any_op) -> !transform.any_op
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{recursion not allowed in named sequences}}
  transform.named_sequence @forever(%h: !transform.any_op {transform.readonly}) {
    transform.include @forever failures(propagate) (%h) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{'transform.nvgpu.rewrite_copy_as_tma' is an op of MLIR 22 that transform-opt does not support}}
  transform.nvgpu.rewrite_copy_as_tma %root : (!transform.any_op) -> ()
}
