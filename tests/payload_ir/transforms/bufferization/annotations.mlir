// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets" | FileCheck %s

// CHECK-LABEL: func @both(
//  CHECK-SAME:   {bufferization.access = "read"}
//  CHECK-SAME:   "C_0[DEF: bbArg 0]"
//       CHECK:   tensor.insert
//  CHECK-SAME:     "C_0[CONFL-WRITE: 1]", __inplace_operands_attr__ = ["none", "false", "none"]
//  CHECK-SAME:     __opresult_alias_set_attr__ = {{\[}}["%inserted"]]
//       CHECK:   return {"C_0[READ: 1]", __equivalent_func_args__ = [-1, 0]
func.func @both(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new, %t : tensor<4xf32>, tensor<4xf32>
}
