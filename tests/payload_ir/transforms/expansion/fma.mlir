// RUN: transform-opt %s --math-uplift-to-fma | FileCheck %s

// CHECK-LABEL: func @both_may_contract(
//  CHECK-NEXT:   math.fma %arg0, %arg1, %arg2 fastmath<nnan,contract>
func.func @both_may_contract(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b fastmath<nnan,contract> : f32
  %sum = arith.addf %c, %product fastmath<fast> : f32
  return %sum : f32
}

// CHECK-LABEL: func @the_product_must_round(
//  CHECK-NEXT:   arith.mulf
//  CHECK-NEXT:   arith.addf
func.func @the_product_must_round(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b : f32
  %sum = arith.addf %product, %c fastmath<contract> : f32
  return %sum : f32
}
