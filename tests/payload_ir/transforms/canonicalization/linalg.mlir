// RUN: transform-opt %s --canonicalize | FileCheck %s

#id = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

// CHECK-LABEL: @one_static_operand_sizes_the_others
// CHECK: linalg.matvec ins({{.*}} : tensor<3x7xf32>, tensor<7xf32>) outs({{.*}} : tensor<3xf32>)
// CHECK: tensor.cast {{.*}} : tensor<3xf32> to tensor<?xf32>
func.func @one_static_operand_sizes_the_others(%a: tensor<3x7xf32>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %any = tensor.cast %a : tensor<3x7xf32> to tensor<?x?xf32>
  %0 = linalg.matvec ins(%any, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @a_cast_of_the_result_moves_to_the_init
// CHECK: %[[FILLED:.*]] = linalg.fill {{.*}} -> tensor<6xf32>
// CHECK-NEXT: return %[[FILLED]]
func.func @a_cast_of_the_result_moves_to_the_init(%x: f32, %t: tensor<?xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @an_identity_goes
// CHECK-NEXT: return %arg0
func.func @an_identity_goes(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%a : tensor<3xf32>) outs(%b : tensor<3xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @a_copy_of_the_diagonal_stays
// CHECK-NEXT: linalg.generic
func.func @a_copy_of_the_diagonal_stays(%a: tensor<3x3xf32>, %b: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%a : tensor<3x3xf32>) outs(%b : tensor<3x3xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @buffer_ops_that_do_nothing
// CHECK-NEXT: return
func.func @buffer_ops_that_do_nothing(%a: memref<5xf32>, %none: memref<2x0xf32>, %x: f32) {
  %any = memref.cast %none : memref<2x0xf32> to memref<?x?xf32>
  linalg.fill ins(%x : f32) outs(%any : memref<?x?xf32>)
  linalg.copy ins(%a : memref<5xf32>) outs(%a : memref<5xf32>)
  return
}

// CHECK-LABEL: @a_converting_copy_of_a_fill_stays
// CHECK: linalg.copy
func.func @a_converting_copy_of_a_fill_stays(%x: i8, %a: tensor<3xi8>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.fill ins(%x : i8) outs(%a : tensor<3xi8>) -> tensor<3xi8>
  %1 = linalg.copy ins(%0 : tensor<3xi8>) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @a_fill_survives_padding_and_reshaping
// CHECK-NEXT: return %arg0
func.func @a_fill_survives_padding_and_reshaping(%x: f32, %t: tensor<2x3xf32>, %i: index) -> f32 {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %2 = tensor.pad %1 low[1] high[2] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<9xf32>
  %3 = tensor.extract %2[%i] : tensor<9xf32>
  return %3 : f32
}

// The first element that is no padding lies two strides past the offset.
// CHECK-LABEL: @a_strided_insertion_skips_its_padding
// CHECK: tensor.insert_slice %arg1 into %{{.*}}[7] [2] [3]
func.func @a_strided_insertion_skips_its_padding(%x: f32, %a: tensor<2xf32>, %t: tensor<20xf32>) -> tensor<20xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<20xf32>) -> tensor<20xf32>
  %1 = tensor.pad %a low[2] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<5xf32>
  %2 = tensor.insert_slice %1 into %0[1] [5] [3] : tensor<5xf32> into tensor<20xf32>
  return %2 : tensor<20xf32>
}

// CHECK-LABEL: @transposes_merge_and_go_before_broadcasts
// CHECK: linalg.transpose ins(%arg0 : tensor<2x3xf32>) outs({{.*}} : tensor<3x2xf32>) permutation = [1, 0]
// CHECK-NEXT: linalg.broadcast {{.*}} outs(%arg3 : tensor<5x3x2xf32>) dimensions = [0]
// CHECK-NEXT: return
func.func @transposes_merge_and_go_before_broadcasts(%a: tensor<2x3xf32>, %b: tensor<2x5x3xf32>, %c: tensor<3x2x5xf32>, %d: tensor<5x3x2xf32>) -> tensor<5x3x2xf32> {
  %0 = linalg.broadcast ins(%a : tensor<2x3xf32>) outs(%b : tensor<2x5x3xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<2x5x3xf32>) outs(%c : tensor<3x2x5xf32>) permutation = [2, 0, 1]
  %2 = linalg.transpose ins(%1 : tensor<3x2x5xf32>) outs(%d : tensor<5x3x2xf32>) permutation = [2, 0, 1]
  return %2 : tensor<5x3x2xf32>
}

// CHECK-LABEL: @unpack_undoes_a_pack_whose_padding_is_unused
// CHECK-NEXT: return %arg0
func.func @unpack_undoes_a_pack_whose_padding_is_unused(%a: tensor<6xf32>, %t: tensor<2x3xf32>, %b: tensor<6xf32>, %x: f32) -> tensor<6xf32> {
  %0 = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [3] into %t : tensor<6xf32> -> tensor<2x3xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [0] inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<2x3xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @a_splat_with_unknown_padding_is_no_splat
// CHECK: linalg.pack
func.func @a_splat_with_unknown_padding_is_no_splat(%t: tensor<2x3xf32>, %x: f32) -> tensor<2x3xf32> {
  %ones = arith.constant dense<1.0> : tensor<5xf32>
  %0 = linalg.pack %ones padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [3] into %t : tensor<5xf32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @unpack_trims_its_last_tile
// CHECK: %[[UNPACKED:.*]] = linalg.unpack {{.*}} -> tensor<4xf32>
// CHECK-NEXT: return %[[UNPACKED]]
func.func @unpack_trims_its_last_tile(%t: tensor<2x3xf32>, %b: tensor<6xf32>) -> tensor<4xf32> {
  %0 = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<2x3xf32> -> tensor<6xf32>
  %1 = tensor.extract_slice %0[0] [4] [1] : tensor<6xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}
