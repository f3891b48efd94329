// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" | FileCheck %s

// CHECK-LABEL: func @rows_with_gaps(
//       CHECK:   memref.copy %{{.*}}, %[[DENSE:.*]] : memref<3x2xf32, strided<[4, 1]>> to memref<3x2xf32>
//  CHECK-NEXT:   vector.mask %{{.*}} { vector.gather %[[DENSE]]
//       CHECK:   memref.copy %{{.*}}, %[[AGAIN:.*]] : memref<3x2xf32, strided<[4, 1]>> to memref<3x2xf32>
//  CHECK-NEXT:   vector.scatter %[[AGAIN]]
//  CHECK-NEXT:   memref.copy %[[AGAIN]]
func.func @rows_with_gaps(%t: tensor<3x4xf32>, %i: index, %at: vector<2xindex>, %on: vector<2xi1>, %off: vector<2xf32>) -> f32 {
  %part = tensor.extract_slice %t[0, 0] [3, 2] [1, 1] : tensor<3x4xf32> to tensor<3x2xf32>
  %v = vector.mask %on {
    vector.gather %part[%i, %i] [%at], %on, %off : tensor<3x2xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  } : vector<2xi1> -> vector<2xf32>
  %new = vector.scatter %part[%i, %i] [%at], %on, %v : tensor<3x2xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> -> tensor<3x2xf32>
  %x = tensor.extract %new[%i, %i] : tensor<3x2xf32>
  return %x : f32
}

// CHECK-LABEL: func @whole_rows(
//   CHECK-NOT:   memref.copy
func.func @whole_rows(%t: tensor<3x4xf32>, %i: index, %at: vector<2xindex>, %on: vector<2xi1>, %off: vector<2xf32>) -> vector<2xf32> {
  %part = tensor.extract_slice %t[1, 0] [2, 4] [1, 1] : tensor<3x4xf32> to tensor<2x4xf32>
  %v = vector.gather %part[%i, %i] [%at], %on, %off : tensor<2x4xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %v : vector<2xf32>
}
