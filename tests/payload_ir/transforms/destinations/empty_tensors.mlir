// RUN: transform-opt %s --eliminate-empty-tensors --check --verify-diagnostics | FileCheck %s --check-prefix=SLICE
// RUN: transform-opt %s --empty-tensor-to-alloc-tensor --check --verify-diagnostics | FileCheck %s --check-prefix=ALLOC

// SLICE: %[[PART:.*]] = tensor.extract_slice %arg0[2] [4] [1]
// SLICE: linalg.fill {{.*}} outs(%[[PART]] :
// ALLOC: %[[NEW:.*]] = bufferization.alloc_tensor() : tensor<4xi32>
// ALLOC: linalg.fill {{.*}} outs(%[[NEW]] :
func.func @fill_a_part(%t: tensor<8xi32>, %x: i32) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %part = linalg.fill ins(%x : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert_slice %part into %t[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
