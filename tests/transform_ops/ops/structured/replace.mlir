// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: %[[TWO:.*]] = arith.constant 2
// CHECK-NEXT: arith.addi %[[TWO]]
func.func @f(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.replace %0 { %two = arith.constant 2 : i32 } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  // expected-note @below {{target payload op}}
  %0 = arith.constant 1 : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the replacement has other result types}}
    %1 = transform.structured.replace %0 { %two = arith.constant 2 : i64 } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  // expected-note @below {{target payload op}}
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected target without operands}}
    %1 = transform.structured.replace %0 { %two = arith.constant 2 : i32 } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected one operation in block}}
    %1 = transform.structured.replace %0 { %two = arith.constant 2 : i32  %three = arith.constant 3 : i32 } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
