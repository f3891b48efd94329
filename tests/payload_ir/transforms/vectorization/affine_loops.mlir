// RUN: transform-opt %s --affine-super-vectorize='virtual-vector-size=4 vectorize-reductions' | FileCheck %s
// RUN: transform-opt %s --affine-super-vectorize='virtual-vector-size=2,4' | FileCheck %s --check-prefix=TWO
// RUN: transform-opt %s --affine-super-vectorize='virtual-vector-size=4 test-fastest-varying=1' | FileCheck %s --check-prefix=ROWS
// RUN: transform-opt %s --affine-super-vectorize=virtual-vector-size=4 --debug-patterns 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: not transform-opt %s --affine-super-vectorize=virtual-vector-size=0 2>&1 | FileCheck %s --check-prefix=ZERO

// ZERO: error: Vectorization factor must be greater than zero.

// The last vector ends with the buffer, so it needs no mask.
// CHECK-LABEL: func @scale
// CHECK: affine.for %[[I:.*]] = 0 to 6 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 10 step 4
// CHECK: vector.transfer_write %{{.*}}, %arg0[%[[I]], %[[J]]] : vector<4xf32>
// TWO-LABEL: func @scale
// TWO: 0 to 6 step 2
// TWO-NEXT: 0 to 10 step 4
// TWO: arith.mulf {{.*}} : vector<2x4xf32>
// ROWS-LABEL: func @scale
// ROWS: 0 to 6 step 4
// ROWS-NEXT: 0 to 10 {
func.func @scale(%m: memref<6x10xf32>, %x: f32) {
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 10 {
      %0 = affine.load %m[%i, %j] : memref<6x10xf32>
      %1 = arith.mulf %0, %x : f32
      affine.store %1, %m[%i, %j] : memref<6x10xf32>
    }
  }
  return
}

// CHECK-LABEL: func @part_of_a_buffer
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.transfer_write {{.*}}, %[[MASK]]
func.func @part_of_a_buffer(%m: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 6 {
    affine.store %x, %m[%i] : memref<16xf32>
  }
  return
}

// CHECK-LABEL: func @sum
// CHECK: %[[ZEROS:.*]] = arith.constant dense<0>
// CHECK: %[[TERM:.*]] = arith.select %{{.*}}, %{{.*}}, %[[ZEROS]]
// CHECK-NEXT: arith.addi %{{.*}}, %[[TERM]] : vector<4xi32>
// CHECK: %[[TOTAL:.*]] = vector.reduction <add>
// CHECK-NEXT: arith.addi %[[TOTAL]], %arg1 : i32
// WHY-DAG: 'vectorize-reductions' is off
func.func @sum(%m: memref<6xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 6 iter_args(%sum = %x) -> i32 {
    %0 = affine.load %m[%i] : memref<6xi32>
    %1 = arith.addi %sum, %0 overflow<nsw> : i32
    affine.yield %1 : i32
  }
  return %r : i32
}

// CHECK-LABEL: func @stay_scalar
// CHECK-NOT: vector
// WHY-DAG: may depend on each other through memory
// WHY-DAG: would not touch neighbouring elements
// WHY-DAG: its step is not 1
// WHY-DAG: 'arith.divsi' may trap
// WHY-DAG: error: NYI: non-trivial layout map
func.func @stay_scalar(%m: memref<16xi32>, %strided: memref<8xi32, strided<[2]>>, %x: i32) {
  %alias = memref.reinterpret_cast %m to offset: [0], sizes: [9], strides: [1] : memref<16xi32> to memref<9xi32>
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<16xi32>
    affine.store %0, %m[%i + 1] : memref<16xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<16xi32>
    affine.store %0, %alias[%i + 1] : memref<9xi32>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i * 2] : memref<16xi32>
  }
  affine.for %i = 0 to 16 step 2 {
    affine.store %x, %m[%i] : memref<16xi32>
  }
  affine.for %i = 0 to 6 {
    %0 = affine.load %m[%i] : memref<16xi32>
    %1 = arith.divsi %x, %0 : i32
    affine.store %1, %m[%i] : memref<16xi32>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %strided[%i] : memref<8xi32, strided<[2]>>
  }
  return
}
