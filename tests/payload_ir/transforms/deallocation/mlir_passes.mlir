// RUN: transform-opt %s --ownership-based-buffer-deallocation=private-function-dynamic-ownership --buffer-deallocation-simplification | FileCheck %s
// RUN: transform-opt %s --buffer-deallocation-pipeline | FileCheck %s --check-prefix=LOWERED

// CHECK-LABEL: func private @new_or_given(
//  CHECK-SAME:     -> (memref<i8>, i1)
//   CHECK-NOT:   clone
// LOWERED-LABEL: func private @new_or_given(
//  LOWERED-SAME:     -> memref<i8>
//       LOWERED:   bufferization.clone
func.func private @new_or_given(%c: i1, %given: memref<i8>) -> memref<i8> {
  %either = scf.if %c -> memref<i8> {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  } else {
    scf.yield %given : memref<i8>
  }
  return %either : memref<i8>
}

// CHECK-LABEL: func @caller(
//       CHECK:   %[[R:.*]]:2 = call @new_or_given
//       CHECK:   bufferization.dealloc ({{.*}}) if (%[[R]]#1)
// LOWERED-LABEL: func @caller(
//   LOWERED-NOT:   bufferization.dealloc
//       LOWERED:   memref.dealloc
func.func @caller(%c: i1, %given: memref<i8>) {
  %got = call @new_or_given(%c, %given) : (i1, memref<i8>) -> memref<i8>
  return
}

// CHECK-LABEL: func @loop_of_blocks(
//       CHECK: ^bb1(%{{.*}}: memref<i8>, %{{.*}}: i1):
//       CHECK:   bufferization.dealloc
//       CHECK:   cf.cond_br
func.func @loop_of_blocks(%c: i1, %given: memref<i8>) {
  cf.br ^again(%given : memref<i8>)
^again(%old: memref<i8>):
  %new = memref.alloc() : memref<i8>
  memref.copy %old, %new : memref<i8> to memref<i8>
  cf.cond_br %c, ^again(%new : memref<i8>), ^end
^end:
  return
}

// CHECK-LABEL: func @freed_already(
//   CHECK-NOT:   memref.dealloc
//       CHECK:   bufferization.dealloc (%alloc : memref<i8>) if (%true)
//  CHECK-NEXT:   return
func.func @freed_already(%out: memref<i8>) {
  %new = memref.alloc() : memref<i8>
  memref.copy %new, %out : memref<i8> to memref<i8>
  memref.dealloc %new : memref<i8>
  return
}
