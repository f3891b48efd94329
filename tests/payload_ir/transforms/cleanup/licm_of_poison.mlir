// RUN: transform-opt %s --loop-invariant-code-motion --check-strict | FileCheck %s

// The shift is poison for a negative count. It may leave the loop, but a branch on it may not.
// CHECK-LABEL: func @branch_on_poison
// CHECK: arith.shli
// CHECK: scf.if
// CHECK: scf.for
// CHECK-NEXT: scf.if
func.func @branch_on_poison(%n: i32, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i32 : i32 {
    %shifted = arith.shli %x, %n : i32
    %doubtful = arith.cmpi sgt, %shifted, %one : i32
    %a = scf.if %doubtful -> i32 { scf.yield %x : i32 } else { scf.yield %one : i32 }
    %doubled = arith.shli %x, %one : i32
    %defined = arith.cmpi sgt, %doubled, %one : i32
    %b = scf.if %defined -> i32 { scf.yield %n : i32 } else { scf.yield %one : i32 }
    %term = arith.muli %a, %b : i32
    %next = arith.addi %sum, %term : i32
    scf.yield %next : i32
  }
  return %r : i32
}
