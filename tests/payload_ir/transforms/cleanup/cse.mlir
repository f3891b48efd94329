// RUN: transform-opt %s --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: func @operand_order(
//  CHECK-NEXT:   %0 = arith.muli %arg0, %arg1
//  CHECK-NEXT:   %1 = arith.subi %arg0, %arg1
//  CHECK-NEXT:   %2 = arith.subi %arg1, %arg0
//  CHECK-NEXT:   %3 = arith.muli %arg0, %arg1 overflow<nsw>
//  CHECK-NEXT:   return %0, %0, %1, %2, %3
func.func @operand_order(%a: i8, %b: i8) -> (i8, i8, i8, i8, i8) {
  %ab = arith.muli %a, %b : i8
  %ba = arith.muli %b, %a : i8
  %unused = arith.xori %a, %b : i8
  %up = arith.subi %a, %b : i8
  %down = arith.subi %b, %a : i8
  %flagged = arith.muli %a, %b overflow<nsw> : i8
  return %ab, %ba, %up, %down, %flagged : i8, i8, i8, i8, i8
}

// CHECK-LABEL: func @reads(
//  CHECK-NEXT:   %0 = memref.load
//  CHECK-NEXT:   scf.if
//  CHECK-NEXT:     memref.store %0
//       CHECK:   %1 = memref.load
//  CHECK-NEXT:   "my.anything"
//  CHECK-NEXT:   %2 = memref.load
//  CHECK-NEXT:   return %0, %0, %1, %2
func.func @reads(%cell: memref<i8>, %other: memref<i8>, %go: i1) -> (i8, i8, i8, i8) {
  %first = memref.load %cell[] : memref<i8>
  %same = memref.load %cell[] : memref<i8>
  scf.if %go {
    memref.store %same, %other[] : memref<i8>
  }
  %after_store = memref.load %cell[] : memref<i8>
  "my.anything"() : () -> ()
  %after_unknown = memref.load %cell[] : memref<i8>
  return %first, %same, %after_store, %after_unknown : i8, i8, i8, i8
}

// CHECK-LABEL: func @allocations_differ(
// CHECK-COUNT-2: memref.alloc
func.func @allocations_differ() -> (memref<i8>, memref<i8>) {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<i8>
  return %a, %b : memref<i8>, memref<i8>
}

// CHECK-LABEL: func @siblings_share_nothing(
//  CHECK-NEXT:   %0 = arith.addi
//       CHECK:   %1 = arith.muli %0, %0
//       CHECK:   %2 = arith.muli %0, %0
func.func @siblings_share_nothing(%a: i8, %go: i1) -> i8 {
  %sum = arith.addi %a, %a : i8
  cf.cond_br %go, ^left, ^right
^left:
  %again = arith.addi %a, %a : i8
  %l = arith.muli %again, %sum : i8
  return %l : i8
^right:
  %r = arith.muli %sum, %sum : i8
  return %r : i8
}

// CHECK-LABEL: func @regions(
//       CHECK:   return %0, %0, %1
func.func @regions(%a: index, %n: index) -> (index, index, index) {
  %x = scf.for %i = %a to %n step %n iter_args(%s = %a) -> index {
    %t = arith.subi %s, %i : index
    scf.yield %t : index
  }
  %y = scf.for %i = %a to %n step %n iter_args(%s = %a) -> index {
    %t = arith.subi %s, %i : index
    scf.yield %t : index
  }
  %z = scf.for %i = %a to %n step %n iter_args(%s = %a) -> index {
    %t = arith.subi %i, %s : index
    scf.yield %t : index
  }
  return %x, %y, %z : index, index, index
}

// CHECK-LABEL: func @unknown_region_may_be_isolated(
// CHECK-COUNT-2: arith.constant 5
func.func @unknown_region_may_be_isolated() -> i8 {
  %five = arith.constant 5 : i8
  "my.kernel"() ({
    %inner = arith.constant 5 : i8
    "my.end"(%inner) : (i8) -> ()
  }) : () -> ()
  return %five : i8
}
