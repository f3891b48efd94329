// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<3xi16> = dense<[5, 6, 7]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<2x2xf64> = uninitialized
// CHECK: memref.global "private" @elsewhere : memref<i8>
memref.global "private" constant @table : memref<3xi16> = dense<[5, 6, 7]> {alignment = 16 : i64}
memref.global @scratch : memref<2x2xf64> = uninitialized
memref.global "private" @elsewhere : memref<i8>

// CHECK-LABEL: func @allocation(
//  CHECK-NEXT:   %alloc = memref.alloc(%arg0) {alignment = 32 : i64} : memref<?x3xf32>
//  CHECK-NEXT:   %alloc_0 = memref.alloc()[%arg0] : memref<6xf32, strided<[2], offset: ?>, 3>
//  CHECK-NEXT:   %alloca = memref.alloca() : memref<5xi8>
//  CHECK-NEXT:   %alloc_1 = memref.alloc() : memref<7xf32>
//  CHECK-NEXT:   %0 = memref.realloc %alloc_1(%arg0) : memref<7xf32> to memref<?xf32>
//  CHECK-NEXT:   %1 = memref.get_global @table : memref<3xi16>
//  CHECK-NEXT:   memref.dealloc %alloc : memref<?x3xf32>
//  CHECK-NEXT:   memref.alloca_scope  {
//  CHECK-NEXT:     %alloca_2 = memref.alloca() : memref<f32>
//  CHECK-NEXT:   }
//  CHECK-NEXT:   %2 = memref.alloca_scope  -> (f32) {
//  CHECK-NEXT:     memref.alloca_scope.return %arg1 : f32
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return %2 : f32
func.func @allocation(%n: index, %x: f32) -> f32 {
  %heap = memref.alloc(%n) {alignment = 32 : i64} : memref<?x3xf32>
  %spaced = memref.alloc()[%n] : memref<6xf32, strided<[2], offset: ?>, 3>
  %stack = memref.alloca() : memref<5xi8>
  %row = memref.alloc() : memref<7xf32>
  %longer = memref.realloc %row(%n) : memref<7xf32> to memref<?xf32>
  %table = memref.get_global @table : memref<3xi16>
  memref.dealloc %heap : memref<?x3xf32>
  memref.alloca_scope {
    %cell = memref.alloca() : memref<f32>
  }
  %kept = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  return %kept : f32
}

// CHECK-LABEL: func @accesses(
//  CHECK-NEXT:   %0 = memref.load %arg0[%arg3, %arg3] {nontemporal = true} : memref<6x?xf32>
//  CHECK-NEXT:   memref.store %0, %arg1[%arg3, %arg3] {alignment = 4 : i64} : memref<6x9xf32, 1>
//  CHECK-NEXT:   memref.copy %arg0, %arg1 : memref<6x?xf32> to memref<6x9xf32, 1>
//  CHECK-NEXT:   %1 = memref.atomic_rmw addf %0, %arg0[%arg3, %arg3] : (f32, memref<6x?xf32>) -> f32
//  CHECK-NEXT:   %2 = memref.atomic_rmw maxu %arg4, %arg2[%arg3] : (i32, memref<1xi32>) -> i32
//  CHECK-NEXT:   %3 = memref.generic_atomic_rmw %arg0[%arg3, %arg3] : memref<6x?xf32> {
//  CHECK-NEXT:   ^bb0(%arg5: f32):
//  CHECK-NEXT:     %4 = arith.mulf %arg5, %arg5 : f32
//  CHECK-NEXT:     memref.atomic_yield %4 : f32
//  CHECK-NEXT:   }
//  CHECK-NEXT:   memref.prefetch %arg0[%arg3, %arg3], write, locality<2>, data : memref<6x?xf32>
//  CHECK-NEXT:   memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3, %arg3], %arg3, %arg2[%arg3] : memref<6x?xf32>, memref<6x9xf32, 1>, memref<1xi32>
//  CHECK-NEXT:   memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3, %arg3], %arg3, %arg2[%arg3], %arg3, %arg3 : memref<6x?xf32>, memref<6x9xf32, 1>, memref<1xi32>
//  CHECK-NEXT:   memref.dma_wait %arg2[%arg3], %arg3 : memref<1xi32>
//  CHECK-NEXT:   return
func.func @accesses(%m: memref<6x?xf32>, %c: memref<6x9xf32, 1>, %tag: memref<1xi32>, %i: index, %k: i32) {
  %x = memref.load %m[%i, %i] {nontemporal = true} : memref<6x?xf32>
  memref.store %x, %c[%i, %i] {alignment = 4 : i64} : memref<6x9xf32, 1>
  memref.copy %m, %c : memref<6x?xf32> to memref<6x9xf32, 1>
  %sum = memref.atomic_rmw addf %x, %m[%i, %i] : (f32, memref<6x?xf32>) -> f32
  %most = memref.atomic_rmw maxu %k, %tag[%i] : (i32, memref<1xi32>) -> i32
  %square = memref.generic_atomic_rmw %m[%i, %i] : memref<6x?xf32> {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %old : f32
    memref.atomic_yield %new : f32
  }
  memref.prefetch %m[%i, %i], write, locality<2>, data : memref<6x?xf32>
  memref.dma_start %m[%i, %i], %c[%i, %i], %i, %tag[%i] : memref<6x?xf32>, memref<6x9xf32, 1>, memref<1xi32>
  memref.dma_start %m[%i, %i], %c[%i, %i], %i, %tag[%i], %i, %i : memref<6x?xf32>, memref<6x9xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// CHECK-LABEL: func @views(
//  CHECK-NEXT:   %cast = memref.cast %arg0 : memref<6x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
//  CHECK-NEXT:   %cast_0 = memref.cast %arg0 : memref<6x8xf32> to memref<*xf32>
//  CHECK-NEXT:   %memspacecast = memref.memory_space_cast %arg0 : memref<6x8xf32> to memref<6x8xf32, 2>
//  CHECK-NEXT:   %assume_align = memref.assume_alignment %arg0, 64 : memref<6x8xf32>
//  CHECK-NEXT:   %0:2 = memref.distinct_objects %arg0, %arg1 : memref<6x8xf32>, memref<512xi8>
//  CHECK-NEXT:   %subview = memref.subview %arg0[1, 2] [2, 3] [2, 1] : memref<6x8xf32> to memref<2x3xf32, strided<[16, 1], offset: 10>>
//  CHECK-NEXT:   %subview_1 = memref.subview %arg0[0, %arg3] [%arg3, 1] [1, 1] : memref<6x8xf32> to memref<?xf32, strided<[8], offset: ?>>
//  CHECK-NEXT:   %subview_2 = memref.subview %arg0[0, 3] [1, 1] [1, 1] : memref<6x8xf32> to memref<1xf32, strided<[8], offset: 3>>
//  CHECK-NEXT:   %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [4], sizes: [%arg3, 2], strides: [2, 1] : memref<6x8xf32> to memref<?x2xf32, strided<[2, 1], offset: 4>>
//  CHECK-NEXT{LITERAL}:   %expand_shape = memref.expand_shape %subview [[0, 1], [2]] output_shape [2, 1, 3] : memref<2x3xf32, strided<[16, 1], offset: 10>> into memref<2x1x3xf32, strided<[16, 16, 1], offset: 10>>
//  CHECK-NEXT{LITERAL}:   %expand_shape_3 = memref.expand_shape %subview_1 [[0, 1]] output_shape [%arg3, 2] : memref<?xf32, strided<[8], offset: ?>> into memref<?x2xf32, strided<[16, 8], offset: ?>>
//  CHECK-NEXT{LITERAL}:   %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<6x8xf32> into memref<48xf32>
//  CHECK-NEXT{LITERAL}:   %collapse_shape_4 = memref.collapse_shape %reinterpret_cast [[0, 1]] : memref<?x2xf32, strided<[2, 1], offset: 4>> into memref<?xf32, strided<[1], offset: 4>>
//  CHECK-NEXT:   %collapse_shape_5 = memref.collapse_shape %arg2 [] : memref<1xindex> into memref<index>
//  CHECK-NEXT:   %reshape = memref.reshape %arg0(%arg2) : (memref<6x8xf32>, memref<1xindex>) -> memref<?xf32>
//  CHECK-NEXT:   %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
//  CHECK-NEXT:   %view = memref.view %arg1[%arg3][%arg3] : memref<512xi8> to memref<?x4xf32>
//  CHECK-NEXT:   %dim = memref.dim %arg0, %arg3 : memref<6x8xf32>
//  CHECK-NEXT:   %1 = memref.rank %cast_0 : memref<*xf32>
//  CHECK-NEXT:   %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<6x8xf32> -> index
//  CHECK-NEXT:   %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<6x8xf32> -> memref<f32>, index, index, index, index, index
//  CHECK-NEXT:   return
func.func @views(%m: memref<6x8xf32>, %bytes: memref<512xi8>, %shape: memref<1xindex>, %i: index) {
  %loose = memref.cast %m : memref<6x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
  %unranked = memref.cast %m : memref<6x8xf32> to memref<*xf32>
  %far = memref.memory_space_cast %m : memref<6x8xf32> to memref<6x8xf32, 2>
  %aligned = memref.assume_alignment %m, 64 : memref<6x8xf32>
  %apart:2 = memref.distinct_objects %m, %bytes : memref<6x8xf32>, memref<512xi8>
  %tile = memref.subview %m[1, 2] [2, 3] [2, 1] : memref<6x8xf32> to memref<2x3xf32, strided<[16, 1], offset: 10>>
  %column = memref.subview %m[0, %i] [%i, 1] [1, 1] : memref<6x8xf32> to memref<?xf32, strided<[8], offset: ?>>
  %one = memref.subview %m[0, 3] [1, 1] [1, 1] : memref<6x8xf32> to memref<1xf32, strided<[8], offset: 3>>
  %raw = memref.reinterpret_cast %m to offset: [4], sizes: [%i, 2], strides: [2, 1] : memref<6x8xf32> to memref<?x2xf32, strided<[2, 1], offset: 4>>
  %split = memref.expand_shape %tile [[0, 1], [2]] output_shape [2, 1, 3] : memref<2x3xf32, strided<[16, 1], offset: 10>> into memref<2x1x3xf32, strided<[16, 16, 1], offset: 10>>
  %pairs = memref.expand_shape %column [[0, 1]] output_shape [%i, 2] : memref<?xf32, strided<[8], offset: ?>> into memref<?x2xf32, strided<[16, 8], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %joined = memref.collapse_shape %raw [[0, 1]] : memref<?x2xf32, strided<[2, 1], offset: 4>> into memref<?xf32, strided<[1], offset: 4>>
  %scalar = memref.collapse_shape %shape [] : memref<1xindex> into memref<index>
  %listed = memref.reshape %m(%shape) : (memref<6x8xf32>, memref<1xindex>) -> memref<?xf32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
  %typed = memref.view %bytes[%i][%i] : memref<512xi8> to memref<?x4xf32>
  %size = memref.dim %m, %i : memref<6x8xf32>
  %rank = memref.rank %unranked : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<6x8xf32> -> index
  %parts:6 = memref.extract_strided_metadata %m : memref<6x8xf32> -> memref<f32>, index, index, index, index, index
  return
}
