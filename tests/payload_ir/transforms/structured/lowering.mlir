// RUN: transform-opt %s --linalg-generalize-named-ops | FileCheck %s --check-prefix=GENERIC
// RUN: transform-opt %s --convert-linalg-to-loops | FileCheck %s --check-prefix=LOOPS

// GENERIC: #[[WINDOW:.*]] = affine_map<(d0, d1) -> (d0 + d1)>
// GENERIC: linalg.generic {indexing_maps = [#[[WINDOW]], #{{.*}}], iterator_types = ["parallel", "reduction"]}
// GENERIC: arith.extsi
// LOOPS-LABEL: @window
// LOOPS: %[[N:.*]] = memref.dim %arg2
// LOOPS: scf.for %[[W:.*]] = %c0 to %[[N]] step %c1
// LOOPS-NEXT: scf.for %[[K:.*]] = %c0 to %c3 step %c1
// LOOPS-NEXT: %[[AT:.*]] = affine.apply #{{.*}}%[[W]], %[[K]]
// LOOPS-NEXT: memref.load %arg0[%[[AT]]]
// LOOPS: %[[SUM:.*]] = arith.addi
// LOOPS-NEXT: memref.store %[[SUM]], %arg2[%[[W]]]
func.func @window(%image: memref<?xi8>, %taps: memref<3xi8>, %out: memref<?xi32>) {
  linalg.conv_1d ins(%image, %taps : memref<?xi8>, memref<3xi8>) outs(%out : memref<?xi32>)
  return
}

// GENERIC-LABEL: @no_loops
// GENERIC-COUNT-2: iterator_types = []
// LOOPS-LABEL: @no_loops
// LOOPS-NEXT: memref.store %arg0, %arg1[]
// LOOPS-NEXT: linalg.fill
func.func @no_loops(%x: f32, %cell: memref<f32>, %t: tensor<f32>) -> tensor<f32> {
  linalg.fill ins(%x : f32) outs(%cell : memref<f32>)
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
