// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --check --check-strict | FileCheck %s

!op = !transform.any_op
!t = tensor<8x8xi32>

// The pad leaves the loop of the reduction, and stays in the one over columns.
// CHECK-LABEL: @partial_tiles
//       CHECK:   scf.for
//       CHECK:     scf.for
//       CHECK:       %[[P:.*]] = tensor.pad
//       CHECK:       %[[R:.*]] = scf.for {{.*}} iter_args(%[[ACC:.*]] = %[[P]]) -> (tensor<3x5xi32>)
//       CHECK:         %[[NEW:.*]] = linalg.matmul {{.*}} outs(%[[ACC]] :
//  CHECK-NEXT:         scf.yield %[[NEW]]
//       CHECK:       tensor.extract_slice %[[R]][0, 0]
//       CHECK:       tensor.insert_slice
func.func @partial_tiles(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %m : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [3, 5, 2] : (!op) -> (!op, !op, !op, !op)
    %padded, %pads, %copy = transform.structured.pad %tiled {padding_dimensions = [0, 1, 2]} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded[2] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 2 loops : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<?x?xi32>

// CHECK-LABEL: @dynamic_sizes
//       CHECK:   scf.for {{.*}} -> (tensor<3x5xi32>)
func.func @dynamic_sizes(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %m : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [3, 5, 2] : (!op) -> (!op, !op, !op, !op)
    %padded, %pads, %copy = transform.structured.pad %tiled {padding_dimensions = [0, 1, 2]} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded[2] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 2 loops : (!op) -> !op
    transform.yield
  }
}
