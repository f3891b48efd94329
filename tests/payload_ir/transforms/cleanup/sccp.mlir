// RUN: transform-opt %s --allow-unregistered-dialect --sccp | FileCheck %s

// The value that goes round the loop is 1 only because the branch that would change it is never taken.
// CHECK-LABEL: func @round_a_loop
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: return %[[ONE]]
func.func @round_a_loop(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%v: i32):
  %same = arith.cmpi eq, %v, %one : i32
  cf.cond_br %same, ^test, ^head(%x : i32)
^test:
  %again = "my.flag"() : () -> i1
  cf.cond_br %again, ^head(%v : i32), ^done
^done:
  return %v : i32
}

// CHECK-LABEL: func private @all_calls_agree
// CHECK-NOT: arith.addi
// CHECK-LABEL: func private @passed_around
// CHECK-NEXT: arith.addi %arg0, %arg0
// CHECK-LABEL: func @public
// CHECK-NEXT: arith.addi %arg0, %arg0
func.func private @all_calls_agree(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
func.func private @passed_around(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
func.func @public(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}

// CHECK-LABEL: func @calls
// CHECK: %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK: return %[[FOUR]], %1, %2
func.func @calls() -> (i32, i32, i32) {
  %two = arith.constant 2 : i32
  %value = func.constant @passed_around : (i32) -> i32
  %0 = call @all_calls_agree(%two) : (i32) -> i32
  %1 = call @passed_around(%two) : (i32) -> i32
  %2 = call @public(%two) : (i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: func @regions
// CHECK: %[[FIVE:.*]] = arith.constant 5 : i32
// CHECK: %[[SUM:.*]] = scf.for
// CHECK: return %[[FIVE]], %[[SUM]]
func.func @regions(%x: i32, %n: i32) -> (i32, i32) {
  %true = arith.constant true
  %five = arith.constant 5 : i32
  %0 = scf.if %true -> i32 {
    scf.yield %five : i32
  } else {
    scf.yield %x : i32
  }
  %1 = scf.for %i = %x to %n step %five iter_args(%sum = %five) -> i32 : i32 {
    %next = arith.addi %sum, %0 : i32
    scf.yield %next : i32
  }
  return %0, %1 : i32, i32
}
