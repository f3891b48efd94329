// RUN: transform-opt %s --buffer-hoisting --buffer-loop-hoisting --check-strict | FileCheck %s

// CHECK-LABEL: func @valid_only_in_the_branch
// CHECK: %[[SIZE:.*]] = arith.maxsi %arg0
// CHECK-NEXT: memref.alloc(%[[SIZE]])
// CHECK-NEXT: scf.if
func.func @valid_only_in_the_branch(%n: index, %other: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %fits = arith.cmpi sgt, %n, %c0 : index
  %r = scf.if %fits -> memref<?xi32> {
    %a = memref.alloc(%n) : memref<?xi32>
    scf.yield %a : memref<?xi32>
  } else {
    scf.yield %other : memref<?xi32>
  }
  %size = memref.dim %r, %c0 : memref<?xi32>
  return %size : index
}

// CHECK-LABEL: func @valid_only_in_one_block
// CHECK: %[[SIZE:.*]] = arith.maxsi %arg0
// CHECK-NEXT: memref.alloc(%[[SIZE]])
// CHECK-NEXT: cf.cond_br
func.func @valid_only_in_one_block(%n: index, %is_given: i1, %other: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  cf.cond_br %is_given, ^join(%other : memref<?xi32>), ^make
^make:
  %a = memref.alloc(%n) : memref<?xi32>
  cf.br ^join(%a : memref<?xi32>)
^join(%r: memref<?xi32>):
  %size = memref.dim %r, %c0 : memref<?xi32>
  return %size : index
}

// CHECK-LABEL: func @valid_on_every_path
// CHECK-NOT: arith.maxsi
// CHECK: memref.alloc(%arg1)
// CHECK-NEXT: scf.if
func.func @valid_on_every_path(%old: index, %new: index) -> index {
  %c0 = arith.constant 0 : index
  %a = memref.alloc(%old) : memref<?xi32>
  %same = arith.cmpi eq, %old, %new : index
  %r = scf.if %same -> memref<?xi32> {
    scf.yield %a : memref<?xi32>
  } else {
    %b = memref.alloc(%new) : memref<?xi32>
    scf.yield %b : memref<?xi32>
  }
  %size = memref.dim %r, %c0 : memref<?xi32>
  return %size : index
}

// CHECK-LABEL: func @counter_that_starts_below_zero
// CHECK: scf.for
// CHECK: %[[SIZE:.*]] = arith.select
// CHECK-NEXT: memref.alloc(%[[SIZE]])
// CHECK-NEXT: scf.for
func.func @counter_that_starts_below_zero(%from: index, %x: i32, %out: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %from to %c4 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %a = memref.alloc(%i) : memref<?xi32>
      memref.store %x, %a[%j] : memref<?xi32>
      %y = memref.load %a[%j] : memref<?xi32>
      memref.store %y, %out[] : memref<i32>
      memref.dealloc %a : memref<?xi32>
    }
  }
  return
}
