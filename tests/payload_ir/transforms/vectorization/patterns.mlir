// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --split-input-file --mlir-print-local-scope | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @sum_of_products
// CHECK-NEXT: %[[SUM:.*]] = vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
// CHECK-NEXT: return %[[SUM]]
func.func @sum_of_products(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %rows = vector.broadcast %b : vector<3xi32> to vector<2x3xi32>
  %products = arith.muli %a, %rows : vector<2x3xi32>
  %r = vector.multi_reduction <add>, %products, %c [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.reduction_to_contract } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

#each = affine_map<(i) -> (i)>

// CHECK-LABEL: @widened_factors
// CHECK-NEXT: vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<4xi8>, vector<4xi8> into i32
func.func @widened_factors(%a: vector<4xi8>, %b: vector<4xi8>, %c: i32) -> i32 {
  %x = arith.extsi %a : vector<4xi8> to vector<4xi32>
  %y = arith.extsi %b : vector<4xi8> to vector<4xi32>
  %r = vector.contract {indexing_maps = [#each, #each, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
    %x, %y, %c : vector<4xi32>, vector<4xi32> into i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.fold_arith_extension } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @broadcast_last
// CHECK-NEXT: %[[DIFFERENCE:.*]] = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: vector.broadcast %[[DIFFERENCE]] : i32 to vector<4xi32>
func.func @broadcast_last(%a: i32, %b: i32) -> vector<4xi32> {
  %x = vector.broadcast %a : i32 to vector<4xi32>
  %y = vector.broadcast %b : i32 to vector<4xi32>
  %r = arith.subi %x, %y : vector<4xi32>
  return %r : vector<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.sink_ops } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @read_of_a_slice
// CHECK: %[[THREE:.*]] = arith.constant 3 : index
// CHECK: vector.transfer_read %arg0[%[[THREE]]], %arg1 {in_bounds = [true]} : tensor<8xi32>, vector<2xi32>
func.func @read_of_a_slice(%t: tensor<8xi32>, %pad: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %slice = tensor.extract_slice %t[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %r = vector.transfer_read %slice[%c1], %pad {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers } : !op
    transform.yield
  }
}
