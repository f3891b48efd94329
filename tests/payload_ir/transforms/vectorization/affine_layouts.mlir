// RUN: transform-opt %s --affine-super-vectorize=virtual-vector-size=4 --verify-diagnostics | FileCheck %s

// Each parallel loop reports the layout once. The one that runs once is parallel, and the one that sums is not.
// CHECK-NOT: vector
func.func @row_sums(%rows: memref<8x8xf32, strided<[16, 1]>>, %sums: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %once = 0 to 1 {
      affine.for %j = 0 to 8 {
        // expected-error @+2 {{NYI: non-trivial layout map}}
        // expected-error @+1 {{NYI: non-trivial layout map}}
        %term = affine.load %rows[%i, %j] : memref<8x8xf32, strided<[16, 1]>>
        %old = affine.load %sums[%i] : memref<8xf32>
        %new = arith.addf %old, %term : f32
        affine.store %new, %sums[%i] : memref<8xf32>
      }
    }
  }
  return
}
