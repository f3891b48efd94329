// RUN: transform-opt %s | transform-opt | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt | FileCheck %s

#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#km = affine_map<(m, n, k) -> (k, m)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>

// CHECK-LABEL: @generic(
func.func @generic(%a: tensor<3x5xindex>, %sums: tensor<3xindex>, %scale: f32, %buffer: memref<?x5xf32>) {
  // CHECK: linalg.generic {doc = "weighted", indexing_maps = [#{{.*}}], iterator_types = ["parallel", "reduction"]}
  // CHECK-SAME: attrs =  {tag} {
  // CHECK-NEXT: ^bb0(%in: index, %out: index):
  // CHECK-NEXT: linalg.index 1 : index
  %0 = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"], doc = "weighted"}
      ins(%a : tensor<3x5xindex>) outs(%sums : tensor<3xindex>) attrs = {tag} {
  ^bb0(%x: index, %sum: index):
    %j = linalg.index 1 : index
    %term = arith.muli %x, %j : index
    %next = arith.addi %sum, %term : index
    linalg.yield %next : index
  } -> tensor<3xindex>
  // CHECK: library_call = "splat"} ins(%arg2 : f32) outs(%arg3 : memref<?x5xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> ()>, #id], iterator_types = ["parallel", "parallel"], library_call = "splat"}
      ins(%scale : f32) outs(%buffer : memref<?x5xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  }
  return
}

// CHECK-LABEL: @fills_and_copies(
func.func @fills_and_copies(%x: f32, %t: tensor<6xf32>, %bytes: memref<2x6xi8>, %floats: memref<2x6xf32>, %bound: f64, %seed: i32) {
  // CHECK: linalg.fill ins(%arg0 : f32) outs(%arg1 : tensor<6xf32>) -> tensor<6xf32>
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<6xf32>) -> tensor<6xf32>
  // CHECK: linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg2 : memref<2x6xi8>) outs(%arg3 : memref<2x6xf32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : memref<2x6xi8>) outs(%floats : memref<2x6xf32>)
  // CHECK: linalg.fill_rng_2d ins(%arg4, %arg4, %arg5 : f64, f64, i32)
  linalg.fill_rng_2d ins(%bound, %bound, %seed : f64, f64, i32) outs(%floats : memref<2x6xf32>)
  return
}

// CHECK-LABEL: @arrays(
func.func @arrays(%a: tensor<3x5xf32>, %b: tensor<5x3xf32>, %v: tensor<3xf32>) {
  // CHECK: %mapped = linalg.map { arith.subf } ins(
  %0 = linalg.map { arith.subf } ins(%a, %a : tensor<3x5xf32>, tensor<3x5xf32>) outs(%a : tensor<3x5xf32>)
  // CHECK: linalg.map ins(
  // CHECK-NEXT: (%in: f32, %init: f32) {
  %1 = linalg.map ins(%v : tensor<3xf32>) outs(%v : tensor<3xf32>) (%x: f32, %old: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  // CHECK: %reduced = linalg.reduce { arith.maximumf {fastmath = #arith.fastmath<nnan>} } ins({{.*}} dimensions = [1]
  %2 = linalg.reduce { arith.maximumf {fastmath = #arith.fastmath<nnan>} } ins(%a : tensor<3x5xf32>) outs(%v : tensor<3xf32>) dimensions = [1]
  // CHECK: linalg.reduce ins({{.*}} dimensions = [0]
  %3:2 = linalg.reduce ins(%b, %b : tensor<5x3xf32>, tensor<5x3xf32>) outs(%v, %v : tensor<3xf32>, tensor<3xf32>) dimensions = [0]
    (%x: f32, %y: f32, %low: f32, %high: f32) {
      %min = arith.minimumf %x, %low : f32
      %max = arith.maximumf %y, %high : f32
      linalg.yield %min, %max : f32, f32
    }
  // CHECK: %transposed = linalg.transpose ins({{.*}} permutation = [1, 0]  {tag}
  %4 = linalg.transpose ins(%a : tensor<3x5xf32>) outs(%b : tensor<5x3xf32>) permutation = [1, 0] {tag}
  // CHECK: %broadcasted = linalg.broadcast ins({{.*}} dimensions = [0]
  %5 = linalg.broadcast ins(%v : tensor<3xf32>) outs(%b : tensor<5x3xf32>) dimensions = [0]
  return
}

// CHECK-LABEL: @stated_maps(
func.func @stated_maps(%a: tensor<5x3xi8>, %c: tensor<3x3xi32>, %v: tensor<3xi32>) {
  // CHECK: linalg.matmul indexing_maps = [#{{.*}}] {cast = #linalg.type_fn<cast_unsigned>} ins(
  %0 = linalg.matmul indexing_maps = [#km, #kn, #mn] {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %a : tensor<5x3xi8>, tensor<5x3xi8>) outs(%c : tensor<3x3xi32>) -> tensor<3x3xi32>
  // CHECK: linalg.contract indexing_maps = [#{{.*}}] ins(
  %1 = linalg.contract indexing_maps = [#km, #kn, #mn]
    ins(%a, %a : tensor<5x3xi8>, tensor<5x3xi8>) outs(%c : tensor<3x3xi32>) -> tensor<3x3xi32>
  // CHECK: linalg.elementwise kind=#linalg.elementwise_kind<mul> indexing_maps = [#{{.*}}] ins(
  %2 = linalg.elementwise kind=#linalg.elementwise_kind<mul> indexing_maps = [#row, #id, #id]
    ins(%v, %c : tensor<3xi32>, tensor<3x3xi32>) outs(%c : tensor<3x3xi32>) -> tensor<3x3xi32>
  // CHECK: linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned> ins(
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned> indexing_maps = [#id, #id, #id]
    ins(%c, %c : tensor<3x3xi32>, tensor<3x3xi32>) outs(%c : tensor<3x3xi32>) -> tensor<3x3xi32>
  return
}

// CHECK-LABEL: @relayout(
func.func @relayout(%plain: tensor<7x12xf32>, %tiled: tensor<3x4x2x4xf32>, %any: tensor<7x?x?xf32>, %pad: f32, %n: index) {
  // CHECK: %pack = linalg.pack %arg0 padding_value(%arg3 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %arg1
  %0 = linalg.pack %plain padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
    into %tiled : tensor<7x12xf32> -> tensor<3x4x2x4xf32>
  // CHECK: %unpack = linalg.unpack %arg2 inner_dims_pos = [1] inner_tiles = [%arg4] into %arg0
  %1 = linalg.unpack %any inner_dims_pos = [1] inner_tiles = [%n] into %plain : tensor<7x?x?xf32> -> tensor<7x12xf32>
  return
}

// CHECK-LABEL: @aggregates(
func.func @aggregates(%filter: tensor<2x3x3x5xf32>, %f: tensor<4x4x5x2xf32>, %image: tensor<1x8x6x5xf32>, %tiles: tensor<4x4x3x2x1x5xf32>, %out: tensor<1x6x4x5xf32>) {
  // CHECK: linalg.softmax dimension(3) ins(
  %0 = linalg.softmax dimension(3) ins(%image : tensor<1x8x6x5xf32>) outs(%image : tensor<1x8x6x5xf32>) -> tensor<1x8x6x5xf32>
  // CHECK: linalg.winograd_filter_transform fmr(F_2_3) ins(
  %1 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<2x3x3x5xf32>) outs(%f : tensor<4x4x5x2xf32>) -> tensor<4x4x5x2xf32>
  // CHECK: linalg.winograd_input_transform fmr(F_2_3) ins(
  %2 = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x8x6x5xf32>) outs(%tiles : tensor<4x4x3x2x1x5xf32>) -> tensor<4x4x3x2x1x5xf32>
  // CHECK: linalg.winograd_output_transform fmr(F_2_3) ins(
  %3 = linalg.winograd_output_transform fmr(F_2_3) ins(%tiles : tensor<4x4x3x2x1x5xf32>) outs(%out : tensor<1x6x4x5xf32>) -> tensor<1x6x4x5xf32>
  return
}

// CHECK-LABEL: @scalar_functions(
func.func @scalar_functions(%x: tensor<3x?xf32>, %i: tensor<3x?xi16>, %p: tensor<3x?xi1>) {
  // CHECK: linalg.abs ins(
  %abs = linalg.abs ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.add ins(
  %add = linalg.add ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.ceil ins(
  %ceil = linalg.ceil ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.div ins(
  %div = linalg.div ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.div_unsigned ins(
  %div_unsigned = linalg.div_unsigned ins(%i, %i : tensor<3x?xi16>, tensor<3x?xi16>) outs(%i : tensor<3x?xi16>) -> tensor<3x?xi16>
  // CHECK: linalg.erf ins(
  %erf = linalg.erf ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.exp ins(
  %exp = linalg.exp ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.floor ins(
  %floor = linalg.floor ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.log ins(
  %log = linalg.log ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.max ins(
  %max = linalg.max ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.min ins(
  %min = linalg.min ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.mul ins(
  %mul = linalg.mul ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.negf ins(
  %negf = linalg.negf ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.powf ins(
  %powf = linalg.powf ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.reciprocal ins(
  %reciprocal = linalg.reciprocal ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.round ins(
  %round = linalg.round ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.rsqrt ins(
  %rsqrt = linalg.rsqrt ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.select ins(
  %select = linalg.select ins(%p, %x, %x : tensor<3x?xi1>, tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.sqrt ins(
  %sqrt = linalg.sqrt ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.square ins(
  %square = linalg.square ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.sub ins(
  %sub = linalg.sub ins(%x, %x : tensor<3x?xf32>, tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  // CHECK: linalg.tanh ins(
  %tanh = linalg.tanh ins(%x : tensor<3x?xf32>) outs(%x : tensor<3x?xf32>) -> tensor<3x?xf32>
  return
}

// CHECK-LABEL: @batch_matmul(
func.func @batch_matmul(%a: tensor<2x3x5xf16>, %b: tensor<2x5x4xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.batch_matmul ins(
  %0 = linalg.batch_matmul
    ins(%a, %b : tensor<2x3x5xf16>, tensor<2x5x4xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @batch_matvec(
func.func @batch_matvec(%a: tensor<2x3x4xf16>, %b: tensor<2x4xf16>, %c: tensor<2x3xf32>) {
  // CHECK: linalg.batch_matvec ins(
  %0 = linalg.batch_matvec
    ins(%a, %b : tensor<2x3x4xf16>, tensor<2x4xf16>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @batch_mmt4d(
func.func @batch_mmt4d(%a: tensor<2x3x5x6x8xf16>, %b: tensor<2x4x5x7x8xf16>, %c: tensor<2x3x4x6x7xf32>) {
  // CHECK: linalg.batch_mmt4d ins(
  %0 = linalg.batch_mmt4d
    ins(%a, %b : tensor<2x3x5x6x8xf16>, tensor<2x4x5x7x8xf16>) outs(%c : tensor<2x3x4x6x7xf32>) -> tensor<2x3x4x6x7xf32>
  return
}

// CHECK-LABEL: @batch_reduce_matmul(
func.func @batch_reduce_matmul(%a: tensor<2x3x5xf16>, %b: tensor<2x5x4xf16>, %c: tensor<3x4xf32>) {
  // CHECK: linalg.batch_reduce_matmul ins(
  %0 = linalg.batch_reduce_matmul
    ins(%a, %b : tensor<2x3x5xf16>, tensor<2x5x4xf16>) outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  return
}

// CHECK-LABEL: @batch_vecmat(
func.func @batch_vecmat(%a: tensor<2x4xf16>, %b: tensor<2x4x3xf16>, %c: tensor<2x3xf32>) {
  // CHECK: linalg.batch_vecmat ins(
  %0 = linalg.batch_vecmat
    ins(%a, %b : tensor<2x4xf16>, tensor<2x4x3xf16>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @conv_1d(
func.func @conv_1d(%a: tensor<4xf16>, %b: tensor<3xf16>, %c: tensor<2xf32>) {
  // CHECK: linalg.conv_1d ins(
  %0 = linalg.conv_1d
    ins(%a, %b : tensor<4xf16>, tensor<3xf16>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @conv_1d_ncw_fcw(
func.func @conv_1d_ncw_fcw(%a: tensor<2x5x12xf16>, %b: tensor<3x5x6xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.conv_1d_ncw_fcw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.conv_1d_ncw_fcw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x5x12xf16>, tensor<3x5x6xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @conv_1d_nwc_wcf(
func.func @conv_1d_nwc_wcf(%a: tensor<2x9x6xf16>, %b: tensor<5x6x4xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x6xf16>, tensor<5x6x4xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @conv_2d(
func.func @conv_2d(%a: tensor<5x7xf16>, %b: tensor<4x5xf16>, %c: tensor<2x3xf32>) {
  // CHECK: linalg.conv_2d ins(
  %0 = linalg.conv_2d
    ins(%a, %b : tensor<5x7xf16>, tensor<4x5xf16>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @conv_2d_nchw_fchw(
func.func @conv_2d_nchw_fchw(%a: tensor<2x6x19x20xf16>, %b: tensor<3x6x7x8xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.conv_2d_nchw_fchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nchw_fchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x6x19x20xf16>, tensor<3x6x7x8xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @conv_2d_nchw_fchw_q(
func.func @conv_2d_nchw_fchw_q(%a: tensor<2x6x19x20xi8>, %b: tensor<3x6x7x8xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.conv_2d_nchw_fchw_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nchw_fchw_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x6x19x20xi8>, tensor<3x6x7x8xi8>, i32, i32) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @conv_2d_ngchw_fgchw(
func.func @conv_2d_ngchw_fgchw(%a: tensor<2x3x7x23x24xf16>, %b: tensor<4x3x7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.conv_2d_ngchw_fgchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_ngchw_fgchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x3x7x23x24xf16>, tensor<4x3x7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @conv_2d_ngchw_gfchw(
func.func @conv_2d_ngchw_gfchw(%a: tensor<2x3x7x23x24xf16>, %b: tensor<3x4x7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.conv_2d_ngchw_gfchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_ngchw_gfchw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x3x7x23x24xf16>, tensor<3x4x7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @conv_2d_ngchw_gfchw_q(
func.func @conv_2d_ngchw_gfchw_q(%a: tensor<2x3x7x23x24xi8>, %b: tensor<3x4x7x8x9xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5x6xi32>) {
  // CHECK: linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x3x7x23x24xi8>, tensor<3x4x7x8x9xi8>, i32, i32) outs(%c : tensor<2x3x4x5x6xi32>) -> tensor<2x3x4x5x6xi32>
  return
}

// CHECK-LABEL: @conv_2d_nhwc_fhwc(
func.func @conv_2d_nhwc_fhwc(%a: tensor<2x15x16x8xf16>, %b: tensor<5x6x7x8xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x8xf16>, tensor<5x6x7x8xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @conv_2d_nhwc_fhwc_q(
func.func @conv_2d_nhwc_fhwc_q(%a: tensor<2x15x16x8xi8>, %b: tensor<5x6x7x8xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x15x16x8xi8>, tensor<5x6x7x8xi8>, i32, i32) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @conv_2d_nhwc_hwcf(
func.func @conv_2d_nhwc_hwcf(%a: tensor<2x15x16x8xf16>, %b: tensor<6x7x8x5xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.conv_2d_nhwc_hwcf {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x8xf16>, tensor<6x7x8x5xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @conv_2d_nhwc_hwcf_q(
func.func @conv_2d_nhwc_hwcf_q(%a: tensor<2x15x16x8xi8>, %b: tensor<6x7x8x5xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x15x16x8xi8>, tensor<6x7x8x5xi8>, i32, i32) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @conv_2d_nhwgc_gfhwc(
func.func @conv_2d_nhwgc_gfhwc(%a: tensor<2x17x17x5x9xf16>, %b: tensor<5x6x7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x17x17x5x9xf16>, tensor<5x6x7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @conv_2d_nhwgc_gfhwc_q(
func.func @conv_2d_nhwgc_gfhwc_q(%a: tensor<2x17x17x5x9xi8>, %b: tensor<5x6x7x8x9xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5x6xi32>) {
  // CHECK: linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x17x17x5x9xi8>, tensor<5x6x7x8x9xi8>, i32, i32) outs(%c : tensor<2x3x4x5x6xi32>) -> tensor<2x3x4x5x6xi32>
  return
}

// CHECK-LABEL: @conv_3d(
func.func @conv_3d(%a: tensor<6x8x10xf16>, %b: tensor<5x6x7xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.conv_3d ins(
  %0 = linalg.conv_3d
    ins(%a, %b : tensor<6x8x10xf16>, tensor<5x6x7xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @conv_3d_ncdhw_fcdhw(
func.func @conv_3d_ncdhw_fcdhw(%a: tensor<2x7x28x29x30xf16>, %b: tensor<3x7x8x9x10xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x7x28x29x30xf16>, tensor<3x7x8x9x10xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @conv_3d_ndhwc_dhwcf(
func.func @conv_3d_ndhwc_dhwcf(%a: tensor<2x23x24x25x10xf16>, %b: tensor<7x8x9x10x6xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x23x24x25x10xf16>, tensor<7x8x9x10x6xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @conv_3d_ndhwc_dhwcf_q(
func.func @conv_3d_ndhwc_dhwcf_q(%a: tensor<2x23x24x25x10xi8>, %b: tensor<7x8x9x10x6xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5x6xi32>) {
  // CHECK: linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b, %za, %zb : tensor<2x23x24x25x10xi8>, tensor<7x8x9x10x6xi8>, i32, i32) outs(%c : tensor<2x3x4x5x6xi32>) -> tensor<2x3x4x5x6xi32>
  return
}

// CHECK-LABEL: @depthwise_conv_1d_ncw_cw(
func.func @depthwise_conv_1d_ncw_cw(%a: tensor<2x4x9xf16>, %b: tensor<4x5xf16>, %c: tensor<2x4x3xf32>) {
  // CHECK: linalg.depthwise_conv_1d_ncw_cw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.depthwise_conv_1d_ncw_cw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x4x9xf16>, tensor<4x5xf16>) outs(%c : tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_1d_nwc_wc(
func.func @depthwise_conv_1d_nwc_wc(%a: tensor<2x9x4xf16>, %b: tensor<5x4xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xf16>, tensor<5x4xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_1d_nwc_wcm(
func.func @depthwise_conv_1d_nwc_wcm(%a: tensor<2x10x4xf16>, %b: tensor<6x4x5xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x10x4xf16>, tensor<6x4x5xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_2d_nchw_chw(
func.func @depthwise_conv_2d_nchw_chw(%a: tensor<2x5x15x16xf16>, %b: tensor<5x6x7xf16>, %c: tensor<2x5x3x4xf32>) {
  // CHECK: linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x5x15x16xf16>, tensor<5x6x7xf16>) outs(%c : tensor<2x5x3x4xf32>) -> tensor<2x5x3x4xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_2d_nhwc_hwc(
func.func @depthwise_conv_2d_nhwc_hwc(%a: tensor<2x15x16x5xf16>, %b: tensor<6x7x5xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xf16>, tensor<6x7x5xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_2d_nhwc_hwc_q(
func.func @depthwise_conv_2d_nhwc_hwc_q(%a: tensor<2x15x16x5xi8>, %b: tensor<6x7x5xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x15x16x5xi8>, tensor<6x7x5xi8>, i32, i32) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @depthwise_conv_2d_nhwc_hwcm(
func.func @depthwise_conv_2d_nhwc_hwcm(%a: tensor<2x17x17x5xf16>, %b: tensor<7x8x5x6xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x17x17x5xf16>, tensor<7x8x5x6xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_2d_nhwc_hwcm_q(
func.func @depthwise_conv_2d_nhwc_hwcm_q(%a: tensor<2x17x17x5xi8>, %b: tensor<7x8x5x6xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4x5x6xi32>) {
  // CHECK: linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b, %za, %zb : tensor<2x17x17x5xi8>, tensor<7x8x5x6xi8>, i32, i32) outs(%c : tensor<2x3x4x5x6xi32>) -> tensor<2x3x4x5x6xi32>
  return
}

// CHECK-LABEL: @depthwise_conv_3d_ncdhw_cdhw(
func.func @depthwise_conv_3d_ncdhw_cdhw(%a: tensor<2x9x20x22x24xf16>, %b: tensor<9x6x7x8xf16>, %c: tensor<2x9x3x4x5xf32>) {
  // CHECK: linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x9x20x22x24xf16>, tensor<9x6x7x8xf16>) outs(%c : tensor<2x9x3x4x5xf32>) -> tensor<2x9x3x4x5xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_3d_ndhwc_dhwc(
func.func @depthwise_conv_3d_ndhwc_dhwc(%a: tensor<2x20x22x24x9xf16>, %b: tensor<6x7x8x9xf16>, %c: tensor<2x3x4x5x9xf32>) {
  // CHECK: linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x20x22x24x9xf16>, tensor<6x7x8x9xf16>) outs(%c : tensor<2x3x4x5x9xf32>) -> tensor<2x3x4x5x9xf32>
  return
}

// CHECK-LABEL: @depthwise_conv_3d_ndhwc_dhwcm(
func.func @depthwise_conv_3d_ndhwc_dhwcm(%a: tensor<2x23x24x25x10xf16>, %b: tensor<7x8x9x10x6xf16>, %c: tensor<2x3x4x5x10x6xf32>) {
  // CHECK: linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x23x24x25x10xf16>, tensor<7x8x9x10x6xf16>) outs(%c : tensor<2x3x4x5x10x6xf32>) -> tensor<2x3x4x5x10x6xf32>
  return
}

// CHECK-LABEL: @dot(
func.func @dot(%a: tensor<2xf16>, %b: tensor<2xf16>, %c: tensor<f32>) {
  // CHECK: linalg.dot ins(
  %0 = linalg.dot
    ins(%a, %b : tensor<2xf16>, tensor<2xf16>) outs(%c : tensor<f32>) -> tensor<f32>
  return
}

// CHECK-LABEL: @matmul(
func.func @matmul(%a: tensor<2x4xf16>, %b: tensor<4x3xf16>, %c: tensor<2x3xf32>) {
  // CHECK: linalg.matmul ins(
  %0 = linalg.matmul
    ins(%a, %b : tensor<2x4xf16>, tensor<4x3xf16>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @matvec(
func.func @matvec(%a: tensor<2x3xf16>, %b: tensor<3xf16>, %c: tensor<2xf32>) {
  // CHECK: linalg.matvec ins(
  %0 = linalg.matvec
    ins(%a, %b : tensor<2x3xf16>, tensor<3xf16>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @mmt4d(
func.func @mmt4d(%a: tensor<2x4x5x7xf16>, %b: tensor<3x4x6x7xf16>, %c: tensor<2x3x5x6xf32>) {
  // CHECK: linalg.mmt4d ins(
  %0 = linalg.mmt4d
    ins(%a, %b : tensor<2x4x5x7xf16>, tensor<3x4x6x7xf16>) outs(%c : tensor<2x3x5x6xf32>) -> tensor<2x3x5x6xf32>
  return
}

// CHECK-LABEL: @pooling_nchw_max(
func.func @pooling_nchw_max(%a: tensor<2x3x17x19xf16>, %b: tensor<6x7xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.pooling_nchw_max {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nchw_max {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x3x17x19xf16>, tensor<6x7xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @pooling_nchw_sum(
func.func @pooling_nchw_sum(%a: tensor<2x3x17x19xf16>, %b: tensor<6x7xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.pooling_nchw_sum {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nchw_sum {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x3x17x19xf16>, tensor<6x7xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @pooling_ncw_max(
func.func @pooling_ncw_max(%a: tensor<2x3x11xf16>, %b: tensor<5xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.pooling_ncw_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_ncw_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x3x11xf16>, tensor<5xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @pooling_ncw_sum(
func.func @pooling_ncw_sum(%a: tensor<2x3x11xf16>, %b: tensor<5xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.pooling_ncw_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_ncw_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x3x11xf16>, tensor<5xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @pooling_ndhwc_max(
func.func @pooling_ndhwc_max(%a: tensor<2x23x24x25x6xf16>, %b: tensor<7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.pooling_ndhwc_max {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.pooling_ndhwc_max {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x23x24x25x6xf16>, tensor<7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @pooling_ndhwc_min(
func.func @pooling_ndhwc_min(%a: tensor<2x23x24x25x6xf16>, %b: tensor<7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.pooling_ndhwc_min {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.pooling_ndhwc_min {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x23x24x25x6xf16>, tensor<7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @pooling_ndhwc_sum(
func.func @pooling_ndhwc_sum(%a: tensor<2x23x24x25x6xf16>, %b: tensor<7x8x9xf16>, %c: tensor<2x3x4x5x6xf32>) {
  // CHECK: linalg.pooling_ndhwc_sum {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>} ins(
  %0 = linalg.pooling_ndhwc_sum {dilations = dense<[3, 2, 1]> : tensor<3xi64>, strides = dense<[2, 3, 4]> : tensor<3xi64>}
    ins(%a, %b : tensor<2x23x24x25x6xf16>, tensor<7x8x9xf16>) outs(%c : tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return
}

// CHECK-LABEL: @pooling_nhwc_max(
func.func @pooling_nhwc_max(%a: tensor<2x15x16x5xf16>, %b: tensor<6x7xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.pooling_nhwc_max {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nhwc_max {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xf16>, tensor<6x7xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @pooling_nhwc_max_unsigned(
func.func @pooling_nhwc_max_unsigned(%a: tensor<2x15x16x5xi8>, %b: tensor<6x7xi8>, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.pooling_nhwc_max_unsigned {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nhwc_max_unsigned {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xi8>, tensor<6x7xi8>) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @pooling_nhwc_min(
func.func @pooling_nhwc_min(%a: tensor<2x15x16x5xf16>, %b: tensor<6x7xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.pooling_nhwc_min {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nhwc_min {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xf16>, tensor<6x7xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @pooling_nhwc_min_unsigned(
func.func @pooling_nhwc_min_unsigned(%a: tensor<2x15x16x5xi8>, %b: tensor<6x7xi8>, %c: tensor<2x3x4x5xi32>) {
  // CHECK: linalg.pooling_nhwc_min_unsigned {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nhwc_min_unsigned {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xi8>, tensor<6x7xi8>) outs(%c : tensor<2x3x4x5xi32>) -> tensor<2x3x4x5xi32>
  return
}

// CHECK-LABEL: @pooling_nhwc_sum(
func.func @pooling_nhwc_sum(%a: tensor<2x15x16x5xf16>, %b: tensor<6x7xf16>, %c: tensor<2x3x4x5xf32>) {
  // CHECK: linalg.pooling_nhwc_sum {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>} ins(
  %0 = linalg.pooling_nhwc_sum {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[2, 3]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x15x16x5xf16>, tensor<6x7xf16>) outs(%c : tensor<2x3x4x5xf32>) -> tensor<2x3x4x5xf32>
  return
}

// CHECK-LABEL: @pooling_nwc_max(
func.func @pooling_nwc_max(%a: tensor<2x9x4xf16>, %b: tensor<5xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.pooling_nwc_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_nwc_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xf16>, tensor<5xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @pooling_nwc_max_unsigned(
func.func @pooling_nwc_max_unsigned(%a: tensor<2x9x4xi8>, %b: tensor<5xi8>, %c: tensor<2x3x4xi32>) {
  // CHECK: linalg.pooling_nwc_max_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_nwc_max_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xi8>, tensor<5xi8>) outs(%c : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return
}

// CHECK-LABEL: @pooling_nwc_min(
func.func @pooling_nwc_min(%a: tensor<2x9x4xf16>, %b: tensor<5xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.pooling_nwc_min {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_nwc_min {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xf16>, tensor<5xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @pooling_nwc_min_unsigned(
func.func @pooling_nwc_min_unsigned(%a: tensor<2x9x4xi8>, %b: tensor<5xi8>, %c: tensor<2x3x4xi32>) {
  // CHECK: linalg.pooling_nwc_min_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_nwc_min_unsigned {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xi8>, tensor<5xi8>) outs(%c : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return
}

// CHECK-LABEL: @pooling_nwc_sum(
func.func @pooling_nwc_sum(%a: tensor<2x9x4xf16>, %b: tensor<5xf16>, %c: tensor<2x3x4xf32>) {
  // CHECK: linalg.pooling_nwc_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(
  %0 = linalg.pooling_nwc_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
    ins(%a, %b : tensor<2x9x4xf16>, tensor<5xf16>) outs(%c : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @quantized_batch_matmul(
func.func @quantized_batch_matmul(%a: tensor<2x3x5xi8>, %b: tensor<2x5x4xi8>, %za: i32, %zb: i32, %c: tensor<2x3x4xi32>) {
  // CHECK: linalg.quantized_batch_matmul ins(
  %0 = linalg.quantized_batch_matmul
    ins(%a, %b, %za, %zb : tensor<2x3x5xi8>, tensor<2x5x4xi8>, i32, i32) outs(%c : tensor<2x3x4xi32>) -> tensor<2x3x4xi32>
  return
}

// CHECK-LABEL: @quantized_matmul(
func.func @quantized_matmul(%a: tensor<2x4xi8>, %b: tensor<4x3xi8>, %za: i32, %zb: i32, %c: tensor<2x3xi32>) {
  // CHECK: linalg.quantized_matmul ins(
  %0 = linalg.quantized_matmul
    ins(%a, %b, %za, %zb : tensor<2x4xi8>, tensor<4x3xi8>, i32, i32) outs(%c : tensor<2x3xi32>) -> tensor<2x3xi32>
  return
}

// CHECK-LABEL: @vecmat(
func.func @vecmat(%a: tensor<3xf16>, %b: tensor<3x2xf16>, %c: tensor<2xf32>) {
  // CHECK: linalg.vecmat ins(
  %0 = linalg.vecmat
    ins(%a, %b : tensor<3xf16>, tensor<3x2xf16>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return
}
