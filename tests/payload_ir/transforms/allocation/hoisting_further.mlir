// RUN: transform-opt %s --buffer-loop-hoisting | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: transform-opt %s --buffer-loop-hoisting=bounded | FileCheck %s --check-prefixes=CHECK,BOUNDED

// CHECK-LABEL: func @leaves_at_the_exit(
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   %[[LAST:.*]] = scf.while
//   CHECK-NOT:     memref.dealloc
//       CHECK:   memref.dealloc %[[LAST]]
func.func @leaves_at_the_exit() {
  %last = scf.while : () -> memref<i1> {
    %answer = memref.alloc() : memref<i1>
    func.call @ask(%answer) : (memref<i1>) -> ()
    %again = memref.load %answer[] : memref<i1>
    scf.condition(%again) %answer : memref<i1>
  } do {
  ^bb0(%seen: memref<i1>):
    memref.dealloc %seen : memref<i1>
    scf.yield
  }
  memref.dealloc %last : memref<i1>
  return
}
func.func private @ask(memref<i1>)

// CHECK-LABEL: func @comes_round(
//  CHECK-NEXT:   scf.while
func.func @comes_round(%first: memref<i1>) {
  %last = scf.while (%old = %first) : (memref<i1>) -> memref<i1> {
    %answer = memref.alloc() : memref<i1>
    func.call @ask(%answer) : (memref<i1>) -> ()
    %again = memref.load %old[] : memref<i1>
    scf.condition(%again) %answer : memref<i1>
  } do {
  ^bb0(%seen: memref<i1>):
    scf.yield %seen : memref<i1>
  }
  return
}

// CHECK-LABEL: func @regions_that_run_once(
//  CHECK-NEXT:   %[[B:.*]] = memref.alloc() : memref<i1>
//  CHECK-NEXT:   affine.for
//       CHECK:     memref.alloca_scope
//  CHECK-NEXT:       memref.alloca() : memref<i8>
//       CHECK:     scf.if
//  CHECK-NEXT:       memref.alloc() : memref<i16>
//       CHECK:   memref.dealloc %[[B]]
//  CHECK-NEXT:   return
func.func @regions_that_run_once(%c: i1) {
  affine.for %i = 0 to 3 {
    %b = scf.execute_region -> memref<i1> {
      %inner = memref.alloca_scope -> memref<i1> {
        %on_heap = memref.alloc() : memref<i1>
        %on_stack = memref.alloca() : memref<i8>
        memref.alloca_scope.return %on_heap : memref<i1>
      }
      scf.yield %inner : memref<i1>
    }
    memref.dealloc %b : memref<i1>
    scf.if %c {
      %perhaps = memref.alloc() : memref<i16>
    }
  }
  return
}

//  CHECK-LABEL: func @partial_tiles(
//   EXACT-NEXT:   affine.for
// BOUNDED-NEXT:   %[[BYTES:.*]] = memref.alloc() {alignment = 64 : i64} : memref<96xi8>
// BOUNDED-NEXT:   affine.for
//      BOUNDED:     memref.view %[[BYTES]][%c0][%{{.*}}] : memref<96xi8> to memref<?x3xf32>
//      BOUNDED:     memref.alloc(%{{.*}}) : memref<?xi8>
// BOUNDED-NEXT:   }
// BOUNDED-NEXT:   memref.dealloc %[[BYTES]]
func.func @partial_tiles(%n: index) {
  affine.for %i = 0 to %n step 8 {
    %rows = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%i)[%n]
    %tile = memref.alloc(%rows) {alignment = 64} : memref<?x3xf32>
    %any = func.call @size() : () -> index
    %unbounded = memref.alloc(%any) : memref<?xi8>
    memref.dealloc %tile : memref<?x3xf32>
  }
  return
}
func.func private @size() -> index

// Only the rows are tiled. The number of columns need make no sense if the loop does not run.
//  CHECK-LABEL: func @tiles_of_any_width(
//      BOUNDED:   %[[SIZE:.*]] = arith.muli %c32, %arg1
//      BOUNDED:   %[[GUARDED:.*]] = arith.select %{{.*}}, %[[SIZE]], %c0
// BOUNDED-NEXT:   %[[BYTES:.*]] = memref.alloc(%[[GUARDED]]) {alignment = 16 : i64} : memref<?xi8>
//      BOUNDED:     memref.view %[[BYTES]][%{{.*}}][%{{.*}}, %arg1] : memref<?xi8> to memref<?x?xf32>
func.func @tiles_of_any_width(%n: index, %columns: index) {
  affine.for %i = 0 to %n step 8 {
    %rows = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%i)[%n]
    %tile = memref.alloc(%rows, %columns) : memref<?x?xf32>
  }
  return
}

// A size that is no constant is not set aside on the stack.
//  CHECK-LABEL: func @triangle(
//      BOUNDED:   memref.alloc(%{{.*}}) {alignment = 16 : i64} : memref<?xi8>
//        CHECK:   affine.for
//        CHECK:     affine.for
//      BOUNDED:       memref.view
//        CHECK:       memref.alloca(%{{.*}}) : memref<?xf32>
func.func @triangle(%n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 4 {
      %size = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      %on_heap = memref.alloc(%size) : memref<?xf32>
      %on_stack = memref.alloca(%size) : memref<?xf32>
    }
  }
  return
}
