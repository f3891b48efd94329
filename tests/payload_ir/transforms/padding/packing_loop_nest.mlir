// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics | FileCheck %s

!op = !transform.any_op

// The new loop makes all three tiles. The old one stays as it was.
// CHECK-LABEL: @tiles
// CHECK: scf.for {{.*}} -> (tensor<{{.*}}x4xi32>)
// CHECK:   %[[TILE:.*]] = tensor.pad
// CHECK:   tensor.insert_slice %[[TILE]]
// CHECK: } {packing}
// CHECK: scf.for {{.*}} -> (tensor<4xi32>)
// CHECK:   tensor.pad
func.func @tiles(%t: tensor<9xi32>, %init: tensor<4xi32>) -> tensor<4xi32> {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %i = %c0 to %c9 step %c3 iter_args(%sum = %init) -> tensor<4xi32> {
    %slice = tensor.extract_slice %t[%i] [3] [1] : tensor<9xi32> to tensor<3xi32>
    %tile = tensor.pad %slice low[0] high[1] {
    ^bb0(%at: index):
      tensor.yield %zero : i32
    } : tensor<3xi32> to tensor<4xi32>
    %next = linalg.add ins(%tile, %sum : tensor<4xi32>, tensor<4xi32>) outs(%sum : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %packing = transform.structured.hoist_pad.build_packing_loop_nest %pad above %loop : (!op, !op) -> !op
    transform.annotate %packing "packing" : !op
    transform.yield
  }
}
