// RUN: transform-opt %s --linalg-fuse-elementwise-ops --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
!matrix = tensor<?x?xindex>

// CHECK-LABEL: @through_a_transpose
// CHECK: affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-SAME: ins(%arg0, %arg1 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: linalg.index 1
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.muli
// CHECK-NOT: linalg.generic
func.func @through_a_transpose(%a: !matrix, %b: !matrix) -> !matrix {
  %0 = linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]} ins(%a : !matrix) outs(%a : !matrix) {
  ^bb0(%x: index, %old: index):
    %i = linalg.index 0 : index
    %new = arith.addi %x, %i : index
    linalg.yield %new : index
  } -> !matrix
  %1 = linalg.generic {indexing_maps = [#ji, #ij, #ij], iterator_types = ["parallel", "parallel"]} ins(%0, %b : !matrix, !matrix) outs(%b : !matrix) {
  ^bb0(%x: index, %y: index, %old: index):
    %new = arith.muli %x, %y : index
    linalg.yield %new : index
  } -> !matrix
  return %1 : !matrix
}

// CHECK-LABEL: @into_a_reduction_with_constants
// CHECK: ["parallel", "reduction"]} ins(%arg0 : tensor<2x3xi32>) outs(%arg1 : tensor<2xi32>)
// CHECK: arith.muli %in, %c3_i32
// CHECK: arith.subi %{{.*}}, %arg2
// CHECK-NOT: linalg.generic
func.func @into_a_reduction_with_constants(%a: tensor<2x3xi32>, %sums: tensor<2xi32>, %v: i32) -> tensor<2xi32> {
  %threes = arith.constant dense<3> : tensor<2x3xi32>
  %empty = tensor.empty() : tensor<2x3xi32>
  %filled = linalg.fill ins(%v : i32) outs(%empty : tensor<2x3xi32>) -> tensor<2x3xi32>
  %0 = linalg.generic {indexing_maps = [#ij, #ij, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %threes, %filled : tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>) outs(%empty : tensor<2x3xi32>) {
  ^bb0(%x: i32, %y: i32, %z: i32, %old: i32):
    %product = arith.muli %x, %y : i32
    %new = arith.subi %product, %z : i32
    linalg.yield %new : i32
  } -> tensor<2x3xi32>
  %1 = linalg.generic {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]} ins(%0 : tensor<2x3xi32>) outs(%sums : tensor<2xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %x, %old : i32
    linalg.yield %new : i32
  } -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// As an init of the fused op, %b would be added to once for each row.
// CHECK-LABEL: @broadcast_of_an_update
// CHECK: ins(%arg0, %arg1 : tensor<3xi32>, tensor<3xi32>) outs(%{{.*}} : tensor<2x3xi32>)
// CHECK-NOT: linalg.generic
func.func @broadcast_of_an_update(%a: tensor<3xi32>, %b: tensor<3xi32>, %c: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%a : tensor<3xi32>) outs(%b : tensor<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %x, %old : i32
    linalg.yield %new : i32
  } -> tensor<3xi32>
  %1 = linalg.generic {indexing_maps = [#column, #ij], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<3xi32>) outs(%c : tensor<2x3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}

// CHECK-LABEL: @rest_of_the_init_is_kept
// CHECK: outs(%arg1 : tensor<3x3xi32>)
func.func @rest_of_the_init_is_kept(%a: tensor<3xi32>, %b: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %0 = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} ins(%a : tensor<3xi32>) outs(%b : tensor<3x3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<3x3xi32>
  return %0 : tensor<3x3xi32>
}

// CHECK-LABEL: @through_a_collapse
// CHECK: ins(%arg0 : tensor<?x4xindex>)
// CHECK: affine.apply affine_map<()[s0, s1] -> (s0 + s1 * 4)>
// CHECK: tensor.collapse_shape
func.func @through_a_collapse(%a: tensor<?x4xindex>) -> tensor<?xindex> {
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<?x4xindex> into tensor<?xindex>
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %rows = tensor.dim %a, %c0 : tensor<?x4xindex>
  %size = arith.muli %rows, %c4 : index
  %empty = tensor.empty(%size) : tensor<?xindex>
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%flat : tensor<?xindex>) outs(%empty : tensor<?xindex>) {
  ^bb0(%x: index, %old: index):
    %i = linalg.index 0 : index
    %new = arith.addi %x, %i : index
    linalg.yield %new : index
  } -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// CHECK-LABEL: @through_an_expansion
// CHECK: linalg.transpose ins(%{{.*}} : tensor<5x2x3xi32>) outs(%{{.*}} : tensor<2x3x5xi32>) permutation = [1, 2, 0]
// CHECK: linalg.generic
// CHECK-SAME: ["parallel", "parallel", "parallel", "reduction"]
// CHECK-NOT: expand_shape
func.func @through_an_expansion(%a: tensor<5x6xi32>, %b: tensor<5x4xi32>, %c: tensor<6x4xi32>) -> tensor<2x3x4xi32> {
  %empty = tensor.empty() : tensor<6x5xi32>
  %t = linalg.transpose ins(%a : tensor<5x6xi32>) outs(%empty : tensor<6x5xi32>) permutation = [1, 0]
  %0 = linalg.matmul ins(%t, %b : tensor<6x5xi32>, tensor<5x4xi32>) outs(%c : tensor<6x4xi32>) -> tensor<6x4xi32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi32> into tensor<2x3x4xi32>
  return %1 : tensor<2x3x4xi32>
}

// CHECK-LABEL: @reshapes_pass_a_pad_and_each_other
// CHECK-NEXT: tensor.expand_shape %arg0
// CHECK-NEXT: tensor.pad
// CHECK: tensor<2x3x4x2x2xi32> to tensor<2x3x5x2x2xi32>
// CHECK-NEXT: tensor.collapse_shape
func.func @reshapes_pass_a_pad_and_each_other(%a: tensor<2x3x4x4xi32>, %v: i32) -> tensor<6x5x2x2xi32> {
  %0 = tensor.collapse_shape %a [[0, 1], [2], [3]] : tensor<2x3x4x4xi32> into tensor<6x4x4xi32>
  %1 = tensor.pad %0 low[0, 1, 0] high[0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %v : i32
  } : tensor<6x4x4xi32> to tensor<6x5x4xi32>
  %2 = tensor.expand_shape %1 [[0], [1], [2, 3]] output_shape [6, 5, 2, 2] : tensor<6x5x4xi32> into tensor<6x5x2x2xi32>
  return %2 : tensor<6x5x2x2xi32>
}

// CHECK-LABEL: @transposed_constant
// CHECK-NEXT: arith.constant dense<{{\[}}[1.000000e+00, 4.000000e+00], [2.000000e+00, 5.000000e+00], [3.000000e+00, 6.000000e+00]]>
// CHECK-NEXT: return
func.func @transposed_constant(%init: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%init : tensor<3x2xf32>) permutation = [1, 0]
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @spare_results
// CHECK: %[[R:.*]] = linalg.generic
// CHECK-SAME: ins(%arg0 : tensor<3xi32>) outs(%{{[0-9]*}} : tensor<3xi32>)
// CHECK: return %[[R]], %[[R]]
func.func @spare_results(%a: tensor<3xi32>, %b: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %empty = tensor.empty() : tensor<3xi32>
  %0:3 = linalg.generic {indexing_maps = [#i, #i, #i, #i, #i], iterator_types = ["parallel"]}
      ins(%a, %a : tensor<3xi32>, tensor<3xi32>) outs(%b, %empty, %empty : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  ^bb0(%x: i32, %y: i32, %old: i32, %unread: i32, %also_unread: i32):
    %sum = arith.addi %x, %old : i32
    %square = arith.muli %x, %y : i32
    linalg.yield %sum, %square, %square : i32, i32, i32
  } -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>)
  return %0#1, %0#2 : tensor<3xi32>, tensor<3xi32>
}

// CHECK-LABEL: @producer_reads_memory
// CHECK-COUNT-2: linalg.generic
func.func @producer_reads_memory(%a: tensor<3xi32>, %cell: memref<i32>, %v: i32) -> tensor<3xi32> {
  %0 = linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} outs(%a : tensor<3xi32>) {
  ^bb0(%old: i32):
    %x = memref.load %cell[] : memref<i32>
    linalg.yield %x : i32
  } -> tensor<3xi32>
  memref.store %v, %cell[] : memref<i32>
  %1 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} ins(%0 : tensor<3xi32>) outs(%a : tensor<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %x, %old : i32
    linalg.yield %new : i32
  } -> tensor<3xi32>
  return %1 : tensor<3xi32>
}
