// RUN: transform-opt %s --symbol-privatize=exclude=main --symbol-dce | FileCheck %s

// CHECK-NOT: @spare
// CHECK: func.func private @helper
// CHECK: func.func @main
func.func @spare() { return }
func.func @helper() { return }
func.func @main() {
  call @helper() : () -> ()
  return
}
