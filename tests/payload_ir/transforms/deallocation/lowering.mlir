// RUN: transform-opt %s --expand-realloc --bufferization-lower-deallocations --split-input-file | FileCheck %s

// CHECK-LABEL: func @grow(
//       CHECK:   %[[GROWS:.*]] = arith.cmpi ult, %c3, %arg1
//       CHECK:   scf.if %[[GROWS]]
//       CHECK:     memref.copy %arg0
//  CHECK-NEXT:     memref.dealloc %arg0
//       CHECK:     memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1]
func.func @grow(%old: memref<3xi8>, %size: index) -> memref<?xi8> {
  %new = memref.realloc %old(%size) : memref<3xi8> to memref<?xi8>
  return %new : memref<?xi8>
}

// The address of a window is not that of its allocation.
// CHECK-LABEL: func @window_is_retained(
//       CHECK:   extract_aligned_pointer_as_index %arg0
//  CHECK-NEXT:   extract_aligned_pointer_as_index %arg0
func.func @window_is_retained(%raw: memref<8xi8>, %shift: index, %c: i1) -> i1 {
  %window = memref.view %raw[%shift][] : memref<8xi8> to memref<i32>
  %owned = bufferization.dealloc (%raw : memref<8xi8>) if (%c) retain (%window : memref<i32>)
  return %owned : i1
}

// -----

// Both may be one buffer, which is to be freed if only %q holds.
// CHECK-LABEL: func private @dealloc_helper(
//       CHECK:   arith.cmpi ne
//       CHECK:   %[[APART:.*]] = arith.cmpi ne
//  CHECK-NEXT:   memref.load %arg2
//       CHECK:   arith.ori %[[APART]]
func.func @listed_twice(%a: memref<i8>, %b: memref<i8>, %p: i1, %q: i1) {
  bufferization.dealloc (%a, %b : memref<i8>, memref<i8>) if (%p, %q)
  return
}
