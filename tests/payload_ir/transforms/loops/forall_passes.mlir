// RUN: transform-opt %s --scf-forall-to-for --check --verify-diagnostics | FileCheck %s --check-prefix=FOR
// RUN: transform-opt %s --scf-forall-to-parallel --check --verify-diagnostics | FileCheck %s --check-prefix=PARALLEL

// FOR: scf.for %[[I:.*]] = %c0 to %c4 step %c1 {
// FOR: scf.for %[[J:.*]] = %c1{{.*}} to %c4{{.*}} step %c2 {
// FOR: memref.store %arg1, %arg0[%[[I]], %[[J]]]
// PARALLEL: scf.parallel (%[[I:.*]]) = (%c0) to (%c4) step (%c1)
// PARALLEL: scf.parallel (%[[J:.*]]) =
// PARALLEL: memref.store %arg1, %arg0[%[[I]], %[[J]]]
func.func @odd_columns(%m: memref<4x4xf32>, %x: f32) {
  scf.forall (%i) in (4) {
    scf.forall (%j) = (1) to (4) step (2) {
      memref.store %x, %m[%i, %j] : memref<4x4xf32>
    }
  }
  return
}
