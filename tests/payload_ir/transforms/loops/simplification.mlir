// RUN: transform-opt %s --scf-for-loop-canonicalization --check --verify-diagnostics | FileCheck %s

// Steps of 4 always leave 4 of 12, but not of 10.
// CHECK: %[[FOUR:.*]] = arith.constant 4 : index
// CHECK: %[[LEFT:.*]] = affine.min
// CHECK-NEXT: vector.print %[[FOUR]]
// CHECK-NEXT: vector.print %[[LEFT]]
func.func @whole_and_partial_tiles() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %c10 step %c4 {
    %whole = affine.min affine_map<(i) -> (4, 12 - i)>(%i)
    %partial = affine.min affine_map<(i) -> (4, 10 - i)>(%i)
    vector.print %whole : index
    vector.print %partial : index
  }
  return
}
