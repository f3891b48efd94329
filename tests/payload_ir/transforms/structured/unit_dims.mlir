// RUN: transform-opt %s --transform-interpreter=entry-point=reshapes --check --verify-diagnostics | FileCheck %s --check-prefixes=ALL,RESHAPES
// RUN: transform-opt %s --transform-interpreter=entry-point=slices --check --verify-diagnostics | FileCheck %s --check-prefixes=ALL,SLICES
// RUN: transform-opt %s --linalg-fold-unit-extent-dims --check --verify-diagnostics | FileCheck %s --check-prefixes=ALL,PASS
// RUN: transform-opt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefix=ALL

#ijk = affine_map<(i, j, k) -> (i, j, k)>

// ALL-LABEL: @sum_of_one
// RESHAPES: tensor.collapse_shape %arg0 {{\[}}[0, 1, 2]] : tensor<1x?x1xindex> into tensor<?xindex>
// SLICES: tensor.extract_slice %arg0[0, 0, 0] [1, %dim, 1] [1, 1, 1] : tensor<1x?x1xindex> to tensor<?xindex>
// ALL: iterator_types = ["parallel"]
// PASS-SAME: : tensor<?xindex>, tensor<?xindex>) outs
// ALL: linalg.index 0
// RESHAPES: tensor.expand_shape {{.*}} output_shape [1, %dim]
// SLICES: tensor.insert_slice {{.*}} into %arg1[0, 0]
func.func @sum_of_one(%x: tensor<1x?x1xindex>, %sums: tensor<1x?xindex>) -> tensor<1x?xindex> {
  %0 = linalg.generic {indexing_maps = [#ijk, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x : tensor<1x?x1xindex>) outs(%sums : tensor<1x?xindex>) {
  ^bb0(%in: index, %sum: index):
    %j = linalg.index 1 : index
    %term = arith.muli %in, %j : index
    %new = arith.addi %sum, %term : index
    linalg.yield %new : index
  } -> tensor<1x?xindex>
  return %0 : tensor<1x?xindex>
}

// Without its window, the image would give the loop a longer range.
// ALL-LABEL: @image_longer_than_needed
// ALL: tensor.extract_slice %arg0[0] [6] [1]
// ALL: iterator_types = ["parallel"]
func.func @image_longer_than_needed(%image: tensor<8xi32>, %tap: tensor<1xi32>, %out: tensor<6xi32>) -> tensor<6xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%image, %tap : tensor<8xi32>, tensor<1xi32>) outs(%out : tensor<6xi32>) {
  ^bb0(%x: i32, %w: i32, %old: i32):
    %new = arith.muli %x, %w : i32
    linalg.yield %new : i32
  } -> tensor<6xi32>
  return %0 : tensor<6xi32>
}

// ALL-LABEL: @buffers
// RESHAPES: memref.collapse_shape %arg0 {{\[}}[0, 1], [2]]
// SLICES: memref.subview %arg0[0, 0, 0] [1, 2, 4]
// ALL: iterator_types = ["parallel", "parallel"]
// ALL: iterator_types = ["parallel", "parallel", "parallel"]
func.func @buffers(%plain: memref<1x2x4xf32>, %strided: memref<1x2x4xf32, strided<[16, 8, 1]>>, %x: f32) {
  linalg.generic {indexing_maps = [#ijk], iterator_types = ["parallel", "parallel", "parallel"]} outs(%plain : memref<1x2x4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  linalg.generic {indexing_maps = [#ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%strided : memref<1x2x4xf32, strided<[16, 8, 1]>>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  return
}

// ALL-LABEL: @pad
// ALL: tensor.pad {{.*}} low[1, 0] high[1, 1]
// ALL: tensor<?x1xf32> to tensor<?x2xf32>
func.func @pad(%x: tensor<1x?x1xf32>, %value: f32) -> tensor<1x?x2xf32> {
  %0 = tensor.pad %x low[0, 1, 0] high[0, 1, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %value : f32
  } : tensor<1x?x1xf32> to tensor<1x?x2xf32>
  return %0 : tensor<1x?x2xf32>
}

// ALL-LABEL: @slices_of_a_row
// PASS-NEXT: %[[ROW:.*]] = tensor.extract_slice {{.*}} to tensor<3xf32>
// PASS-NEXT: tensor.insert_slice %[[ROW]]
func.func @slices_of_a_row(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %row = tensor.extract_slice %t[1, 0] [1, 3] [1, 1] : tensor<4x4xf32> to tensor<1x3xf32>
  %0 = tensor.insert_slice %row into %t[2, 1] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @reshapes(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes } : !transform.any_op
    transform.yield
  }
  transform.named_sequence @slices(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices } : !transform.any_op
    transform.yield
  }
}
