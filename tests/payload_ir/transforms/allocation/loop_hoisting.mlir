// RUN: transform-opt %s --buffer-loop-hoisting | FileCheck %s

// CHECK-LABEL: func @with_its_dealloc(
//       CHECK:   %[[SIZE:.*]] = arith.select %{{.*}}, %arg0, %c0
//  CHECK-NEXT:   %[[B:.*]] = memref.alloc(%[[SIZE]])
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     affine.for
//  CHECK-NEXT:       memref.cast
//  CHECK-NEXT:     }
//  CHECK-NEXT:   }
//  CHECK-NEXT:   memref.dealloc %[[B]]
func.func @with_its_dealloc(%n: index) {
  scf.for %i = %n to %n step %n {
    affine.for %j = 0 to 3 {
      %b = memref.alloc(%n) : memref<?xi8>
      %view = memref.cast %b : memref<?xi8> to memref<*xi8>
      memref.dealloc %view : memref<*xi8>
    }
  }
  return
}

// CHECK-LABEL: func @stay(
//  CHECK-NEXT:   scf.for
func.func @stay(%n: index, %c: i1, %given: memref<i8>, %slot: memref<memref<i8>>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %given) -> memref<i8> {
    %varies = memref.alloc(%i) : memref<?xi8>
    %stored = memref.alloc() : memref<i8>
    memref.store %stored, %slot[] : memref<memref<i8>>
    %sometimes_freed = memref.alloc() : memref<i8>
    scf.if %c {
      memref.dealloc %sometimes_freed : memref<i8>
    }
    %regrown = memref.alloc() : memref<2xi8>
    %larger = memref.realloc %regrown : memref<2xi8> to memref<4xi8>
    %carried = memref.alloca() : memref<i8>
    %next = arith.select %c, %carried, %old : memref<i8>
    scf.yield %next : memref<i8>
  }
  return
}

// CHECK-LABEL: func @one_for_each_lane(
//  CHECK-NEXT:   affine.parallel
//  CHECK-NEXT:     memref.alloca
//  CHECK-NEXT:     scf.for
func.func @one_for_each_lane(%n: index) {
  affine.parallel (%lane) = (0) to (4) {
    scf.for %i = %n to %n step %n {
      %scratch = memref.alloca() : memref<i8>
    }
  }
  return
}
