// RUN: transform-opt %s --split-input-file --transform-interpreter --symbol-privatize="exclude={f},{g} exclude=h" | FileCheck %s

// An action goes on after a failure, and no later matcher sees its op.
//      CHECK: func.func @f() attributes {first}
// CHECK-NEXT: return
//      CHECK: func.func @g
//      CHECK: func.func @h
//      CHECK: func.func private @other
module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  func.func @g() { return }
  func.func @h() { return }
  func.func @other() { return }
  transform.named_sequence @function(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["func.func"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @first(%op: !transform.any_op {transform.readonly}) {
    transform.match.operation_empty %op : !transform.any_op
    transform.annotate %op "first" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @second(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "second" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%all: !transform.any_op):
      transform.foreach_match in %all @function -> @first, @function -> @second : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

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
