// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @only_a_copy
// CHECK: %[[NEW:.*]] = bufferization.alloc_tensor() : tensor<3xf32>
// CHECK: linalg.copy ins(%arg0 : tensor<3xf32>) outs(%[[NEW]]
func.func @only_a_copy(%x: tensor<3xf32>, %v: f32) -> tensor<3xf32> {
  %r = tensor.pad %x nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @counting
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: linalg.yield %[[I]]
func.func @counting(%n: index) -> tensor<?xindex> {
  %r = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  return %r : tensor<?xindex>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad", "tensor.generate"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @row
// CHECK: %[[ROW:.*]] = tensor.extract_slice %arg1[1, 0] [1, 3] [1, 1] : tensor<2x3xf32> to tensor<3xf32>
// CHECK: %[[COPY:.*]] = linalg.copy ins(%arg0 : tensor<3xf32>) outs(%[[ROW]]
// CHECK: tensor.insert_slice %[[COPY]] into %arg1
func.func @row(%x: tensor<3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = tensor.insert_slice %x into %y[1, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.insert_slice_to_copy %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @between_buffers
// CHECK-NEXT: memref.copy %arg0, %arg1
func.func @between_buffers(%x: memref<3xi8>, %y: memref<3xi8>) {
  linalg.copy ins(%x : memref<3xi8>) outs(%y : memref<3xi8>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.linalg_copy_to_memref %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @part_of_nothing
// CHECK-NEXT: tensor.empty() : tensor<2xf32>
// CHECK-NEXT: return
func.func @part_of_nothing() -> tensor<2xf32> {
  %all = tensor.empty() : tensor<9xf32>
  %r = tensor.extract_slice %all[3] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !transform.any_op
    transform.yield
  }
}
