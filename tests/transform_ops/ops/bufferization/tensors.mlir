// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @border(%arg0: memref<2xindex>) -> index
//       CHECK:   %[[B:.*]] = memref.alloca() : memref<5xindex, 3>
//       CHECK:   linalg.generic {{.*}} outs(%[[B]]
//       CHECK:     linalg.index 0
//       CHECK:   %[[V:.*]] = memref.subview %[[B]][1] [2] [1]
//       CHECK:   linalg.copy ins(%arg0 {{.*}} outs(%[[V]]
func.func @border(%t: tensor<2xindex>) -> index {
  %p = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<5xindex>
  %first = arith.constant 0 : index
  %corner = tensor.extract %p[%first] : tensor<5xindex>
  return %corner : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %pad {memory_space = 3, alloc_op = "memref.alloca"} : !transform.any_op
    %all = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @copy_is_kept(
//       CHECK:   %[[B:.*]] = memref.alloc() : memref<4xf32>
//       CHECK:   memref.copy %{{.*}}, %[[B]]
//       CHECK:   bufferization.to_tensor %[[B]] restrict writable
//   CHECK-NOT:   memref.dealloc
func.func @copy_is_kept(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = bufferization.alloc_tensor() copy(%t) : tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["bufferization.alloc_tensor"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %op {memcpy_op = "memref.copy"} : !transform.any_op
    %count = transform.num_associations %new : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{4}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>
    transform.yield
  }
}

// -----

func.func @no_destination(%x: f32) -> tensor<4xf32> {
  // expected-note @below {{target payload op}}
  %r = tensor.splat %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.splat"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to bufferize operation: 'tensor.splat' makes a new tensor and has no destination}}
    %buffer, %new = transform.structured.bufferize_to_allocation %op : !transform.any_op
    transform.yield
  }
}

// -----

// A masked op stands for its mask, so that the buffer is made outside it.
// CHECK-LABEL: func @masked_write
// CHECK: %[[BUFFER:.*]] = memref.alloc()
// CHECK: vector.mask %{{.*}} { vector.transfer_write %{{.*}}, %[[BUFFER]]
func.func @masked_write(%t: tensor<6xi8>, %v: vector<2xi8>, %m: vector<2xi1>, %at: index) -> tensor<6xi8> {
  %r = vector.mask %m { vector.transfer_write %v, %t[%at] : vector<2xi8>, tensor<6xi8> } : vector<2xi1> -> tensor<6xi8>
  return %r : tensor<6xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %write = transform.structured.match ops{["vector.transfer_write"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %write : !transform.any_op
    transform.yield
  }
}
