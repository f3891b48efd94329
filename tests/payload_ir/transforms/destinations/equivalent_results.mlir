// RUN: transform-opt %s --drop-equivalent-buffer-results | FileCheck %s

// CHECK-LABEL: func private @through_a_cast({{.*}}) -> i1 {
func.func private @through_a_cast(%c: i1, %m: memref<4xf32>) -> (memref<?xf32>, i1) {
  %vague = memref.cast %m : memref<4xf32> to memref<?xf32>
  %true = arith.constant true
  return %vague, %true : memref<?xf32>, i1
}

// CHECK-LABEL: func private @either({{.*}}) -> memref<4xf32> {
func.func private @either(%c: i1, %a: memref<4xf32>, %b: memref<4xf32>) -> memref<4xf32> {
  cf.cond_br %c, ^left, ^right
^left:
  return %a : memref<4xf32>
^right:
  return %b : memref<4xf32>
}

// CHECK-LABEL: func private @passed_around({{.*}}) -> memref<4xf32> {
func.func private @passed_around(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}

// CHECK-LABEL: func @caller(
//       CHECK:   %[[VAGUE:.*]] = memref.cast %arg1
//  CHECK-NEXT:   %[[FLAG:.*]] = call @through_a_cast(%arg0, %arg1)
//  CHECK-NEXT:   return %[[VAGUE]], %[[FLAG]]
func.func @caller(%c: i1, %m: memref<4xf32>) -> (memref<?xf32>, i1) {
  %f = constant @passed_around : (memref<4xf32>) -> memref<4xf32>
  %r:2 = call @through_a_cast(%c, %m) : (i1, memref<4xf32>) -> (memref<?xf32>, i1)
  return %r#0, %r#1 : memref<?xf32>, i1
}
