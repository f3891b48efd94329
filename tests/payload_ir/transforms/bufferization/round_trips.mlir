// RUN: transform-opt %s --one-shot-bufferize=bufferize-function-boundaries --check-strict | FileCheck %s

// A tensor that is made of another's buffer keeps its contents when that one is updated.
// CHECK-LABEL: func private @through_a_buffer
// CHECK: memref.copy
func.func private @through_a_buffer(%t: tensor<4xi32>) -> tensor<4xi32> {
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32, strided<[?], offset: ?>>
  %u = bufferization.to_tensor %m restrict : memref<4xi32, strided<[?], offset: ?>> to tensor<4xi32>
  return %u : tensor<4xi32>
}

func.func @in_a_callee(%t: tensor<4xi32>, %x: i32) -> (i32, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %old = call @through_a_buffer(%t) : (tensor<4xi32>) -> tensor<4xi32>
  %new = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %y = tensor.extract %old[%c0] : tensor<4xi32>
  return %y, %new : i32, tensor<4xi32>
}

func.func @in_place(%first: i32, %x: i32) -> (i32, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %t = tensor.splat %first : tensor<4xi32>
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  %old = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %new = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %y = tensor.extract %old[%c0] : tensor<4xi32>
  return %y, %new : i32, tensor<4xi32>
}

// CHECK-LABEL: func @unranked_after_the_free
// CHECK: memref.copy
// CHECK: memref.dealloc
func.func @unranked_after_the_free(%x: i32) -> tensor<*xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = tensor.cast %t : tensor<4xi32> to tensor<*xi32>
  memref.dealloc %m : memref<4xi32>
  return %u : tensor<*xi32>
}

// CHECK-LABEL: func private @tensor_of_an_argument
// CHECK: memref.copy
func.func private @tensor_of_an_argument(%m: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func @frees_what_it_passed(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %t = call @tensor_of_an_argument(%m) : (memref<4xi32>) -> tensor<4xi32>
  memref.dealloc %m : memref<4xi32>
  %y = tensor.extract %t[%c0] : tensor<4xi32>
  return %y : i32
}
