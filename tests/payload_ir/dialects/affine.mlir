// RUN: transform-opt %s --split-input-file --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --split-input-file --mlir-print-op-generic | transform-opt --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @indices(
// CHECK-NEXT: %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 3 + s0)>(%arg0)[%arg1] {tag}
// CHECK-NEXT: %1 = affine.min affine_map<(d0) -> (d0, 7)>(%0)
// CHECK-NEXT: %2 = affine.max affine_map<()[s0, s1] -> (s0, s1 - 2)>()[%arg0, %arg1]
// CHECK-NEXT: %3:3 = affine.delinearize_index %1 into (%arg1, 5) : index, index, index
// CHECK-NEXT: %4 = affine.linearize_index disjoint [%3#0, %3#2] by (9, 5) : index
// CHECK-NEXT: %5 = affine.linearize_index [%arg0, %arg1] by (%2) : index
// CHECK-NEXT: return %4, %5, %3#1 : index, index, index
func.func @indices(%a: index, %b: index) -> (index, index, index) {
  %sum = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 3 + s0)>(%a)[%b] {tag}
  %least = affine.min affine_map<(d0) -> (d0, 7)>(%sum)
  %most = affine.max affine_map<()[s0, s1] -> (s0, s1 - 2)>()[%a, %b]
  %digits:3 = affine.delinearize_index %least into (%b, 5) : index, index, index
  %joined = affine.linearize_index disjoint [%digits#0, %digits#2] by (9, 5) : index
  %loose = affine.linearize_index [%a, %b] by (%most) : index
  return %joined, %loose, %digits#1 : index, index, index
}

// -----

// CHECK-LABEL: func.func @loops(
// CHECK-NEXT: affine.for %arg2 = -2 to %arg0 step 3 {
// CHECK-NEXT: affine.for %arg3 = max affine_map<(d0) -> (d0, 0)>(%arg2) to min affine_map<(d0)[s0] -> (d0 + 3, s0)>(%arg2)[%arg0] {
// CHECK-NEXT: } {tag}
// CHECK-NEXT: }
// CHECK-NEXT: %0 = affine.for %arg2 = 0 to 6 iter_args(%arg3 = %arg1) -> (f32) {
// CHECK-NEXT: %2 = affine.if affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 mod 2 == 0)>(%arg2)[%arg0] -> f32 {
// CHECK-NEXT: affine.yield %arg3 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: affine.yield %2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = affine.parallel (%arg2, %arg3) = (0, max(1, symbol(%arg0) - 4)) to (min(%arg0, 8), 12) step (1, 2) reduce ("addf") -> (f32) {
// CHECK-NEXT: affine.if affine_set<(d0, d1) : (d0 - d1 >= 0)>(%arg2, %arg3) {
// CHECK-NEXT: }
// CHECK-NEXT: affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %1 : f32, f32
func.func @loops(%n: index, %seed: f32) -> (f32, f32) {
  affine.for %i = -2 to %n step 3 {
    affine.for %j = max affine_map<(d0) -> (d0, 0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 3, s0)>(%i)[%n] {
    } {tag}
  }
  %last = affine.for %i = 0 to 6 iter_args(%acc = %seed) -> (f32) {
    %kept = affine.if affine_set<(d0)[s0] : (s0 - d0 >= 0, d0 mod 2 == 0)>(%i)[%n] -> f32 {
      affine.yield %acc : f32
    } else {
      affine.yield %seed : f32
    }
    affine.yield %kept : f32
  }
  %total = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 4)) to (min(%n, 8), 12) step (1, 2) reduce ("addf") -> (f32) {
    affine.if affine_set<(d0, d1) : (d0 - d1 >= 0)>(%i, %j) {
    }
    affine.yield %seed : f32
  }
  return %last, %total : f32, f32
}

// -----

// CHECK-LABEL: func.func @memory(
// CHECK-NEXT: affine.for %arg4 = 0 to 8 {
// CHECK-NEXT: %0 = affine.load %arg1[%arg4 + symbol(%arg0), %arg4 * 2] {tag} : memref<?x16xf32>
// CHECK-NEXT: affine.store %0, %arg2[-%arg4 + 15] : memref<16xf32, 1>
// CHECK-NEXT: %1 = affine.vector_load %arg1[%arg4, 4] : memref<?x16xf32>, vector<4xf32>
// CHECK-NEXT: affine.vector_store %1, %arg2[%arg4] : memref<16xf32, 1>, vector<4xf32>
// CHECK-NEXT: affine.prefetch %arg1[%arg4 + 1, 0], write, locality<2>, data : memref<?x16xf32>
// CHECK-NEXT: affine.dma_start %arg1[%arg4, 0], %arg2[0], %arg3[0], %arg0 : memref<?x16xf32>, memref<16xf32, 1>, memref<1xi32>
// CHECK-NEXT: affine.dma_start %arg2[%arg4], %arg1[0, %arg4], %arg3[0], %arg0, %arg0, %arg0 : memref<16xf32, 1>, memref<?x16xf32>, memref<1xi32>
// CHECK-NEXT: affine.dma_wait %arg3[0], %arg0 : memref<1xi32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @memory(%n: index, %far: memref<?x16xf32>, %near: memref<16xf32, 1>, %tag: memref<1xi32>) {
  affine.for %i = 0 to 8 {
    %one = affine.load %far[%i + symbol(%n), %i * 2] {tag} : memref<?x16xf32>
    affine.store %one, %near[15 - %i] : memref<16xf32, 1>
    %four = affine.vector_load %far[%i, 4] : memref<?x16xf32>, vector<4xf32>
    affine.vector_store %four, %near[%i] : memref<16xf32, 1>, vector<4xf32>
    affine.prefetch %far[%i + 1, 0], write, locality<2>, data : memref<?x16xf32>
    affine.dma_start %far[%i, 0], %near[0], %tag[0], %n : memref<?x16xf32>, memref<16xf32, 1>, memref<1xi32>
    affine.dma_start %near[%i], %far[0, %i], %tag[0], %n, %n, %n : memref<16xf32, 1>, memref<?x16xf32>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}
