// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt - | FileCheck %s

// CHECK-LABEL: func.func @poison(
// CHECK-NEXT: %0 = ub.poison : i32
// CHECK-NEXT: %1 = ub.poison {tag} : vector<2xf32>
// CHECK-NEXT: %2 = ub.poison : tensor<?xi1>
func.func @poison() {
  %r0 = ub.poison : i32
  %r1 = ub.poison {tag} : vector<2xf32>
  %r2 = ub.poison <#ub.poison> : tensor<?xi1>
  return
}

// CHECK-LABEL: func.func @unreachable(
// CHECK-NEXT: ub.unreachable
func.func @unreachable() {
  ub.unreachable
}
