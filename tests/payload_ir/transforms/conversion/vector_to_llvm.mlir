// RUN: transform-opt %s --convert-vector-to-llvm | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: transform-opt %s --convert-vector-to-llvm='reassociate-fp-reductions use-vector-alignment force-32bit-vector-indices=0 vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d' | FileCheck %s --check-prefixes=CHECK,TUNED

// CHECK-LABEL: @scale_and_sum
// PLAIN: llvm.load {{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<8xf32>
// TUNED: llvm.load {{.*}} {alignment = 32 : i64} : !llvm.ptr -> vector<8xf32>
// CHECK: llvm.insertelement %arg2
// CHECK: llvm.shufflevector {{.*}} [0, 0, 0, 0, 0, 0, 0, 0]
// CHECK: llvm.intr.fmuladd
// PLAIN: "llvm.intr.vector.reduce.fadd"(%arg2, {{.*}}fastmath<none>
// TUNED: "llvm.intr.vector.reduce.fadd"(%arg2, {{.*}}fastmath<reassoc>
func.func @scale_and_sum(%b: memref<?xf32>, %i: index, %x: f32) -> f32 {
  %v = vector.load %b[%i] : memref<?xf32>, vector<8xf32>
  %s = vector.broadcast %x : f32 to vector<8xf32>
  %p = vector.fma %v, %s, %v : vector<8xf32>
  %r = vector.reduction <add>, %p, %x : vector<8xf32> into f32
  return %r : f32
}

// CHECK-LABEL: @out_of_bounds
// PLAIN: arith.cmpi sgt, {{.*}} : vector<4xi32>
// TUNED: arith.cmpi sgt, {{.*}} : vector<4xi64>
// CHECK: llvm.intr.masked.load
func.func @out_of_bounds(%b: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %b[%i], %pad : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: @matvec
// PLAIN-COUNT-2: llvm.intr.vector.reduce.fadd
// TUNED: llvm.shufflevector {{.*}} [0, 3, 1, 4, 2, 5]
// TUNED-COUNT-3: llvm.intr.fmuladd
func.func @matvec(%a: vector<2x3xf32>, %x: vector<3xf32>, %y: vector<2xf32>) -> vector<2xf32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} %a, %x, %y : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @scalable
// CHECK: llvm.intr.vector.interleave2
// CHECK: llvm.intr.vector.deinterleave2
// CHECK: llvm.intr.vector.extract %{{.*}}[4] : vector<4xf32> from vector<[8]xf32>
// CHECK: llvm.intr.vector.insert %{{.*}}[0] : vector<4xf32> into vector<[4]xf32>
// CHECK: llvm.intr.vscale
// CHECK: llvm.intr.stepvector : vector<[4]xi64>
// CHECK: llvm.shufflevector {{.*}} : vector<[4]xi64>
func.func @scalable(%v: vector<[4]xf32>) -> (vector<[4]xf32>, vector<[4]xi1>) {
  %both = vector.interleave %v, %v : vector<[4]xf32> -> vector<[8]xf32>
  %even, %odd = vector.deinterleave %both : vector<[8]xf32> -> vector<[4]xf32>
  %part = vector.scalable.extract %both[4] : vector<4xf32> from vector<[8]xf32>
  %r = vector.scalable.insert %part, %odd[0] : vector<4xf32> into vector<[4]xf32>
  %n = vector.vscale
  %mask = vector.create_mask %n : vector<[4]xi1>
  return %r, %mask : vector<[4]xf32>, vector<[4]xi1>
}

// Rows of three lanes take the room of four, so the second cast would skip elements.
// CHECK-LABEL: @type_casts
// CHECK-NOT: vector.type_cast %arg0
// CHECK: vector.type_cast %arg1
func.func @type_casts(%a: memref<2x4xf32>, %b: memref<2x3xf32>) -> (memref<vector<2x4xf32>>, memref<vector<2x3xf32>>) {
  %whole = vector.type_cast %a : memref<2x4xf32> to memref<vector<2x4xf32>>
  %padded = vector.type_cast %b : memref<2x3xf32> to memref<vector<2x3xf32>>
  return %whole, %padded : memref<vector<2x4xf32>>, memref<vector<2x3xf32>>
}

// The intrinsics for scalable vectors read back.
// CHECK-LABEL: @intrinsics
// CHECK-NEXT: "llvm.intr.vector.interleave2"(%arg0, %arg0)
// CHECK-NEXT: "llvm.intr.vector.deinterleave2"(%0)
// CHECK-NEXT: llvm.intr.vector.extract %0[4] : vector<4xf32> from vector<[8]xf32>
// CHECK-NEXT: llvm.intr.vector.insert %2, %arg0[0] : vector<4xf32> into vector<[4]xf32>
!halves = !llvm.struct<(vector<[4]xf32>, vector<[4]xf32>)>
func.func @intrinsics(%v: vector<[4]xf32>) -> (!halves, vector<[4]xf32>) {
  %both = "llvm.intr.vector.interleave2"(%v, %v) : (vector<[4]xf32>, vector<[4]xf32>) -> vector<[8]xf32>
  %halves = "llvm.intr.vector.deinterleave2"(%both) : (vector<[8]xf32>) -> !halves
  %part = llvm.intr.vector.extract %both[4] : vector<4xf32> from vector<[8]xf32>
  %r = llvm.intr.vector.insert %part, %v[0] : vector<4xf32> into vector<[4]xf32>
  return %halves, %r : !halves, vector<[4]xf32>
}
