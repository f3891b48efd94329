// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @tensors(
//  CHECK-NEXT:   bufferization.alloc_tensor(%arg2) : tensor<?xi8>
//  CHECK-NEXT:   bufferization.alloc_tensor() copy(%arg0) size_hint=%arg2 {memory_space = 1 : i64} : tensor<?xi8>
//  CHECK-NEXT:   materialize_in_destination %arg0 in %0 : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
//  CHECK-NEXT:   materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?xi8>, memref<?xi8>) -> ()
//  CHECK-NEXT:   bufferization.dealloc_tensor %1 : tensor<?xi8>
//  CHECK-NEXT:   bufferization.to_tensor %arg1 restrict writable : memref<?xi8> to tensor<?xi8>
//  CHECK-NEXT:   bufferization.to_buffer %arg0 read_only : tensor<?xi8> to memref<?xi8, strided<[?], offset: ?>>
func.func @tensors(%t: tensor<?xi8>, %m: memref<?xi8>, %n: index) {
  %fresh = bufferization.alloc_tensor(%n) : tensor<?xi8>
  %twin = bufferization.alloc_tensor() copy(%t) size_hint = %n {memory_space = 1} : tensor<?xi8>
  %placed = bufferization.materialize_in_destination %t in %fresh : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xi8>, memref<?xi8>) -> ()
  bufferization.dealloc_tensor %twin : tensor<?xi8>
  %value = bufferization.to_tensor %m restrict writable : memref<?xi8> to tensor<?xi8>
  %place = bufferization.to_buffer %t read_only : tensor<?xi8> to memref<?xi8, strided<[?], offset: ?>>
  return
}

// CHECK-LABEL: func @buffers(
//  CHECK-NEXT:   %0 = bufferization.clone %arg1 : memref<*xi8> to memref<*xi8>
//  CHECK-NEXT:   %1:2 = bufferization.dealloc (%arg0, %0 : memref<3xi8>, memref<*xi8>) if (%arg2, %arg2) retain (%arg0, %arg1 : memref<3xi8>, memref<*xi8>)
//  CHECK-NEXT:   %2 = bufferization.dealloc retain (%arg0 : memref<3xi8>)
//  CHECK-NEXT:   bufferization.dealloc{{$}}
func.func @buffers(%a: memref<3xi8>, %b: memref<*xi8>, %c: i1) {
  %copy = bufferization.clone %b : memref<*xi8> to memref<*xi8>
  %kept:2 = bufferization.dealloc (%a, %copy : memref<3xi8>, memref<*xi8>) if (%c, %c) retain (%a, %b : memref<3xi8>, memref<*xi8>)
  %none = bufferization.dealloc retain (%a : memref<3xi8>)
  bufferization.dealloc
  return
}

// -----

func.func @too_few_sizes(%n: index) {
  // expected-error @below {{expected 2 dynamic sizes}}
  %t = bufferization.alloc_tensor(%n) : tensor<?x?xi8>
  return
}

// -----

func.func @too_few_conditions(%a: memref<3xi8>, %c: i1) {
  // expected-error @below {{must have the same number of conditions as memrefs}}
  bufferization.dealloc (%a, %a : memref<3xi8>, memref<3xi8>) if (%c)
  return
}

// -----

func.func @not_writable(%t: tensor<3xi8>, %m: memref<3xi8>) {
  // expected-error @below {{'writable' must be specified}}
  bufferization.materialize_in_destination %t in %m : (tensor<3xi8>, memref<3xi8>) -> ()
  return
}

// -----

func.func @other_shape(%m: memref<3xi8>) {
  // expected-error @below {{requires the same shape}}
  %t = bufferization.to_tensor %m : memref<3xi8> to tensor<4xi8>
  return
}
