// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// A refusal leaves that function alone, and the others are still done.
// CHECK-LABEL: func @escapes(
//   CHECK-NOT:   memref.dealloc
// CHECK-LABEL: func @scratch(
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   scf.for
//       CHECK:   }
//  CHECK-NEXT:   memref.dealloc
func.func @escapes(%slot: memref<memref<i8>>) {
  %item = memref.alloc() : memref<i8>
  memref.store %item, %slot[] : memref<memref<i8>>
  return
}
func.func @scratch(%n: index, %x: i8) {
  scf.for %i = %n to %n step %n {
    %cell = memref.alloc() : memref<i8>
    memref.store %x, %cell[] : memref<i8>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%all: !transform.any_op):
      %f = transform.structured.match ops{["func.func"]} in %all : (!transform.any_op) -> !transform.any_op
      %done = transform.bufferization.buffer_deallocation %f {strategy = "ownership"} : (!transform.any_op) -> !transform.any_op
      transform.bufferization.buffer_loop_hoisting %done : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @escapes(%slot: memref<memref<i8>>) {
  // expected-note @below {{a buffer escapes into memory}}
  %item = memref.alloc() : memref<i8>
  // expected-note @below {{it is stored here}}
  memref.store %item, %slot[] : memref<memref<i8>>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{buffer deallocation failed}}
    transform.bufferization.buffer_deallocation %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %end = transform.structured.match ops{["func.return"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected function target}}
    transform.bufferization.buffer_deallocation %end : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
