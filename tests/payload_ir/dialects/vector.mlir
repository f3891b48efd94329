// RUN: transform-opt %s --split-input-file --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --split-input-file --mlir-print-op-generic | transform-opt --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @products(
// CHECK-NEXT: %0 = vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 {tag} : vector<3x5xf32>, vector<5xf32> into vector<3xf32>
// CHECK-NEXT: %1 = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %arg4, %arg4, %arg5 : vector<[2]xi8>, vector<[2]xi8> into i32
// CHECK-NEXT: %2 = vector.outerproduct %arg2, %arg1 : vector<3xf32>, vector<5xf32>
// CHECK-NEXT: %3 = vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<mul>} : vector<3xf32>, vector<5xf32>
// CHECK-NEXT: %4 = vector.outerproduct %arg2, %arg3, %arg2 {kind = #vector.kind<add>} : vector<3xf32>, f32
// CHECK-NEXT: %5 = vector.fma %arg0, %arg0, %arg0 : vector<3x5xf32>
// CHECK-NEXT: %6 = vector.reduction <add>, %arg1 : vector<5xf32> into f32
// CHECK-NEXT: %7 = vector.reduction <minnumf>, %arg1, %arg3 fastmath<nnan> : vector<5xf32> into f32
// CHECK-NEXT: %8 = vector.multi_reduction <mul>, %arg0, %arg1 [0] : vector<3x5xf32> to vector<5xf32>
// CHECK-NEXT: %9 = vector.multi_reduction <maximumf>, %arg0, %arg3 [0, 1] : vector<3x5xf32> to f32
// CHECK-NEXT: %dest, %accumulated_value = vector.scan <add>, %arg0, %arg2 {inclusive = true, reduction_dim = 1 : i64} : vector<3x5xf32>, vector<3xf32>
func.func @products(%arg0: vector<3x5xf32>, %arg1: vector<5xf32>, %arg2: vector<3xf32>, %arg3: f32, %arg4: vector<[2]xi8>, %arg5: i32) {
  %0 = vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 {tag} : vector<3x5xf32>, vector<5xf32> into vector<3xf32>
  %1 = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %arg4, %arg4, %arg5 : vector<[2]xi8>, vector<[2]xi8> into i32
  %2 = vector.outerproduct %arg2, %arg1 : vector<3xf32>, vector<5xf32>
  %3 = vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<mul>} : vector<3xf32>, vector<5xf32>
  %4 = vector.outerproduct %arg2, %arg3, %arg2 {kind = #vector.kind<add>} : vector<3xf32>, f32
  %5 = vector.fma %arg0, %arg0, %arg0 : vector<3x5xf32>
  %6 = vector.reduction <add>, %arg1 : vector<5xf32> into f32
  %7 = vector.reduction <minnumf>, %arg1, %arg3 fastmath<nnan> : vector<5xf32> into f32
  %8 = vector.multi_reduction <mul>, %arg0, %arg1 [0] : vector<3x5xf32> to vector<5xf32>
  %9 = vector.multi_reduction <maximumf>, %arg0, %arg3 [0, 1] : vector<3x5xf32> to f32
  %dest, %accumulated_value = vector.scan <add>, %arg0, %arg2 {inclusive = true, reduction_dim = 1 : i64} : vector<3x5xf32>, vector<3xf32>
  return
}

// -----

// CHECK-LABEL: func.func @shaping(
// CHECK-NEXT: %0 = vector.broadcast %arg2 : i16 to vector<2x6xi16>
// CHECK-NEXT: %1 = vector.broadcast %arg3 : vector<1x[4]xi16> to vector<3x2x[4]xi16>
// CHECK-NEXT: %2 = vector.shape_cast %arg0 : vector<2x6xi16> to vector<4x3xi16>
// CHECK-NEXT: %3 = vector.bitcast %arg0 : vector<2x6xi16> to vector<2x3xf32>
// CHECK-NEXT: %4 = vector.transpose %arg3, [1, 0] : vector<1x[4]xi16> to vector<[4]x1xi16>
// CHECK-NEXT: %5 = vector.shuffle %arg0, %arg0 [3, -1, 0] : vector<2x6xi16>, vector<2x6xi16>
// CHECK-NEXT: %6 = vector.shuffle %arg1, %arg1 [1] : vector<i16>, vector<i16>
// CHECK-NEXT: %7 = vector.interleave %arg1, %arg1 : vector<i16> -> vector<2xi16>
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg0 : vector<2x6xi16> -> vector<2x3xi16>
// CHECK-NEXT: %8:2 = vector.to_elements %7 : vector<2xi16>
// CHECK-NEXT: %9 = vector.from_elements %8#1, %arg2 : vector<1x2xi16>
// CHECK-NEXT: %10 = vector.step : vector<[4]xindex>
// CHECK-NEXT: %vscale = vector.vscale
func.func @shaping(%arg0: vector<2x6xi16>, %arg1: vector<i16>, %arg2: i16, %arg3: vector<1x[4]xi16>) {
  %0 = vector.broadcast %arg2 : i16 to vector<2x6xi16>
  %1 = vector.broadcast %arg3 : vector<1x[4]xi16> to vector<3x2x[4]xi16>
  %2 = vector.shape_cast %arg0 : vector<2x6xi16> to vector<4x3xi16>
  %3 = vector.bitcast %arg0 : vector<2x6xi16> to vector<2x3xf32>
  %4 = vector.transpose %arg3, [1, 0] : vector<1x[4]xi16> to vector<[4]x1xi16>
  %5 = vector.shuffle %arg0, %arg0 [3, -1, 0] : vector<2x6xi16>, vector<2x6xi16>
  %6 = vector.shuffle %arg1, %arg1 [1] : vector<i16>, vector<i16>
  %7 = vector.interleave %arg1, %arg1 : vector<i16> -> vector<2xi16>
  %res1, %res2 = vector.deinterleave %arg0 : vector<2x6xi16> -> vector<2x3xi16>
  %8:2 = vector.to_elements %7 : vector<2xi16>
  %9 = vector.from_elements %8#1, %arg2 : vector<1x2xi16>
  %10 = vector.step : vector<[4]xindex>
  %vscale = vector.vscale
  return
}

// -----

// CHECK-LABEL: func.func @slicing(
// CHECK-NEXT: %0 = vector.extract %arg0[2] : vector<6xf16> from vector<3x6xf16>
// CHECK-NEXT: %1 = vector.extract %arg0[%arg1, -1] : f16 from vector<3x6xf16>
// CHECK-NEXT: %2 = vector.insert %0, %arg0 [%arg1] : vector<6xf16> into vector<3x6xf16>
// CHECK-NEXT: %3 = vector.insert %1, %arg0 [1, 5] : f16 into vector<3x6xf16>
// CHECK-NEXT: %4 = vector.extract_strided_slice %arg0 {offsets = [1, 2], sizes = [2, 3], strides = [1, 1]} : vector<3x6xf16> to vector<2x3xf16>
// CHECK-NEXT: %5 = vector.insert_strided_slice %4, %arg0 {offsets = [0, 3], strides = [1, 1]} : vector<2x3xf16> into vector<3x6xf16>
// CHECK-NEXT: %6 = vector.scalable.extract %arg2[4] : vector<2xf16> from vector<[8]xf16>
// CHECK-NEXT: %7 = vector.scalable.insert %6, %arg2[2] : vector<2xf16> into vector<[8]xf16>
func.func @slicing(%arg0: vector<3x6xf16>, %arg1: index, %arg2: vector<[8]xf16>) {
  %0 = vector.extract %arg0[2] : vector<6xf16> from vector<3x6xf16>
  %1 = vector.extract %arg0[%arg1, -1] : f16 from vector<3x6xf16>
  %2 = vector.insert %0, %arg0 [%arg1] : vector<6xf16> into vector<3x6xf16>
  %3 = vector.insert %1, %arg0 [1, 5] : f16 into vector<3x6xf16>
  %4 = vector.extract_strided_slice %arg0 {offsets = [1, 2], sizes = [2, 3], strides = [1, 1]} : vector<3x6xf16> to vector<2x3xf16>
  %5 = vector.insert_strided_slice %4, %arg0 {offsets = [0, 3], strides = [1, 1]} : vector<2x3xf16> into vector<3x6xf16>
  %6 = vector.scalable.extract %arg2[4] : vector<2xf16> from vector<[8]xf16>
  %7 = vector.scalable.insert %6, %arg2[2] : vector<2xf16> into vector<[8]xf16>
  return
}

// -----

// CHECK-LABEL: func.func @transfers(
// CHECK-NEXT: %0 = vector.create_mask %arg3, %arg3 : vector<3x2xi1>
// CHECK-NEXT: %1 = vector.constant_mask [2] : vector<3xi1>
// CHECK-NEXT: %2 = vector.transfer_read %arg0[%arg3, %arg3], %arg4 : tensor<?x7xf32>, vector<3xf32>
// CHECK-NEXT: %3 = vector.transfer_read %arg1[%arg3, %arg3], %arg4, %0 {in_bounds = [true, true, false], permutation_map = affine_map<(d0, d1) -> (d1, 0, d0)>} : memref<?x?xf32>, vector<2x5x3xf32>
// CHECK-NEXT: %4 = vector.transfer_read %arg2[%arg3], %2 : memref<?xvector<3xf32>>, vector<2x3xf32>
// CHECK-NEXT: %5 = vector.transfer_write %4, %arg0[%arg3, %arg3] {in_bounds = [false, true]} : vector<2x3xf32>, tensor<?x7xf32>
// CHECK-NEXT: vector.transfer_write %4, %arg1[%arg3, %arg3], %0 {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : vector<2x3xf32>, memref<?x?xf32>
// CHECK-NEXT: %6 = vector.mask %1 { vector.transfer_read %arg0[%arg3, %arg3], %arg4 : tensor<?x7xf32>, vector<3xf32> } : vector<3xi1> -> vector<3xf32>
// CHECK-NEXT: vector.mask %1 { vector.transfer_write %6, %arg1[%arg3, %arg3] : vector<3xf32>, memref<?x?xf32> } {tag} : vector<3xi1>
// CHECK-NEXT: %7 = vector.mask %1, %2 { vector.yield %6 : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
func.func @transfers(%arg0: tensor<?x7xf32>, %arg1: memref<?x?xf32>, %arg2: memref<?xvector<3xf32>>, %arg3: index, %arg4: f32) {
  %0 = vector.create_mask %arg3, %arg3 : vector<3x2xi1>
  %1 = vector.constant_mask [2] : vector<3xi1>
  %2 = vector.transfer_read %arg0[%arg3, %arg3], %arg4 : tensor<?x7xf32>, vector<3xf32>
  %3 = vector.transfer_read %arg1[%arg3, %arg3], %arg4, %0 {in_bounds = [true, true, false], permutation_map = affine_map<(d0, d1) -> (d1, 0, d0)>} : memref<?x?xf32>, vector<2x5x3xf32>
  %4 = vector.transfer_read %arg2[%arg3], %2 : memref<?xvector<3xf32>>, vector<2x3xf32>
  %5 = vector.transfer_write %4, %arg0[%arg3, %arg3] {in_bounds = [false, true]} : vector<2x3xf32>, tensor<?x7xf32>
  vector.transfer_write %4, %arg1[%arg3, %arg3], %0 {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : vector<2x3xf32>, memref<?x?xf32>
  %6 = vector.mask %1 { vector.transfer_read %arg0[%arg3, %arg3], %arg4 : tensor<?x7xf32>, vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  vector.mask %1 { vector.transfer_write %6, %arg1[%arg3, %arg3] : vector<3xf32>, memref<?x?xf32> } {tag} : vector<3xi1>
  %7 = vector.mask %1, %2 { vector.yield %6 : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return
}

// -----

// CHECK-LABEL: func.func @memory(
// CHECK-NEXT: %0 = vector.load %arg0[%arg2, %arg2] {nontemporal = true} : memref<5x3xi32>, vector<3xi32>
// CHECK-NEXT: vector.store %0, %arg0[%arg2, %arg2] {alignment = 16 : i64} : memref<5x3xi32>, vector<3xi32>
// CHECK-NEXT: %1 = vector.maskedload %arg0[%arg2, %arg2], %arg3, %0 : memref<5x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
// CHECK-NEXT: vector.maskedstore %arg0[%arg2, %arg2], %arg3, %1 : memref<5x3xi32>, vector<3xi1>, vector<3xi32>
// CHECK-NEXT: %2 = vector.expandload %arg0[%arg2, %arg2], %arg3, %0 : memref<5x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
// CHECK-NEXT: vector.compressstore %arg0[%arg2, %arg2], %arg3, %2 : memref<5x3xi32>, vector<3xi1>, vector<3xi32>
// CHECK-NEXT: %3 = vector.gather %arg1[%arg2] [%0], %arg3, %1 : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
// CHECK-NEXT: vector.scatter %arg0[%arg2, %arg2] [%0], %arg3, %3 : memref<5x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
// CHECK-NEXT: %4 = vector.scatter %arg1[%arg2] [%0], %arg3, %3 : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> -> tensor<?xi32>
// CHECK-NEXT: %5 = vector.type_cast %arg0 : memref<5x3xi32> to memref<5xvector<3xi32>>
// CHECK-NEXT: vector.print %0 : vector<3xi32> punctuation <comma>
// CHECK-NEXT: vector.print str "done"
func.func @memory(%arg0: memref<5x3xi32>, %arg1: tensor<?xi32>, %arg2: index, %arg3: vector<3xi1>) {
  %0 = vector.load %arg0[%arg2, %arg2] {nontemporal = true} : memref<5x3xi32>, vector<3xi32>
  vector.store %0, %arg0[%arg2, %arg2] {alignment = 16 : i64} : memref<5x3xi32>, vector<3xi32>
  %1 = vector.maskedload %arg0[%arg2, %arg2], %arg3, %0 : memref<5x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.maskedstore %arg0[%arg2, %arg2], %arg3, %1 : memref<5x3xi32>, vector<3xi1>, vector<3xi32>
  %2 = vector.expandload %arg0[%arg2, %arg2], %arg3, %0 : memref<5x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.compressstore %arg0[%arg2, %arg2], %arg3, %2 : memref<5x3xi32>, vector<3xi1>, vector<3xi32>
  %3 = vector.gather %arg1[%arg2] [%0], %arg3, %1 : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.scatter %arg0[%arg2, %arg2] [%0], %arg3, %3 : memref<5x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  %4 = vector.scatter %arg1[%arg2] [%0], %arg3, %3 : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> -> tensor<?xi32>
  %5 = vector.type_cast %arg0 : memref<5x3xi32> to memref<5xvector<3xi32>>
  vector.print %0 : vector<3xi32> punctuation <comma>
  vector.print str "done"
  return
}
