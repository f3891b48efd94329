// RUN: transform-opt %s --transform-interpreter --check-strict 2>/dev/null | FileCheck %s

// A mask holds one op, so the copy of the producer goes before it.
// CHECK: scf.for
// CHECK: %[[FILLED:.*]] = linalg.fill
// CHECK-NEXT: vector.mask %{{.*}} { vector.transfer_read %[[FILLED]]
func.func @f(%empty: tensor<4xi32>, %x: i32, %start: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %filled = linalg.fill ins(%x : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %start) -> vector<4xi32> {
    %mask = vector.create_mask %i : vector<4xi1>
    %row = vector.mask %mask { vector.transfer_read %filled[%c0], %x : tensor<4xi32>, vector<4xi32> }
        : vector<4xi1> -> vector<4xi32>
    %new = arith.addi %sum, %row : vector<4xi32>
    scf.yield %new : vector<4xi32>
  }
  return %total : vector<4xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %fused, %same = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
