// RUN: transform-opt %s --transform-interpreter --split-input-file --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @repeats
// CHECK: ins(%arg0 : tensor<4x4xi32>) outs(%arg1
func.func @repeats(%a: tensor<4x4xi32>, %c: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a, %a, %c : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>) outs(%c : tensor<4x4xi32>) {
  ^bb0(%x: i32, %y: i32, %first: i32, %old: i32):
    %square = arith.muli %x, %y : i32
    %term = arith.addi %square, %first : i32
    %new = arith.addi %term, %old : i32
    linalg.yield %new : i32
  } -> tensor<4x4xi32>
  return %0 : tensor<4x4xi32>
}

// From its second iteration on, a reduction finds in its init what it wrote there.
// CHECK-LABEL: @reduction
// CHECK: ins(%arg0, %arg1 : tensor<4x4xi32>, tensor<4xi32>) outs(%arg1
func.func @reduction(%a: tensor<4x4xi32>, %c: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a, %a, %c : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4xi32>) outs(%c : tensor<4xi32>) {
  ^bb0(%x: i32, %y: i32, %first: i32, %old: i32):
    %square = arith.muli %x, %y : i32
    %term = arith.addi %square, %first : i32
    %new = arith.addi %term, %old : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %0 { transform.apply_patterns.linalg.erase_unnecessary_inputs } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @from_zeros
// CHECK-NEXT: linalg.matmul {{.*}} outs(%arg1
// CHECK-NEXT: return
func.func @from_zeros(%a: tensor<4x4xi32>, %bias: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %start = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<4x4xi32>
  %init = linalg.fill ins(%start : i32) outs(%empty : tensor<4x4xi32>) -> tensor<4x4xi32>
  %0 = linalg.matmul ins(%a, %a : tensor<4x4xi32>, tensor<4x4xi32>) outs(%init : tensor<4x4xi32>) -> tensor<4x4xi32>
  %1 = linalg.add ins(%0, %bias : tensor<4x4xi32>, tensor<4x4xi32>) outs(%empty : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %1 : tensor<4x4xi32>
}

// CHECK-LABEL: @from_ones
// CHECK: linalg.add
func.func @from_ones(%a: tensor<4x4xi32>, %bias: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %start = arith.constant 1 : i32
  %empty = tensor.empty() : tensor<4x4xi32>
  %init = linalg.fill ins(%start : i32) outs(%empty : tensor<4x4xi32>) -> tensor<4x4xi32>
  %0 = linalg.matmul ins(%a, %a : tensor<4x4xi32>, tensor<4x4xi32>) outs(%init : tensor<4x4xi32>) -> tensor<4x4xi32>
  %1 = linalg.add ins(%0, %bias : tensor<4x4xi32>, tensor<4x4xi32>) outs(%empty : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %1 : tensor<4x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %0 { transform.apply_patterns.linalg.fold_add_into_dest } : !transform.any_op
    transform.yield
  }
}
