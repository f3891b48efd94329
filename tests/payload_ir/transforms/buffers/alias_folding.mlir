// RUN: transform-opt %s --fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s

!row = memref<5xi32, strided<[3], offset: ?>>
// CHECK-LABEL: func @every_third_of_a_row(
//  CHECK-NEXT:   %0 = affine.apply affine_map<()[s0] -> (s0 * 3 + 2)>()[%arg2]
//  CHECK-NEXT:   memref.load %arg0[%arg1, %0]
func.func @every_third_of_a_row(%m: memref<7x20xi32>, %r: index, %i: index) -> i32 {
  %row = memref.subview %m[%r, 2] [1, 5] [1, 3] : memref<7x20xi32> to !row
  %x = memref.load %row[%i] : !row
  return %x : i32
}

// CHECK-LABEL: func @through_both_reshapes(
//  CHECK-NEXT:   %0 = affine.linearize_index disjoint [%arg1, %arg2] by (2, 15)
//  CHECK-NEXT:   %1:2 = affine.delinearize_index %0 into (5, 6)
//  CHECK-NEXT:   memref.store %arg3, %arg0[%1#0, %1#1]
func.func @through_both_reshapes(%m: memref<5x6xi32>, %i: index, %j: index, %x: i32) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<5x6xi32> into memref<30xi32>
  %halves = memref.expand_shape %flat [[0, 1]] output_shape [2, 15] : memref<30xi32> into memref<2x15xi32>
  memref.store %x, %halves[%i, %j] : memref<2x15xi32>
  return
}

!plane = memref<4x6xi32, strided<[18, 1], offset: 6>>
// CHECK-LABEL: func @plane_without_the_middle_dimension(
//       CHECK:   vector.transfer_read %arg0[%arg1, %c1, %arg1], {{.*}}affine_map<(d0, d1, d2) -> (d0, d2)>
//  CHECK-NEXT:   vector.transfer_read %subview
//  CHECK-NEXT:   vector.load %subview
//  CHECK-NEXT:   vector.load %arg0[%arg1, %c1, %arg1]
func.func @plane_without_the_middle_dimension(%m: memref<4x3x6xi32>, %i: index, %pad: i32)
    -> (vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>, vector<2xi32>) {
  %plane = memref.subview %m[0, 1, 0] [4, 1, 6] [1, 1, 1] : memref<4x3x6xi32> to !plane
  %inside = vector.transfer_read %plane[%i, %i], %pad {in_bounds = [true, true]} : !plane, vector<2x2xi32>
  %padded = vector.transfer_read %plane[%i, %i], %pad : !plane, vector<2x2xi32>
  %square = vector.load %plane[%i, %i] : !plane, vector<2x2xi32>
  %pair = vector.load %plane[%i, %i] : !plane, vector<2xi32>
  return %inside, %padded, %square, %pair : vector<2x2xi32>, vector<2x2xi32>, vector<2x2xi32>, vector<2xi32>
}

// CHECK-LABEL: func @padding_is_not_the_next_row(
//  CHECK-NEXT:   memref.expand_shape
//  CHECK-NEXT:   vector.transfer_read %expand_shape
func.func @padding_is_not_the_next_row(%m: memref<12xi32>, %i: index, %pad: i32) -> vector<4xi32> {
  %rows = memref.expand_shape %m [[0, 1]] output_shape [4, 3] : memref<12xi32> into memref<4x3xi32>
  %row = vector.transfer_read %rows[%i, %i], %pad : memref<4x3xi32>, vector<4xi32>
  return %row : vector<4xi32>
}

// CHECK-LABEL: func @slice_of_a_slice(
//  CHECK-NEXT:   memref.subview %arg0[3, 6] [1, 2] [1, 1]
//  CHECK-NEXT:   return
func.func @slice_of_a_slice(%m: memref<9x10xi32>) -> memref<2xi32, strided<[1], offset: 36>> {
  %row = memref.subview %m[3, 2] [1, 8] [1, 1] : memref<9x10xi32> to memref<8xi32, strided<[1], offset: 32>>
  %pair = memref.subview %row[4] [2] [1] : memref<8xi32, strided<[1], offset: 32>> to memref<2xi32, strided<[1], offset: 36>>
  return %pair : memref<2xi32, strided<[1], offset: 36>>
}
