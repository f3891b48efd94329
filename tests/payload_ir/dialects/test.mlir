// RUN: transform-opt %s --buffer-deallocation | FileCheck %s

// Both ops are known to keep no buffer, so it is freed after the last.
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: test.buffer_based in(%arg0 : memref<2xf32>) out(%[[NEW]] : memref<2xf32>)
// CHECK-NEXT: test.copy(%[[NEW]], %arg1) : (memref<2xf32>, memref<2xf32>)
// CHECK-NEXT: memref.dealloc %[[NEW]]
func.func @through_a_buffer(%from: memref<2xf32>, %to: memref<2xf32>) {
  %new = memref.alloc() : memref<2xf32>
  test.buffer_based in(%from : memref<2xf32>) out(%new : memref<2xf32>)
  test.copy(%new, %to) : (memref<2xf32>, memref<2xf32>)
  return
}
