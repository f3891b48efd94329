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

// Each of these is valid for a positive count only.
// CHECK-LABEL: func @valid_if_the_loop_runs
// CHECK: scf.for
// CHECK: memref.reinterpret_cast
// CHECK: math.ipowi
// CHECK: affine.if
// CHECK: scf.while
func.func @valid_if_the_loop_runs(%n: index, %m: memref<64xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %inverse = arith.constant -1 : i32
  %base = arith.index_cast %n : index to i32
  scf.for %i = %c0 to %n step %c1 {
    %view = memref.reinterpret_cast %m to offset: [0], sizes: [%n], strides: [1] : memref<64xindex> to memref<?xindex>
    %power = math.ipowi %base, %inverse : i32
    %divides = affine.if affine_set<()[n] : (8 mod n == 0)>()[%n] -> index {
      affine.yield %c1 : index
    } else {
      affine.yield %c0 : index
    }
    %last = scf.while (%left = %n) : (index) -> index {
      %more = arith.cmpi ne, %left, %c0 : index
      scf.condition(%more) %left : index
    } do {
    ^bb0(%left: index):
      %less = arith.subi %left, %c1 : index
      scf.yield %less : index
    }
    memref.store %divides, %view[%last] : memref<?xindex>
    vector.print %power : i32
  }
  return
}
