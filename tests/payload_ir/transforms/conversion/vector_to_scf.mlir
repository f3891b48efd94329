// RUN: transform-opt %s --lower-vector-mask --convert-vector-to-scf="lower-tensors lower-scalable" --check --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @masked_tensor
// CHECK-NOT: vector.mask
// CHECK: vector.type_cast %{{.*}} : memref<vector<2x3xi1>> to memref<2xvector<3xi1>>
// CHECK: scf.for {{.*}} iter_args(%[[T:.*]] = %arg0)
// CHECK: scf.if
// CHECK: vector.transfer_write %{{.*}}, %[[T]][{{.*}}], %{{.*}} : vector<3xf32>, tensor<?x?xf32>
func.func @masked_tensor(%t: tensor<?x?xf32>, %v: vector<2x3xf32>, %mask: vector<2x3xi1>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %r = vector.mask %mask { vector.transfer_write %v, %t[%c1, %c1] : vector<2x3xf32>, tensor<?x?xf32> }
    : vector<2x3xi1> -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @strided
// CHECK: scf.for %[[LANE:.*]] = %c0 to %c4
// CHECK: %[[X:.*]] = memref.load
// CHECK: vector.insert %[[X]], %{{.*}} [%[[LANE]]]
func.func @strided(%m: memref<4xf32, strided<[2]>>, %pad: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0], %pad : memref<4xf32, strided<[2]>>, vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: @narrow_integers
// CHECK: arith.extui %arg0 : vector<2x3xi1> to vector<2x3xi8>
// CHECK: vector.print %{{.*}} : i8 punctuation <no_punctuation>
// CHECK: arith.extsi %arg1 : vector<2xi12> to vector<2xi16>
func.func @narrow_integers(%bits: vector<2x3xi1>, %odd: vector<2xi12>) {
  vector.print %bits : vector<2x3xi1>
  vector.print %odd : vector<2xi12>
  return
}

// The size of the mask may exceed the number of columns.
// CHECK-LABEL: @scalable_columns
// CHECK: %[[COUNT:.*]] = arith.minsi %arg2, %c4_vscale
// CHECK: scf.for %{{.*}} = %c0 to %[[COUNT]]
// CHECK: vector.from_elements
func.func @scalable_columns(%v: vector<2x[4]xf32>, %m: memref<64x2xf32>, %height: index, %width: index) {
  %c0 = arith.constant 0 : index
  %t = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %mask = vector.create_mask %height, %width : vector<[4]x2xi1>
  vector.transfer_write %t, %m[%c0, %c0], %mask {in_bounds = [true, true]} : vector<[4]x2xf32>, memref<64x2xf32>
  return
}
