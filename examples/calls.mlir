// RUN: transform-opt %s --inline | FileCheck %s

// CHECK-NOT: @scaled
func.func private @scaled(%x: f32, %halve: i1) -> f32 {
  %half = arith.constant 0.5 : f32
  %result = scf.if %halve -> f32 {
    %product = arith.mulf %x, %half : f32
    scf.yield %product : f32
  } else {
    scf.yield %x : f32
  }
  return %result : f32
}

// CHECK: func @mean
// CHECK-NEXT: arith.constant
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: return
func.func @mean(%a: f32, %b: f32) -> f32 {
  %true = arith.constant true
  %sum = arith.addf %a, %b : f32
  %mean = call @scaled(%sum, %true) : (f32, i1) -> f32
  return %mean : f32
}
