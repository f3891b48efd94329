// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --check --check-strict | FileCheck %s

!op = !transform.any_op
!t = tensor<8x8xi32>

// The bias updates its tile in place, so only the activation adds a result.
// CHECK-LABEL: @chain_in_forall
//       CHECK:   %[[R:.*]]:2 = scf.forall
//       CHECK:     %[[M:.*]] = linalg.matmul
//       CHECK:     %[[B:.*]] = linalg.add ins(%[[M]], {{.*}} outs(%[[M]] :
//       CHECK:     linalg.max ins(%[[B]],
//       CHECK:     scf.forall.in_parallel
//       CHECK:   return %[[R]]#1
func.func @chain_in_forall(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %biased = linalg.add ins(%m, %bias : !t, !t) outs(%m : !t) -> !t
  %r = linalg.max ins(%biased, %bias : !t, !t) outs(%bias : !t) -> !t
  return %r : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %consumers = transform.structured.match ops{["linalg.add", "linalg.max"]} in %root : (!op) -> !op
    %tiled, %loops:1 = transform.structured.tile_using_forall %matmul tile_sizes [3, 4] : (!op) -> (!op, !op)
    %fused, %new = transform.structured.fuse_consumer %consumers into %loops#0 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<?x?xi32>

// CHECK-LABEL: @after_the_reduction_with_dynamic_sizes
//       CHECK:   scf.for
//       CHECK:     scf.for
//       CHECK:       %[[K:.*]] = scf.for
//       CHECK:         linalg.matmul
//       CHECK:         scf.yield
//       CHECK:       tensor.extract_slice %[[K]]
//   CHECK-NOT:       scf.yield
//       CHECK:       linalg.add
//   CHECK-NOT:       scf.yield
//       CHECK:       linalg.max
//       CHECK:       scf.yield
func.func @after_the_reduction_with_dynamic_sizes(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %biased = linalg.add ins(%m, %bias : !t, !t) outs(%m : !t) -> !t
  %r = linalg.max ins(%biased, %bias : !t, !t) outs(%bias : !t) -> !t
  return %r : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %consumers = transform.structured.match ops{["linalg.add", "linalg.max"]} in %root : (!op) -> !op
    %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [3, 4, 2] : (!op) -> (!op, !op, !op, !op)
    %fused, %new = transform.structured.fuse_consumer %consumers into %loops#1 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<8x8xi32>

// CHECK-LABEL: @sums_from_tile_to_tile
//       CHECK:   linalg.matmul
//   CHECK-NOT:   scf.yield
//       CHECK:   linalg.reduce {{.*}} tensor<2x4xi32>
func.func @sums_from_tile_to_tile(%a: !t, %b: !t, %c: !t, %bias: !t) -> tensor<8xi32> {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %row = tensor.extract_slice %bias[0, 0] [1, 8] [1, 1] : !t to tensor<8xi32>
  %r = linalg.reduce {arith.addi} ins(%m : !t) outs(%row : tensor<8xi32>) dimensions = [1]
  return %r : tensor<8xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %consumers = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [2, 4, 0] : (!op) -> (!op, !op, !op)
    %fused, %new = transform.structured.fuse_consumer %consumers into %loops#0 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<8x8xi32>

// CHECK-LABEL: @packs_each_tile
//       CHECK:   linalg.pack {{.*}} -> tensor<1x2x2x2xi32>
//       CHECK:   scf.forall.in_parallel
func.func @packs_each_tile(%a: !t, %b: !t, %c: !t, %bias: !t) -> tensor<4x4x2x2xi32> {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %empty = tensor.empty() : tensor<4x4x2x2xi32>
  %r = linalg.pack %m outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %empty : !t -> tensor<4x4x2x2xi32>
  return %r : tensor<4x4x2x2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %consumers = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    %tiled, %loops:1 = transform.structured.tile_using_forall %matmul tile_sizes [4, 2] : (!op) -> (!op, !op)
    %fused, %new = transform.structured.fuse_consumer %consumers into %loops#0 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
!t = tensor<8x8xi32>

// The second operand comes from a call, which stays where it is, so the loop moves down.
// CHECK-LABEL: @late_operand
//       CHECK:   call @same
//       CHECK:   scf.for
//       CHECK:     linalg.add
//       CHECK:     scf.yield
func.func @late_operand(%a: !t, %b: !t, %c: !t, %bias: !t) -> !t {
  %m = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %late = call @same(%bias) : (!t) -> !t
  %r = linalg.add ins(%m, %late : !t, !t) outs(%late : !t) -> !t
  return %r : !t
}
func.func private @same(%x: !t) -> !t {
  return %x : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %consumers = transform.structured.match ops{["linalg.add", "linalg.max"]} in %root : (!op) -> !op
    %tiled, %loops:1 = transform.structured.tile_using_for %matmul tile_sizes [4, 0, 0] : (!op) -> (!op, !op)
    %fused, %new = transform.structured.fuse_consumer %consumers into %loops#0 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
