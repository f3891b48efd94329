// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: #[[TWO:.*]] = affine_map<()[s0, s1] -> (s0, s1)>
// CHECK-LABEL: func @whole_tiles(
// CHECK: scf.for
// CHECK: %[[SIZE:.*]] = arith.constant 8 : index
// CHECK: %[[MOST:.*]] = affine.max #[[TWO]]
// CHECK: vector.print %[[SIZE]]
// CHECK: vector.print %[[MOST]]
!op = !transform.any_op
func.func @whole_tiles(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %end = affine.apply affine_map<()[n] -> ((n ceildiv 8) * 8)>()[%n]
  scf.for %i = %c0 to %end step %c8 {
    %size = affine.min affine_map<(i)[end] -> (end - i, 8)>(%i)[%end]
    %most = affine.max affine_map<()[i, m] -> (i, m, 0)>()[%i, %m]
    vector.print %size : index
    vector.print %most : index
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %extrema = transform.structured.match ops{["affine.min", "affine.max"]} in %root : (!op) -> !op
    transform.affine.simplify_min_max_affine_ops %extrema : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @undecided(%n: index) -> index {
  %size = affine.min affine_map<()[n] -> (n, 8)>()[%n]
  return %size : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %extrema = transform.structured.match ops{["affine.min"]} in %root : (!op) -> !op
    // expected-error @below {{failed to simplify any of the target operations}}
    transform.affine.simplify_min_max_affine_ops %extrema : !op
    transform.yield
  }
}
