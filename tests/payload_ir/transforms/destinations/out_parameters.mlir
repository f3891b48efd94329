// RUN: transform-opt %s --split-input-file --verify-diagnostics --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs add-result-attr" | FileCheck %s

// CHECK-LABEL: func private @sized(%arg0: i1, %arg1: index, %arg2: memref<?xf32> {bufferize.result}, %arg3: memref<?xf32> {bufferize.result})
//  CHECK-NEXT:   memref.copy %arg2, %arg3
func.func private @sized(%unused: i1, %n: index) -> (memref<?xf32>, memref<?xf32>) {
  %buffer = memref.alloc(%n) : memref<?xf32>
  return %buffer, %buffer : memref<?xf32>, memref<?xf32>
}

// CHECK-LABEL: func @caller(%arg0: i1, %arg1: index) -> memref<?xf32>
//  CHECK-NEXT:   %[[FIRST:.*]] = memref.alloc(%arg1)
//  CHECK-NEXT:   %[[SECOND:.*]] = memref.alloc(%arg1)
//  CHECK-NEXT:   call @sized(%arg0, %arg1, %[[FIRST]], %[[SECOND]])
//  CHECK-NEXT:   return %[[SECOND]]
func.func @caller(%c: i1, %n: index) -> memref<?xf32> {
  %both:2 = call @sized(%c, %n) : (i1, index) -> (memref<?xf32>, memref<?xf32>)
  return %both#1 : memref<?xf32>
}

// CHECK-LABEL: func private @two_buffers_live_at_once(
// CHECK-COUNT-2: memref.alloc
// CHECK-COUNT-2: memref.copy
func.func private @two_buffers_live_at_once(%c: i1) -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  cf.cond_br %c, ^left, ^right
^left:
  return %a : memref<f32>
^right:
  return %b : memref<f32>
}

// -----

// expected-error @below {{unsupported layout}}
func.func private @strided(%m: memref<4xf32, strided<[2]>>) -> memref<4xf32, strided<[2]>> {
  return %m : memref<4xf32, strided<[2]>>
}
