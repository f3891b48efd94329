// RUN: transform-opt %s --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: func @each_as_far_as_it_can(
//  CHECK-NEXT:   arith.constant 3
//  CHECK-NEXT:   arith.muli
//  CHECK-NEXT:   arith.divui %{{.*}}, %c3
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     arith.addi
//  CHECK-NEXT:     scf.for
//  CHECK-NEXT:       arith.divui %{{.*}}, %arg0
//  CHECK-NEXT:       memref.load
//  CHECK-NEXT:       memref.store
func.func @each_as_far_as_it_can(%n: index, %step: index, %data: memref<?xindex>) {
  scf.for %i = %n to %n step %step {
    scf.for %j = %n to %n step %step {
      %three = arith.constant 3 : index
      %square = arith.muli %n, %n : index
      %safe = arith.divui %square, %three : index
      %row = arith.addi %i, %safe : index
      %may_trap = arith.divui %square, %n : index
      %may_change = memref.load %data[%may_trap] : memref<?xindex>
      memref.store %may_change, %data[%row] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: func @region_that_captures_the_counter(
//  CHECK-NEXT:   scf.if
//       CHECK:   scf.for
//  CHECK-NEXT:     scf.if
func.func @region_that_captures_the_counter(%n: index, %go: i1, %data: memref<?xindex>) {
  scf.for %i = %n to %n step %n {
    %varies = scf.if %go -> index { scf.yield %i : index } else { scf.yield %n : index }
    %fixed = scf.if %go -> index { scf.yield %n : index } else { scf.yield %n : index }
    memref.store %varies, %data[%fixed] : memref<?xindex>
  }
  return
}
