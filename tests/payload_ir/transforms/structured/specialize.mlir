// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @swapped
// CHECK: linalg.sub ins(%arg1, %arg0
func.func @swapped(%t0: tensor<4xf32>, %t1: tensor<4xf32>, %t2: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%t0, %t1 : tensor<4xf32>, tensor<4xf32>) outs(%t2 : tensor<4xf32>) {
  ^bb0(%e0: f32, %e1: f32, %e2: f32):
    %d = arith.subf %e1, %e0 : f32
    linalg.yield %d : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @rotated
// CHECK: linalg.transpose {{.*}} permutation = [2, 0, 1]
func.func @rotated(%t0: tensor<3x4x2xf32>, %t1: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, k, i)>, affine_map<(i, j, k) -> (i, j, k)>],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%t0 : tensor<3x4x2xf32>) outs(%t1 : tensor<2x3x4xf32>) {
  ^bb0(%e0: f32, %e1: f32):
    linalg.yield %e0 : f32
  } -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: @repeated
// CHECK: linalg.broadcast {{.*}} dimensions = [0]
func.func @repeated(%t0: tensor<3xf32>, %t1: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%t0 : tensor<3xf32>) outs(%t1 : tensor<2x3xf32>) {
  ^bb0(%e0: f32, %e1: f32):
    linalg.yield %e0 : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @unsigned
// CHECK: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
func.func @unsigned(%t0: tensor<2x3xi8>, %t1: tensor<3x4xi8>, %t2: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, i)>, affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>],
                       iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%t0, %t1 : tensor<2x3xi8>, tensor<3x4xi8>) outs(%t2 : tensor<2x4xi32>) {
  ^bb0(%e0: i8, %e1: i8, %e2: i32):
    %a = arith.extui %e0 : i8 to i32
    %b = arith.extui %e1 : i8 to i32
    %p = arith.muli %a, %b : i32
    %s = arith.addi %e2, %p : i32
    linalg.yield %s : i32
  } -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}

// CHECK-LABEL: @sliding
// CHECK: linalg.conv_1d
func.func @sliding(%t0: tensor<6xf32>, %t1: tensor<3xf32>, %t2: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%t0, %t1 : tensor<6xf32>, tensor<3xf32>) outs(%t2 : tensor<4xf32>) {
  ^bb0(%e0: f32, %e1: f32, %e2: f32):
    %p = arith.mulf %e1, %e0 : f32
    %s = arith.addf %p, %e2 : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.specialize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
