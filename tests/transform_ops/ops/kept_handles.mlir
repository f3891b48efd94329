// RUN: transform-opt %s --transform-interpreter | FileCheck %s

// One result is the outermost loop, and an op whose destination alone is allocated keeps its handle.
// CHECK-LABEL: func.func @nest
//       CHECK:   scf.for
//  CHECK-NEXT:     scf.for
//  CHECK-NEXT:     }{{$}}
//  CHECK-NEXT:   } {outer}
//       CHECK:   linalg.fill {kept}
module attributes {transform.with_named_sequence} {
  func.func @nest(%n: index, %x: f32, %t: tensor<4xf32>) -> tensor<4xf32> {
    scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {}
    %r = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
    return %r : tensor<4xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %parallel = transform.structured.match ops{["scf.parallel"]} in %root : (!transform.any_op) -> !transform.any_op
    %outer = transform.loop.parallel_for_to_nested_fors %parallel : (!transform.any_op) -> !transform.any_op
    transform.annotate %outer "outer" : !transform.any_op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %fill {bufferize_destination_only} : !transform.any_op
    transform.annotate %fill "kept" : !transform.any_op
    transform.yield
  }
}
