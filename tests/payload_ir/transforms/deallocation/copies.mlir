// RUN: transform-opt %s --buffer-deallocation | FileCheck %s
// RUN: transform-opt %s --buffer-deallocation --buffer-deallocation | FileCheck %s

!any = memref<*xi8>

// CHECK-LABEL: func @only_read(
//       CHECK:   scf.if
//  CHECK-NEXT:     bufferization.clone %arg1
//  CHECK-NEXT:     scf.yield
//       CHECK:     memref.cast
//  CHECK-NEXT:     bufferization.clone
//  CHECK-NEXT:     memref.dealloc %alloc
//  CHECK-NEXT:     scf.yield
//       CHECK:   memref.copy %[[EITHER:.*]], %arg2
//  CHECK-NEXT:   memref.dealloc %[[EITHER]]
func.func @only_read(%c: i1, %given: !any, %out: !any) {
  %either = scf.if %c -> !any {
    scf.yield %given : !any
  } else {
    %new = memref.alloc() : memref<3xi8>
    %unranked = memref.cast %new : memref<3xi8> to !any
    scf.yield %unranked : !any
  }
  memref.copy %either, %out : !any to !any
  return
}

// CHECK-LABEL: func @written(
//   CHECK-NOT:   clone
//       CHECK:   scf.if %{{.*}}#1
func.func @written(%c: i1, %given: memref<i8>, %x: i8) {
  %either = scf.if %c -> memref<i8> {
    scf.yield %given : memref<i8>
  } else {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  }
  memref.store %x, %either[] : memref<i8>
  return
}

// The caller may pass one buffer twice.
// CHECK-LABEL: func @other_argument_written_first(
//   CHECK-NOT:   clone
//       CHECK:   scf.if %{{.*}}#1
func.func @other_argument_written_first(%c: i1, %given: memref<i8>, %other: memref<i8>, %x: i8) -> i8 {
  %either = scf.if %c -> memref<i8> {
    scf.yield %given : memref<i8>
  } else {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  }
  memref.store %x, %other[] : memref<i8>
  %seen = memref.load %either[] : memref<i8>
  return %seen : i8
}

// A copy before the branch would leak on the other edge.
// CHECK-LABEL: func @on_its_own_edge(
//  CHECK-NEXT:   cf.cond_br
//  CHECK-NEXT: ^bb1:
//  CHECK-NEXT:   bufferization.clone %arg1
func.func @on_its_own_edge(%c: i1, %given: memref<i8>) -> i8 {
  cf.cond_br %c, ^join(%given : memref<i8>), ^allocate
^allocate:
  %new = memref.alloc() : memref<i8>
  cf.br ^join(%new : memref<i8>)
^join(%either: memref<i8>):
  %seen = memref.load %either[] : memref<i8>
  return %seen : i8
}

// CHECK-LABEL: func @in_a_loop(
//   CHECK-NOT:   clone
//       CHECK:   return
func.func @in_a_loop(%n: index, %given: memref<i8>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %given) -> memref<i8> {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  }
  return
}
