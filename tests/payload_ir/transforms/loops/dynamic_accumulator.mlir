// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics | FileCheck %s

// The accumulator of a reduction of dynamic size leaves its loop, under one guard around the whole nest.
//      CHECK: scf.if
// CHECK-NEXT:   scf.for
//      CHECK:     scf.for
//      CHECK:       vector.transfer_read
// CHECK-NEXT:       scf.for {{.*}} vector<4x4xf32>)
//  CHECK-NOT:         vector.transfer_write
//      CHECK:         scf.yield
//      CHECK:       vector.transfer_write
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %m tile_sizes [4, 4, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %t vector_sizes [4, 4, 4] : !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.canonicalization } : !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    transform.apply_licm to %l#2 : !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %l#2 : !transform.any_op
    transform.yield
  }
}
