// RUN: transform-opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s
// RUN: transform-opt %s --allow-unregistered-dialect --symbol-dce | not FileCheck %s --check-prefix=DEAD

// DEAD: @dead

func.func private @dead_ping() {
  call @dead_pong() : () -> ()
  return
}
func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}

// CHECK: func private @called
// CHECK: func private @in_an_attribute
// CHECK: func private @in_unknown_text
func.func private @called()
func.func private @in_an_attribute()
func.func private @in_unknown_text()

// CHECK: module @library
// CHECK-NEXT: func nested @exported
module @library attributes {sym_visibility = "private"} {
  func.func nested @exported()
  func.func nested @dead_member()
}

// CHECK: func @main
func.func @main() attributes {my.hooks = [{on_exit = @in_an_attribute}], my.table = #my.table<@in_unknown_text>} {
  call @called() : () -> ()
  "my.launch"() {kernel = @library::@exported} : () -> ()
  return
}
