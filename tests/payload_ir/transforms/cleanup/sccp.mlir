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

// As in mlir-opt, the trip count of an affine loop counts, and that of an scf.for is left to canonicalization.
// CHECK-LABEL: func @trip_counts
// CHECK: %[[KEPT:.*]] = scf.for
// CHECK-NOT: affine.for
// CHECK: return %[[KEPT]], %c1
func.func @trip_counts(%x: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%old = %x) -> index {
    scf.yield %c1 : index
  }
  %1 = affine.for %i = 0 to 2 iter_args(%old = %x) -> index {
    affine.yield %c1 : index
  }
  return %0, %1 : index, index
}
