// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @pad_that_fills_the_last_tile(
//  CHECK-NEXT:   linalg.pack %arg0 padding_value(%arg2 : i32)
func.func @pad_that_fills_the_last_tile(%t: tensor<3x5xi32>, %d: tensor<3x2x4xi32>, %x: i32) -> tensor<3x2x4xi32> {
  %p = tensor.pad %t low[0, 0] high[0, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<3x5xi32> to tensor<3x8xi32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xi32> -> tensor<3x2x4xi32>
  return %r : tensor<3x2x4xi32>
}

// CHECK-LABEL: func @pad_that_adds_a_whole_tile(
//  CHECK-NEXT:   tensor.pad
func.func @pad_that_adds_a_whole_tile(%t: tensor<3x4xi32>, %d: tensor<3x2x4xi32>, %x: i32) -> tensor<3x2x4xi32> {
  %p = tensor.pad %t low[0, 0] high[0, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<3x4xi32> to tensor<3x8xi32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xi32> -> tensor<3x2x4xi32>
  return %r : tensor<3x2x4xi32>
}

// CHECK-LABEL: func @slice_that_trims_the_last_tile(
//  CHECK-NEXT:   %0 = tensor.empty() : tensor<3x5xi32>
//  CHECK-NEXT:   linalg.unpack %arg0 {{.*}} into %0
func.func @slice_that_trims_the_last_tile(%t: tensor<3x2x4xi32>, %d: tensor<3x8xi32>) -> tensor<3x5xi32> {
  %u = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x2x4xi32> -> tensor<3x8xi32>
  %r = tensor.extract_slice %u[0, 0] [3, 5] [1, 1] : tensor<3x8xi32> to tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

// CHECK-LABEL: func @slice_that_drops_a_row(
//       CHECK:   tensor.extract_slice
func.func @slice_that_drops_a_row(%t: tensor<3x2x4xi32>, %d: tensor<3x8xi32>) -> tensor<2x5xi32> {
  %u = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x2x4xi32> -> tensor<3x8xi32>
  %r = tensor.extract_slice %u[0, 0] [2, 5] [1, 1] : tensor<3x8xi32> to tensor<2x5xi32>
  return %r : tensor<2x5xi32>
}

// CHECK-LABEL: func @transposes_around_a_pack(
//   CHECK-NOT:   linalg.transpose
//       CHECK:   linalg.pack %arg0 outer_dims_perm = [0, 1, 2] inner_dims_pos = [0, 1] inner_tiles = [3, 2]
//  CHECK-NEXT:   return
func.func @transposes_around_a_pack(%t: tensor<6x4x5xi32>, %a: tensor<4x5x6xi32>, %b: tensor<2x5x2x2x3xi32>, %c: tensor<2x2x5x3x2xi32>) -> tensor<2x2x5x3x2xi32> {
  %0 = linalg.transpose ins(%t : tensor<6x4x5xi32>) outs(%a : tensor<4x5x6xi32>) permutation = [1, 2, 0]
  %1 = linalg.pack %0 inner_dims_pos = [0, 2] inner_tiles = [2, 3] into %b : tensor<4x5x6xi32> -> tensor<2x5x2x2x3xi32>
  %2 = linalg.transpose ins(%1 : tensor<2x5x2x2x3xi32>) outs(%c : tensor<2x2x5x3x2xi32>) permutation = [2, 0, 1, 4, 3]
  return %2 : tensor<2x2x5x3x2xi32>
}

// CHECK-LABEL: func @transposes_around_an_unpack(
//  CHECK-NEXT:   tensor.empty
//  CHECK-NEXT:   linalg.unpack %arg0 outer_dims_perm = [0, 1, 2] inner_dims_pos = [0, 1] inner_tiles = [3, 2]
//  CHECK-NEXT:   return
func.func @transposes_around_an_unpack(%t: tensor<2x2x5x3x2xi32>, %a: tensor<2x5x2x2x3xi32>, %b: tensor<4x5x6xi32>, %c: tensor<6x4x5xi32>) -> tensor<6x4x5xi32> {
  %0 = linalg.transpose ins(%t : tensor<2x2x5x3x2xi32>) outs(%a : tensor<2x5x2x2x3xi32>) permutation = [1, 2, 0, 4, 3]
  %1 = linalg.unpack %0 inner_dims_pos = [0, 2] inner_tiles = [2, 3] into %b : tensor<2x5x2x2x3xi32> -> tensor<4x5x6xi32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (k, i, j)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%1 : tensor<4x5x6xi32>) outs(%c : tensor<6x4x5xi32>) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  } -> tensor<6x4x5xi32>
  return %2 : tensor<6x4x5xi32>
}

// CHECK-LABEL: func @transpose_of_dynamic_sizes(
//   CHECK-NOT:   linalg.transpose
//       CHECK:   linalg.pack %arg0 padding_value(%arg1 : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
func.func @transpose_of_dynamic_sizes(%t: tensor<?x?xi32>, %x: i32, %a: tensor<?x?xi32>, %b: tensor<?x?x2xi32>) -> tensor<?x?x2xi32> {
  %0 = linalg.transpose ins(%t : tensor<?x?xi32>) outs(%a : tensor<?x?xi32>) permutation = [1, 0]
  %1 = linalg.pack %0 padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?x?xi32> -> tensor<?x?x2xi32>
  return %1 : tensor<?x?x2xi32>
}

// CHECK-LABEL: func @transpose_that_takes_a_tile_apart(
//       CHECK:   linalg.transpose
func.func @transpose_that_takes_a_tile_apart(%t: tensor<6xi32>, %a: tensor<2x3xi32>, %b: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [3] into %a : tensor<6xi32> -> tensor<2x3xi32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xi32>) outs(%b : tensor<3x2xi32>) permutation = [1, 0]
  return %1 : tensor<3x2xi32>
}

// CHECK-LABEL: func @pack_of_nothing(
//  CHECK-NEXT:   return %arg0
// expected-warning @below {{its results tell nothing}}
func.func @pack_of_nothing(%d: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %empty = tensor.empty() : tensor<6xi32>
  %r = linalg.pack %empty inner_dims_pos = [0] inner_tiles = [3] into %d : tensor<6xi32> -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
    } : !transform.any_op
    transform.yield
  }
}
