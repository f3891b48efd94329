// RUN: transform-opt %s --linalg-specialize-generic-ops --check --verify-diagnostics | FileCheck %s

#each = affine_map<(i) -> (i)>

// CHECK: linalg.sub ins(%arg1, %arg0 :
func.func @swapped(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %new = arith.subf %y, %x : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
