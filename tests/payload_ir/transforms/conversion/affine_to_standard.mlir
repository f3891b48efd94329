// RUN: transform-opt %s --split-input-file --mlir-print-local-scope --lower-affine | FileCheck %s

// CHECK-LABEL: func.func @indices(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %c0 : index
// CHECK-NEXT: %1 = arith.subi %c-1, %arg0 : index
// CHECK-NEXT: %2 = arith.select %0, %1, %arg0 : index
// CHECK-NEXT: %3 = arith.divsi %2, %c3 : index
// CHECK-NEXT: %4 = arith.subi %c-1, %3 : index
// CHECK-NEXT: %5 = arith.select %0, %4, %3 : index
// CHECK-NEXT: %6 = arith.addi %5, %arg1 : index
// CHECK-NEXT: %c7 = arith.constant 7 : index
// CHECK-NEXT: %7 = arith.minsi %6, %c7 : index
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %8 = arith.addi %arg1, %c-2 : index
// CHECK-NEXT: %9 = arith.maxsi %arg0, %8 : index
// CHECK-NEXT: %c5 = arith.constant 5 : index
// CHECK-NEXT: %c5_0 = arith.constant 5 : index
// CHECK-NEXT: %10 = arith.muli %arg1, %c5_0 overflow<nsw, nuw> : index
// CHECK-NEXT: %c0_1 = arith.constant 0 : index
// CHECK-NEXT: %11 = arith.floordivsi %7, %10 : index
// CHECK-NEXT: %12 = arith.remsi %7, %10 : index
// CHECK-NEXT: %13 = arith.cmpi slt, %12, %c0_1 : index
// CHECK-NEXT: %14 = arith.addi %12, %10 overflow<nsw> : index
// CHECK-NEXT: %15 = arith.select %13, %14, %12 : index
// CHECK-NEXT: %16 = arith.divsi %15, %c5 : index
// CHECK-NEXT: %17 = arith.remsi %7, %c5 : index
// CHECK-NEXT: %18 = arith.cmpi slt, %17, %c0_1 : index
// CHECK-NEXT: %19 = arith.addi %17, %c5 overflow<nsw> : index
// CHECK-NEXT: %20 = arith.select %18, %19, %17 : index
// CHECK-NEXT: %c5_2 = arith.constant 5 : index
// CHECK-NEXT: %21 = arith.muli %11, %c5_2 overflow<nsw> : index
// CHECK-NEXT: %22 = arith.addi %21, %20 overflow<nsw> : index
// CHECK-NEXT: %23 = arith.muli %arg0, %9 overflow<nsw> : index
// CHECK-NEXT: %24 = arith.addi %23, %arg1 overflow<nsw> : index
// CHECK-NEXT: return %22, %24, %16 : index, index, index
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
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: scf.for %arg2 = %c-2 to %arg0 step %c3 {
// CHECK-NEXT: %c0_3 = arith.constant 0 : index
// CHECK-NEXT: %5 = arith.maxsi %arg2, %c0_3 : index
// CHECK-NEXT: %c3_4 = arith.constant 3 : index
// CHECK-NEXT: %6 = arith.addi %arg2, %c3_4 : index
// CHECK-NEXT: %7 = arith.minsi %6, %arg0 : index
// CHECK-NEXT: %c1_5 = arith.constant 1 : index
// CHECK-NEXT: scf.for %arg3 = %5 to %7 step %c1_5 {
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c6 = arith.constant 6 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = scf.for %arg2 = %c0 to %c6 step %c1 iter_args(%arg3 = %arg1) -> (f32) {
// CHECK-NEXT: %c0_3 = arith.constant 0 : index
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %5 = arith.muli %arg2, %c-1 overflow<nsw> : index
// CHECK-NEXT: %6 = arith.addi %5, %arg0 : index
// CHECK-NEXT: %7 = arith.cmpi sge, %6, %c0_3 : index
// CHECK-NEXT: %c2_4 = arith.constant 2 : index
// CHECK-NEXT: %8 = arith.remsi %arg2, %c2_4 : index
// CHECK-NEXT: %c0_5 = arith.constant 0 : index
// CHECK-NEXT: %9 = arith.cmpi slt, %8, %c0_5 : index
// CHECK-NEXT: %10 = arith.addi %8, %c2_4 : index
// CHECK-NEXT: %11 = arith.select %9, %10, %8 : index
// CHECK-NEXT: %12 = arith.cmpi eq, %11, %c0_3 : index
// CHECK-NEXT: %13 = arith.andi %7, %12 : i1
// CHECK-NEXT: %14 = scf.if %13 -> (f32) {
// CHECK-NEXT: scf.yield %arg3 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: scf.yield %14 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %c0_0 = arith.constant 0 : index
// CHECK-NEXT: %c8 = arith.constant 8 : index
// CHECK-NEXT: %1 = arith.minsi %arg0, %c8 : index
// CHECK-NEXT: %c1_1 = arith.constant 1 : index
// CHECK-NEXT: %c-4 = arith.constant -4 : index
// CHECK-NEXT: %2 = arith.addi %arg0, %c-4 : index
// CHECK-NEXT: %3 = arith.maxsi %c1_1, %2 : index
// CHECK-NEXT: %c12 = arith.constant 12 : index
// CHECK-NEXT: %c1_2 = arith.constant 1 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %4 = scf.parallel (%arg2, %arg3) = (%c0_0, %3) to (%1, %c12) step (%c1_2, %c2) init (%cst) -> f32 {
// CHECK-NEXT: %c0_3 = arith.constant 0 : index
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %5 = arith.muli %arg3, %c-1 overflow<nsw> : index
// CHECK-NEXT: %6 = arith.addi %arg2, %5 : index
// CHECK-NEXT: %7 = arith.cmpi sge, %6, %c0_3 : index
// CHECK-NEXT: scf.if %7 {
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce(%arg1 : f32) {
// CHECK-NEXT: ^bb0(%arg4: f32, %arg5: f32):
// CHECK-NEXT: %8 = arith.addf %arg4, %arg5 : f32
// CHECK-NEXT: scf.reduce.return %8 : f32
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %4 : f32, f32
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
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c8 = arith.constant 8 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: scf.for %arg4 = %c0 to %c8 step %c1 {
// CHECK-NEXT: %0 = arith.addi %arg4, %arg0 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %1 = arith.muli %arg4, %c2 overflow<nsw> : index
// CHECK-NEXT: %2 = memref.load %arg1[%0, %1] : memref<?x16xf32>
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %3 = arith.muli %arg4, %c-1 overflow<nsw> : index
// CHECK-NEXT: %c15 = arith.constant 15 : index
// CHECK-NEXT: %4 = arith.addi %3, %c15 : index
// CHECK-NEXT: memref.store %2, %arg2[%4] : memref<16xf32, 1>
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %5 = vector.load %arg1[%arg4, %c4] : memref<?x16xf32>, vector<4xf32>
// CHECK-NEXT: vector.store %5, %arg2[%arg4] : memref<16xf32, 1>, vector<4xf32>
// CHECK-NEXT: %c1_0 = arith.constant 1 : index
// CHECK-NEXT: %6 = arith.addi %arg4, %c1_0 : index
// CHECK-NEXT: %c0_1 = arith.constant 0 : index
// CHECK-NEXT: memref.prefetch %arg1[%6, %c0_1], write, locality<2>, data : memref<?x16xf32>
// CHECK-NEXT: %c0_2 = arith.constant 0 : index
// CHECK-NEXT: %c0_3 = arith.constant 0 : index
// CHECK-NEXT: %c0_4 = arith.constant 0 : index
// CHECK-NEXT: memref.dma_start %arg1[%arg4, %c0_2], %arg2[%c0_3], %arg0, %arg3[%c0_4] : memref<?x16xf32>, memref<16xf32, 1>, memref<1xi32>
// CHECK-NEXT: %c0_5 = arith.constant 0 : index
// CHECK-NEXT: %c0_6 = arith.constant 0 : index
// CHECK-NEXT: memref.dma_start %arg2[%arg4], %arg1[%c0_5, %arg4], %arg0, %arg3[%c0_6], %arg0, %arg0 : memref<16xf32, 1>, memref<?x16xf32>, memref<1xi32>
// CHECK-NEXT: %c0_7 = arith.constant 0 : index
// CHECK-NEXT: memref.dma_wait %arg3[%c0_7], %arg0 : memref<1xi32>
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
