// RUN: transform-opt %s --one-shot-bufferize | FileCheck %s

// CHECK-LABEL: func.func @f
// CHECK: memref.get_global @__constant_2xi8 :
// CHECK: memref.get_global @__constant_2xi8_0 :
// CHECK: memref.get_global @__constant_3xi8 :
// CHECK: memref.get_global @__constant_3xi8_1 :
func.func @f() -> (tensor<2xi8>, tensor<2xi8>, tensor<3xi8>, tensor<3xi8>) {
  %a = arith.constant dense<1> : tensor<2xi8>
  %b = arith.constant dense<2> : tensor<2xi8>
  %c = arith.constant dense<1> : tensor<3xi8>
  %d = arith.constant dense<2> : tensor<3xi8>
  return %a, %b, %c, %d : tensor<2xi8>, tensor<2xi8>, tensor<3xi8>, tensor<3xi8>
}
