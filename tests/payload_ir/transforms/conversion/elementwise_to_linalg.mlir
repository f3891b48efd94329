// RUN: transform-opt %s --convert-elementwise-to-linalg --check --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @into_an_operand
// CHECK: ins(%arg0, %arg1 : tensor<?x4xf32>, tensor<?x4xf32>) outs(%arg0 : tensor<?x4xf32>)
// CHECK: arith.addf %in, %in_0 fastmath<nnan> : f32
func.func @into_an_operand(%a: tensor<?x4xf32>, %b: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = arith.addf %a, %b fastmath<nnan> : tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @another_element_type
// CHECK: %[[EMPTY:.*]] = tensor.empty(%dim) : tensor<?xi1>
// CHECK: outs(%[[EMPTY]] : tensor<?xi1>)
// CHECK: arith.cmpi ult
func.func @another_element_type(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi1> {
  %0 = arith.cmpi ult, %a, %b : tensor<?xi8>
  return %0 : tensor<?xi1>
}

// CHECK-LABEL: @scalar_operand_and_two_results
// CHECK: ins(%arg0, %arg1, %arg2 : i1, tensor<3xi8>, tensor<3xi8>)
// CHECK: arith.addui_extended {{.*}} : i8, i1
func.func @scalar_operand_and_two_results(%first: i1, %a: tensor<3xi8>, %b: tensor<3xi8>) -> (tensor<3xi8>, tensor<3xi1>) {
  %0 = arith.select %first, %a, %b : tensor<3xi8>
  %sum, %carry = arith.addui_extended %0, %b : tensor<3xi8>, tensor<3xi1>
  return %sum, %carry : tensor<3xi8>, tensor<3xi1>
}

// CHECK-LABEL: @vectors_stay
// CHECK-NEXT: math.absf %arg0 : vector<4xf32>
func.func @vectors_stay(%a: vector<4xf32>) -> vector<4xf32> {
  %0 = math.absf %a : vector<4xf32>
  return %0 : vector<4xf32>
}
