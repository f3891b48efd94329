// RUN: transform-opt %s --transform-interpreter | FileCheck %s

// CHECK: func private @g(%arg0: f32 {my.b}, %arg1: i32 {my.a}) -> (f32, i32)
// CHECK-NEXT: arith.subi %arg1, %arg1
// CHECK-NEXT: return %arg0, %0
func.func private @g(%a: i32 {my.a}, %b: f32 {my.b}, %c: i32 {my.c}) -> (i32, f32) {
  %0 = arith.subi %a, %c : i32
  return %0, %b : i32, f32
}

// CHECK: %[[R:.*]]:2 = call @g(%arg1, %arg0) {no_inline}
// CHECK-NEXT: return %[[R]]#1
func.func @f(%a: i32, %b: f32) -> i32 {
  %0:2 = call @g(%a, %b, %a) {no_inline} : (i32, f32, i32) -> (i32, f32)
  return %0#0 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %module, %g = transform.func.deduplicate_func_args @g at %root
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.func.replace_func_signature @g args_interchange = [1, 0] results_interchange = [1, 0] at %module
      {adjust_func_calls} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
