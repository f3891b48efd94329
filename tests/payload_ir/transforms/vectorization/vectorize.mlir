// RUN: transform-opt %s --transform-interpreter --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @masked_row_sums(
//       CHECK:   %[[ROWS:.*]] = tensor.dim %arg0
//       CHECK:   %[[ALL:.*]] = vector.create_mask %[[ROWS]], %{{.*}} : vector<4x8xi1>
//       CHECK:   %[[IN:.*]] = vector.mask %[[ALL]] { vector.transfer_read %arg0
//       CHECK:   %[[OUTER:.*]] = vector.create_mask %[[ROWS]] : vector<4xi1>
//       CHECK:   %[[OLD:.*]] = vector.mask %[[OUTER]] { vector.transfer_read %arg1
//       CHECK:   %[[SUM:.*]] = vector.mask %[[ALL]] { vector.multi_reduction <add>, %[[IN]], %[[OLD]] [1]
//       CHECK:   vector.mask %[[OUTER]] { vector.transfer_write %[[SUM]], %arg1
func.func @masked_row_sums(%in: tensor<?x7xi32>, %out: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%in : tensor<?x7xi32>) outs(%out : tensor<?xi32>) {
  ^bb0(%x: i32, %sum: i32):
    %new = arith.addi %sum, %x : i32
    linalg.yield %new : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %eight = transform.param.constant 8 : i64 -> !transform.param<i64>
    transform.structured.vectorize %op vector_sizes [4, %eight] : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}

// -----

// A term that is the same in every iteration is still added once for each.
// CHECK-LABEL: func @invariant_term(
//       CHECK:   %[[TERMS:.*]] = vector.broadcast %arg2 : i32 to vector<2x7xi32>
//       CHECK:   vector.multi_reduction <add>, %[[TERMS]]
func.func @invariant_term(%in: tensor<2x7xi32>, %out: tensor<2xi32>, %step: i32) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%in : tensor<2x7xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %sum: i32):
    %new = arith.addi %sum, %step : i32
    linalg.yield %new : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @spare_lanes_divide_by_one(
//       CHECK:   %[[MASK:.*]] = vector.create_mask {{.*}} : vector<[4]xi1>
//       CHECK:   %[[ONE:.*]] = arith.constant dense<1>
//       CHECK:   %[[DIVISOR:.*]] = arith.select %[[MASK]], %{{.*}}, %[[ONE]]
//       CHECK:   arith.divsi %{{.*}}, %[[DIVISOR]]
func.func @spare_lanes_divide_by_one(%a: memref<4xi8>, %b: memref<4xi8>) {
  linalg.div ins(%a, %b : memref<4xi8>, memref<4xi8>) outs(%a : memref<4xi8>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [[4]] : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @named_contraction(
//       CHECK:   vector.contract {{.*}} : vector<3x2xi8>, vector<2x5xi8> into vector<3x5xi32>
// A contraction would extend these by their sign.
//       CHECK:   arith.extui
//       CHECK:   vector.multi_reduction
func.func @named_contraction(%a: memref<3x2xi8>, %b: memref<2x5xi8>, %c: memref<3x5xi32>) {
  linalg.matmul ins(%a, %b : memref<3x2xi8>, memref<2x5xi8>) outs(%c : memref<3x5xi32>)
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : memref<3x2xi8>, memref<2x5xi8>) outs(%c : memref<3x5xi32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op {create_named_contraction} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @lookups(
//       CHECK:   vector.transfer_read %arg0[%arg2, %{{.*}}], %{{.*}} {in_bounds = [true]} : tensor<9x9xf32>, vector<3xf32>
//       CHECK:   vector.gather %arg0
func.func @lookups(%table: tensor<9x9xf32>, %out: tensor<3xf32>, %n: index) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%out : tensor<3xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %in_row = tensor.extract %table[%n, %i] : tensor<9x9xf32>
    %in_column = tensor.extract %table[%i, %n] : tensor<9x9xf32>
    %sum = arith.addf %in_row, %in_column : f32
    linalg.yield %sum : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op {vectorize_nd_extract} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @dilated_convolution(
//       CHECK:   %[[IMAGE:.*]] = vector.transfer_read %arg0
//       CHECK:   vector.extract_strided_slice %[[IMAGE]] {offsets = [0, 0, 0], sizes = [1, 4, 2]
//       CHECK:   vector.extract_strided_slice %[[IMAGE]] {offsets = [0, 3, 0], sizes = [1, 4, 2]
// CHECK-COUNT-2: vector.contract
func.func @dilated_convolution(%image: memref<1x7x2xf32>, %filter: memref<2x2x3xf32>, %out: memref<1x4x3xf32>) {
  linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>}
      ins(%image, %filter : memref<1x7x2xf32>, memref<2x2x3xf32>) outs(%out : memref<1x4x3xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @pad(
//       CHECK:   %[[LANES:.*]] = vector.mask {{.*}} { vector.transfer_read %arg0[%{{.*}}], %arg2
//       CHECK:   %[[EMPTY:.*]] = tensor.empty() : tensor<6xf32>
//       CHECK:   vector.transfer_write %[[LANES]], %[[EMPTY]]
func.func @pad(%in: tensor<?xf32>, %extra: index, %value: f32) -> tensor<6xf32> {
  %r = tensor.pad %in low[0] high[%extra] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<?xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [6] : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @pack(
//       CHECK:   vector.transfer_read {{.*}}, %arg2 {in_bounds = [false, true]} : tensor<5x2xf32>, vector<6x2xf32>
//       CHECK:   vector.shape_cast {{.*}} to vector<2x3x2xf32>
//       CHECK:   vector.transpose %{{.*}}, [0, 2, 1]
func.func @pack(%in: tensor<5x2xf32>, %out: tensor<2x2x3xf32>, %value: f32) -> tensor<2x2x3xf32> {
  %r = linalg.pack %in padding_value(%value : f32) inner_dims_pos = [0] inner_tiles = [3] into %out : tensor<5x2xf32> -> tensor<2x2x3xf32>
  return %r : tensor<2x2x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// The spare lanes must not reach the elements after the slice.
// CHECK-LABEL: func @insertion(
//       CHECK:   vector.transfer_read
//       CHECK:   %[[MASK:.*]] = vector.create_mask %c3{{.*}} : vector<4xi1>
//       CHECK:   vector.mask %[[MASK]] { vector.transfer_write {{.*}} permutation_map = affine_map<(d0, d1) -> (d0)>
func.func @insertion(%column: tensor<3xf32>, %into: tensor<9x9xf32>) -> tensor<9x9xf32> {
  %r = tensor.insert_slice %column into %into[1, 2] [3, 1] [1, 1] : tensor<3xf32> into tensor<9x9xf32>
  return %r : tensor<9x9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [4] : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @children(
//   CHECK-NOT:   tensor.pad
//       CHECK:   %[[A:.*]] = vector.transfer_read %arg0[%c0, %c0], %arg3 {in_bounds = [false, true]} : tensor<2x5xf16>, vector<3x5xf16>
//       CHECK:   vector.contract {{.*}} %[[A]], %{{.*}} : vector<3x5xf16>, vector<5xf16> into vector<3xf32>
func.func @children(%a: tensor<2x5xf16>, %x: tensor<5xf16>, %y: tensor<3xf32>, %value: f16) -> tensor<3xf32> {
  %padded = tensor.pad %a low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f16
  } : tensor<2x5xf16> to tensor<3x5xf16>
  %r = linalg.matvec ins(%padded, %x : tensor<3x5xf16>, tensor<5xf16>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.vectorize_children_and_apply_patterns %op {vectorize_padding, fold_type_extensions_into_contract} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @masks_and_permutations(
//   CHECK-NOT:   vector.mask
//       CHECK:   %[[READ:.*]] = vector.transfer_read %arg0[%arg1, %arg1], %arg2, %arg3 : memref<?x?xf32>, vector<2x3xf32>
//       CHECK:   vector.transpose %[[READ]], [1, 0]
func.func @masks_and_permutations(%m: memref<?x?xf32>, %i: index, %pad: f32, %mask: vector<2x3xi1>) -> vector<3x2xf32> {
  %r = vector.mask %mask {
    vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<3x2xf32>
  } : vector<2x3xi1> -> vector<3x2xf32>
  return %r : vector<3x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !transform.any_op
    transform.yield
  }
}
