// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: #[[LHS:.*]] = affine_map<(d0, d1, d2) -> (d1, d0)>
// CHECK: linalg.generic {indexing_maps = [#[[LHS]], {{.*}}], iterator_types = ["reduction", "parallel", "parallel"]}
func.func @reduction_first(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>, %c: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%c : tensor<2x5xf32>) -> tensor<2x5xf32>
  return %0 : tensor<2x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %named = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %generic = transform.structured.generalize %named : (!transform.any_op) -> !transform.any_op
    transform.structured.interchange %generic iterator_interchange = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @counters_follow_their_loops
// CHECK: scf.for %[[K:.*]] = %{{.*}} to %c5
// CHECK-NEXT: scf.for %[[I:.*]] = %{{.*}} to %c2
// CHECK-NEXT: scf.for %[[J:.*]] = %{{.*}} to %c3
// CHECK-NEXT: memref.store %[[I]], %arg0[%[[I]], %[[J]], %[[K]]]
func.func @counters_follow_their_loops(%out: memref<2x3x5xindex>) {
  // expected-remark @below {{a loop}}
  linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%out : memref<2x3x5xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %moved = transform.structured.interchange %op iterator_interchange = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    %loops = transform.structured.convert_to_loops %moved : (!transform.any_op) -> !transform.any_op
    %k, %i, %j = transform.split_handle %loops : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.debug.emit_remark_at %k, "a loop" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @digits_in_order(%digits: tensor<2x3xi32>, %number: tensor<i32>, %base: i32) -> tensor<i32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%digits : tensor<2x3xi32>) outs(%number : tensor<i32>) {
  ^bb0(%digit: i32, %so_far: i32):
    %shifted = arith.muli %so_far, %base : i32
    %next = arith.addi %shifted, %digit : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the result depends on the order of the loops}}
    transform.structured.interchange %op iterator_interchange = [1, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @tensors_have_no_stores(%x: f32, %t: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{target payload op}}
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{unable to lower to loops operations with return values}}
    transform.structured.convert_to_loops %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
