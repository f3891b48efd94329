// RUN: transform-opt %s --duplicate-function-elimination | FileCheck %s

// CHECK: func private @sum
// CHECK-NOT: @swapped
// CHECK: func private @difference
// CHECK: func private @marked
// CHECK: func private @in_a_list
// CHECK: func private @declared
// CHECK: func private @also_declared
func.func private @sum(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}
func.func private @swapped(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %b, %a : i32
  return %0 : i32
}
func.func private @difference(%a: i32, %b: i32) -> i32 {
  %0 = arith.subi %a, %b : i32
  return %0 : i32
}
func.func private @marked(%a: i32, %b: i32) -> i32 attributes {no_inline} {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}
func.func private @in_a_list(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}
func.func private @declared()
func.func private @also_declared()

// CHECK: call @sum
// CHECK: constant @sum
func.func @f(%a: i32) attributes {my.hooks = [@in_a_list]} {
  %0 = call @swapped(%a, %a) : (i32, i32) -> i32
  %1 = func.constant @swapped : (i32, i32) -> i32
  return
}

// CHECK: func private @in_another_module
module @inner {
  func.func private @in_another_module(%a: i32, %b: i32) -> i32 {
    %0 = arith.addi %a, %b : i32
    return %0 : i32
  }
}
