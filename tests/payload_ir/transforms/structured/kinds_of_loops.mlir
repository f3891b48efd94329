// RUN: transform-opt %s --convert-linalg-to-parallel-loops --check --verify-diagnostics | FileCheck %s --check-prefix=PARALLEL
// RUN: transform-opt %s --convert-linalg-to-affine-loops --check --verify-diagnostics | FileCheck %s --check-prefix=AFFINE

// PARALLEL-LABEL: @matmul
// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) = (%c0, %c0) to (%dim, %c4)
// PARALLEL-NEXT: scf.for
// AFFINE-LABEL: @matmul
// AFFINE: affine.for %[[I:.*]] = 0 to %dim
// AFFINE-NEXT: affine.for %[[J:.*]] = 0 to 4
// AFFINE-NEXT: affine.for %[[K:.*]] = 0 to 3
// AFFINE-NEXT: affine.load %arg0[%[[I]], %[[K]]]
// AFFINE: affine.store %{{.*}}, %arg2[%[[I]], %[[J]]]
func.func @matmul(%a: memref<?x3xi32>, %b: memref<3x4xi32>, %c: memref<?x4xi32>) {
  linalg.matmul ins(%a, %b : memref<?x3xi32>, memref<3x4xi32>) outs(%c : memref<?x4xi32>)
  return
}

// PARALLEL-LABEL: @overlapping
// PARALLEL-NOT: scf.parallel
// PARALLEL: scf.for
func.func @overlapping(%x: memref<8xi32>) {
  %head = memref.subview %x[0] [7] [1] : memref<8xi32> to memref<7xi32, strided<[1]>>
  %tail = memref.subview %x[1] [7] [1] : memref<8xi32> to memref<7xi32, strided<[1], offset: 1>>
  linalg.copy ins(%head : memref<7xi32, strided<[1]>>) outs(%tail : memref<7xi32, strided<[1], offset: 1>>)
  return
}

// PARALLEL-LABEL: @only_called_parallel
// PARALLEL: scf.parallel (%{{[a-z0-9]*}}) =
// PARALLEL-NEXT: scf.for
func.func @only_called_parallel(%x: memref<2x3xi32>, %last: memref<2xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<2x3xi32>) outs(%last : memref<2xi32>) {
  ^bb0(%in: i32, %old: i32):
    linalg.yield %in : i32
  }
  return
}

// AFFINE-LABEL: @size_is_no_symbol
// AFFINE-NOT: affine.for
// AFFINE: memref.store
func.func @size_is_no_symbol(%x: memref<8xi32>, %value: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %n = %c1 to %c4 step %c1 {
    %part = memref.subview %x[0] [%n] [1] : memref<8xi32> to memref<?xi32, strided<[1]>>
    linalg.fill ins(%value : i32) outs(%part : memref<?xi32, strided<[1]>>)
  }
  return
}
