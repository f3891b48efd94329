// RUN: transform-opt %s --allow-unregistered-dialect --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func @static_scratch(
//   CHECK-DAG:   %[[SIX:.*]] = arith.constant 6
//   CHECK-DAG:   %alloc = memref.alloc(%arg0) {alignment = 32 : i64} : memref<6x?xi16>
//  CHECK-NEXT:   memref.copy %arg1, %alloc : memref<?x?xi16> to memref<6x?xi16>
//  CHECK-NEXT:   memref.load %alloc
//  CHECK-NEXT:   memref.dealloc %alloc
//  CHECK-NEXT:   return %[[SIX]], %arg0
func.func @static_scratch(%n: index, %input: memref<?x?xi16>) -> (index, index, i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %scratch = memref.alloc(%c6, %n) {alignment = 32} : memref<?x?xi16>
  memref.copy %input, %scratch : memref<?x?xi16> to memref<?x?xi16>
  memref.copy %input, %input : memref<?x?xi16> to memref<?x?xi16>
  %rows = memref.dim %scratch, %c0 : memref<?x?xi16>
  %columns = memref.dim %scratch, %c1 : memref<?x?xi16>
  %corner = memref.load %scratch[%c0, %c0] : memref<?x?xi16>
  memref.dealloc %scratch : memref<?x?xi16>
  return %rows, %columns, %corner : index, index, i16
}

// CHECK-LABEL: func @unread_reallocation_still_frees(
//  CHECK-NEXT:   memref.dealloc %arg0
//  CHECK-NEXT:   return
func.func @unread_reallocation_still_frees(%old: memref<3xi8>, %at: index, %byte: i8) {
  %new = memref.realloc %old : memref<3xi8> to memref<9xi8>
  memref.store %byte, %new[%at] : memref<9xi8>
  memref.dealloc %new : memref<9xi8>
  return
}

// CHECK-LABEL: func @casts_that_contradict_stay_valid(
// CHECK-COUNT-2: memref.cast
func.func @casts_that_contradict_stay_valid(%three: memref<3xi8>) -> memref<5xi8> {
  %any = memref.cast %three : memref<3xi8> to memref<?xi8>
  %five = memref.cast %any : memref<?xi8> to memref<5xi8>
  return %five : memref<5xi8>
}

// CHECK-LABEL: func @new_stride_in_the_same_type(
//  CHECK-NEXT:   memref.reinterpret_cast
func.func @new_stride_in_the_same_type(%m: memref<3xi8, strided<[?]>>, %step: index) -> memref<3xi8, strided<[?]>> {
  %spread = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [%step]
    : memref<3xi8, strided<[?]>> to memref<3xi8, strided<[?]>>
  return %spread : memref<3xi8, strided<[?]>>
}

// CHECK-LABEL: func @rotated_twice(
//  CHECK-NEXT:   memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1)
//  CHECK-NEXT:   return
func.func @rotated_twice(%m: memref<2x3x5xi8>) -> memref<5x2x3xi8, strided<[1, 15, 5]>> {
  %once = memref.transpose %m (a, b, c) -> (b, c, a) : memref<2x3x5xi8> to memref<3x5x2xi8, strided<[5, 1, 15]>>
  %twice = memref.transpose %once (a, b, c) -> (b, c, a)
    : memref<3x5x2xi8, strided<[5, 1, 15]>> to memref<5x2x3xi8, strided<[1, 15, 5]>>
  return %twice : memref<5x2x3xi8, strided<[1, 15, 5]>>
}

// CHECK-LABEL: func @size_of_a_row(
//  CHECK-NEXT:   return %arg1
func.func @size_of_a_row(%m: memref<?x?xi8>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %row = memref.subview %m[2, 0] [1, %n] [1, 1] : memref<?x?xi8> to memref<?xi8, strided<[1], offset: ?>>
  %size = memref.dim %row, %c0 : memref<?xi8, strided<[1], offset: ?>>
  return %size : index
}

// CHECK-LABEL: func @each_thread_keeps_its_stack_buffer(
//  CHECK-NEXT:   memref.alloca() : memref<i8>
//       CHECK:   scf.forall
//  CHECK-NEXT:     memref.alloca() : memref<i16>
func.func @each_thread_keeps_its_stack_buffer(%go: i1) {
  scf.if %go {
    memref.alloca_scope {
      %shared = memref.alloca() : memref<i8>
      scf.forall (%thread) in (4) {
        %own = memref.alloca() : memref<i16>
        "my.work"(%shared, %own) : (memref<i8>, memref<i16>) -> ()
      }
    }
  }
  return
}
