// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics | FileCheck %s
// RUN: transform-opt %s --transform-interpreter --canonicalize --one-shot-bufferize --run main | FileCheck %s --check-prefix=RUNS

// CHECK-LABEL: @turned
// CHECK: vector.transfer_read %arg0[{{.*}}], %arg3, %arg1
// CHECK: vector.mask %arg1, %arg2 { vector.transfer_read
func.func @turned(%from: tensor<2x3xi32>, %on: vector<2x3xi1>, %rest: vector<3x2xi32>, %padding: i32) -> (vector<3x2xi32>, vector<3x2xi32>) {
  %c0 = arith.constant 0 : index
  %padded = vector.mask %on {
    vector.transfer_read %from[%c0, %c0], %padding {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<2x3xi32>, vector<3x2xi32>
  } : vector<2x3xi1> -> vector<3x2xi32>
  %passed_through = vector.mask %on, %rest {
    vector.transfer_read %from[%c0, %c0], %padding {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<2x3xi32>, vector<3x2xi32>
  } : vector<2x3xi1> -> vector<3x2xi32>
  return %padded, %passed_through : vector<3x2xi32>, vector<3x2xi32>
}

// RUNS: ( ( 1, 0 ), ( 2, 0 ), ( 0, 0 ) )
// RUNS-NEXT: ( ( 1, -2 ), ( 2, -4 ), ( -5, -6 ) )
func.func @main() {
  %from = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %on = vector.constant_mask [1, 2] : vector<2x3xi1>
  %rest = arith.constant dense<[[-1, -2], [-3, -4], [-5, -6]]> : vector<3x2xi32>
  %zero = arith.constant 0 : i32
  %padded, %passed_through = call @turned(%from, %on, %rest, %zero) : (tensor<2x3xi32>, vector<2x3xi1>, vector<3x2xi32>, i32) -> (vector<3x2xi32>, vector<3x2xi32>)
  vector.print %padded : vector<3x2xi32>
  vector.print %passed_through : vector<3x2xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_masked_transfers
    } : !transform.any_op
    transform.yield
  }
}
