// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --check --check-strict | FileCheck %s

!op = !transform.any_op
// CHECK-LABEL: @apart
//       CHECK:   vector.transfer_read
//       CHECK:   scf.for
//       CHECK:   }
//       CHECK:   vector.transfer_write
func.func @apart(%m: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0 : i32
  %sums = memref.subview %m[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>>
  %terms = memref.subview %m[2] [3] [2] : memref<8xi32> to memref<3xi32, strided<[2], offset: 2>>
  scf.for %i = %c0 to %c3 step %c1 {
    %old = vector.transfer_read %sums[%c0], %pad {in_bounds = [true]} : memref<2xi32, strided<[1]>>, vector<2xi32>
    %term = memref.load %terms[%i] : memref<3xi32, strided<[2], offset: 2>>
    %both = vector.broadcast %term : i32 to vector<2xi32>
    %new = arith.addi %old, %both : vector<2xi32>
    vector.transfer_write %new, %sums[%c0] {in_bounds = [true]} : vector<2xi32>, memref<2xi32, strided<[1]>>
  }
  return
}

// CHECK-LABEL: @overlapping
//       CHECK:   scf.for
//       CHECK:     vector.transfer_read
func.func @overlapping(%m: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0 : i32
  %sums = memref.subview %m[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>>
  %terms = memref.subview %m[1] [3] [2] : memref<8xi32> to memref<3xi32, strided<[2], offset: 1>>
  scf.for %i = %c0 to %c3 step %c1 {
    %old = vector.transfer_read %sums[%c0], %pad {in_bounds = [true]} : memref<2xi32, strided<[1]>>, vector<2xi32>
    %term = memref.load %terms[%i] : memref<3xi32, strided<[2], offset: 1>>
    %both = vector.broadcast %term : i32 to vector<2xi32>
    %new = arith.addi %old, %both : vector<2xi32>
    vector.transfer_write %new, %sums[%c0] {in_bounds = [true]} : vector<2xi32>, memref<2xi32, strided<[1]>>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %same = transform.structured.hoist_redundant_vector_transfers %functions : (!op) -> !op
    transform.yield
  }
}
