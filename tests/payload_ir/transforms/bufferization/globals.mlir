// RUN: transform-opt %s --cse --one-shot-bufferize=bufferize-function-boundaries --check-strict 2>/dev/null | FileCheck %s
// RUN: transform-opt %s --one-shot-bufferize --check-strict -o /dev/null
// RUN: transform-opt %s --run main | FileCheck %s --check-prefix=RAN
// RUN: transform-opt %s --run main --native | FileCheck %s --check-prefix=RAN
// RUN: not transform-opt %s -p 'builtin.module(func.func(one-shot-bufferize))' 2>&1 | FileCheck %s --check-prefix=ALONE

// ALONE: can only be bufferized together with its global

// CHECK: memref.global "private" @state : memref<2xi32> = dense<[1, 2]>
// CHECK-NEXT: memref.global "private" constant @step : memref<2xi32> = dense<10>
// CHECK-NEXT: memref.global "private" @calls : memref<i32> = dense<0>
// CHECK-NEXT: memref.global "private" @unset : memref<2xi32> = uninitialized
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private @step(dense<10> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @calls(0 : i32) : i32
ml_program.global private mutable @unset : tensor<2xi32>

// What is only read before the store needs no copy.
// CHECK-LABEL: func.func @advance(
// CHECK-NEXT: %[[STATE:.*]] = memref.get_global @state
// CHECK-NEXT: %[[STEP:.*]] = memref.get_global @step
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: linalg.add ins(%[[STATE]], %[[STEP]] {{.*}} outs(%[[NEW]]
// CHECK-NEXT: %[[TARGET:.*]] = memref.get_global @state
// CHECK-NEXT: memref.copy %[[NEW]], %[[TARGET]]
func.func @advance() {
  %state = ml_program.global_load @state : tensor<2xi32>
  %step = ml_program.global_load_const @step : tensor<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %new = linalg.add ins(%state, %step : tensor<2xi32>, tensor<2xi32>) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  ml_program.global_store @state = %new : tensor<2xi32>
  %calls = ml_program.global_load @calls : i32
  %one = arith.constant 1 : i32
  %more = arith.addi %calls, %one : i32
  ml_program.global_store @calls = %more : i32
  return
}

// A loaded value, and a slice of one, stay what they were when the global changes.
// RAN: [1]
// RAN-NEXT: [11, 12]
// RAN-NEXT: 21
// RAN-NEXT: 2
func.func @main() -> (tensor<1xi32>, tensor<2xi32>, i32, i32) {
  %first = ml_program.global_load @state : tensor<2xi32>
  %slice = tensor.extract_slice %first[0] [1] [1] : tensor<2xi32> to tensor<1xi32>
  call @advance() : () -> ()
  %second = ml_program.global_load @state : tensor<2xi32>
  call @advance() : () -> ()
  %third = ml_program.global_load @state : tensor<2xi32>
  ml_program.global_store @state = %first : tensor<2xi32>
  %zero = arith.constant 0 : index
  %element = tensor.extract %third[%zero] : tensor<2xi32>
  %calls = ml_program.global_load @calls : i32
  return %slice, %second, %element, %calls : tensor<1xi32>, tensor<2xi32>, i32, i32
}
