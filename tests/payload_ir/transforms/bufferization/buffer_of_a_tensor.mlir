// RUN: transform-opt %s --one-shot-bufferize=bufferize-function-boundaries --check --verify-diagnostics | FileCheck %s

!t = tensor<4xi32>
!m = memref<4xi32, strided<[?], offset: ?>>

// CHECK-LABEL: @read_through_a_view_after_the_write
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: linalg.fill {{.*}} outs(%[[NEW]]
func.func @read_through_a_view_after_the_write(%a: !t, %x: i32) -> (!t, i32) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %a read_only : !t to !m
  %view = memref.cast %buffer : !m to memref<?xi32, strided<[?], offset: ?>>
  %filled = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
  %old = memref.load %view[%c0] : memref<?xi32, strided<[?], offset: ?>>
  return %filled, %old : !t, i32
}

// CHECK-LABEL: @read_before_the_write
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @read_before_the_write(%a: !t, %x: i32) -> (!t, i32) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %a read_only : !t to !m
  %old = memref.load %buffer[%c0] : !m
  %filled = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
  return %filled, %old : !t, i32
}
