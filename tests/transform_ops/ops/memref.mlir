// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

!v = vector<4xi32>
!m = memref<16xi32>

// CHECK-LABEL: func @scratch_disappears(
//   CHECK-NOT:   memref.
//   CHECK-NOT:   vector.
//       CHECK:   return %arg0
func.func @scratch_disappears(%x: !v, %y: !v, %pad: i32) -> !v {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %scratch = memref.alloc() : !m
  vector.transfer_write %x, %scratch[%c0] : !v, !m
  vector.transfer_write %y, %scratch[%c4] : !v, !m
  %back = vector.transfer_read %scratch[%c0], %pad {in_bounds = [true]} : !m, !v
  memref.dealloc %scratch : !m
  return %back : !v
}

// CHECK-LABEL: func @arguments_may_be_one_buffer(
// CHECK-COUNT-2: vector.transfer_write
//  CHECK-NEXT:   vector.transfer_read
func.func @arguments_may_be_one_buffer(%a: !m, %b: !m, %i: index, %x: !v, %y: !v, %pad: i32) -> !v {
  vector.transfer_write %x, %a[%i] : !v, !m
  vector.transfer_write %y, %b[%i] : !v, !m
  %back = vector.transfer_read %a[%i], %pad {in_bounds = [true]} : !m, !v
  return %back : !v
}

// CHECK-LABEL: func @only_the_first_iteration_reads_it(
//  CHECK-NEXT:   vector.transfer_write %arg2
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     vector.transfer_read
//  CHECK-NEXT:     arith.addi
//  CHECK-NEXT:     vector.transfer_write %1
//  CHECK-NEXT:   }
func.func @only_the_first_iteration_reads_it(%a: !m, %i: index, %x: !v, %pad: i32) {
  vector.transfer_write %x, %a[%i] : !v, !m
  scf.for %k = %i to %i step %i {
    %old = vector.transfer_read %a[%i], %pad {in_bounds = [true]} : !m, !v
    %new = arith.addi %old, %x : !v
    vector.transfer_write %old, %a[%i] : !v, !m
    vector.transfer_write %new, %a[%i] : !v, !m
  }
  return
}

// CHECK-LABEL: func @stored_away(
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   memref.store
func.func @stored_away(%slot: memref<!m>) {
  %buffer = memref.alloc() : !m
  memref.store %buffer, %slot[] : memref<!m>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"func.func">
    transform.memref.erase_dead_alloc_and_stores %found : (!transform.op<"func.func">) -> ()
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @small_enough(
//  CHECK-NEXT:   memref.alloca() {alignment = 16 : i64} : memref<7xi32>
//  CHECK-NEXT:   memref.alloc() : memref<8xi32>
//  CHECK-NEXT:   memref.copy
//  CHECK-NEXT:   call
//  CHECK-NEXT:   memref.dealloc
//  CHECK-NEXT:   return
func.func @small_enough(%input: memref<7xi32>, %f: (memref<7xi32>, memref<8xi32>) -> ()) {
  %small = memref.alloc() {alignment = 16} : memref<7xi32>
  %large = memref.alloc() : memref<8xi32>
  memref.copy %input, %small : memref<7xi32> to memref<7xi32>
  call_indirect %f(%small, %large) : (memref<7xi32>, memref<8xi32>) -> ()
  memref.dealloc %small : memref<7xi32>
  memref.dealloc %large : memref<8xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"func.func">
    transform.apply_patterns to %found {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(32)
    } : !transform.op<"func.func">
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @alloca(
//  CHECK-NEXT:   memref.get_global @alloca_0
//       CHECK: memref.global "private" @alloca_0 : memref<i8> {alignment = 8 : i64}
func.func @alloca(%x: i8) -> i8 {
  %cell = memref.alloca() {alignment = 8} : memref<i8>
  memref.store %x, %cell[] : memref<i8>
  %y = memref.load %cell[] : memref<i8>
  return %y : i8
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloca">
    %get, %global = transform.memref.alloca_to_global %found
      : (!transform.op<"memref.alloca">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @recursive(%x: i8) -> i8 {
  // expected-note @below {{target payload op}}
  %cell = memref.alloca() : memref<i8>
  memref.store %x, %cell[] : memref<i8>
  %inner = call @recursive(%x) : (i8) -> i8
  %y = memref.load %cell[] : memref<i8>
  return %y : i8
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloca">
    // expected-error @below {{@recursive may call itself}}
    %get, %global = transform.memref.alloca_to_global %found
      : (!transform.op<"memref.alloca">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @staging(
//  CHECK-NEXT:   %alloc = memref.alloc(%arg1) : memref<3x?xi8>
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     %[[TURN:.*]] = affine.apply
//  CHECK-NEXT:     %subview = memref.subview %alloc[%[[TURN]], 0] [1, %arg1] [1, 1]
//  CHECK-NEXT:     memref.copy %arg0, %subview
//  CHECK-NEXT:     memref.subview %subview[1] [2] [1] {{.*}} to memref<2xi8, strided<[1], offset: ?>>
//       CHECK:   memref.dealloc %alloc
func.func @staging(%input: memref<?xi8>, %n: index, %output: memref<2xi8>) {
  %stage = memref.alloc(%n) : memref<?xi8>
  scf.for %i = %n to %n step %n {
    memref.copy %input, %stage : memref<?xi8> to memref<?xi8>
    %part = memref.subview %stage[1] [2] [1] : memref<?xi8> to memref<2xi8, strided<[1], offset: 1>>
    memref.copy %part, %output : memref<2xi8, strided<[1], offset: 1>> to memref<2xi8>
  }
  memref.dealloc %stage : memref<?xi8>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %wide = transform.memref.multibuffer %found {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @delay_line(%input: memref<2xi8>, %n: index, %output: memref<2xi8>) {
  // expected-error @below {{failed to multibuffer: no loop overwrites the buffer}}
  %last = memref.alloc() : memref<2xi8>
  scf.for %i = %n to %n step %n {
    memref.copy %last, %output : memref<2xi8> to memref<2xi8>
    memref.copy %input, %last : memref<2xi8> to memref<2xi8>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %wide = transform.memref.multibuffer %found {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @passed_to_a_function(%input: memref<2xi8>, %n: index) {
  // expected-error @below {{'func.call' cannot take a buffer at a dynamic offset}}
  %stage = memref.alloc() : memref<2xi8>
  scf.for %i = %n to %n step %n {
    memref.copy %input, %stage : memref<2xi8> to memref<2xi8>
    // expected-note @below {{used here}}
    func.call @passed_to_a_function(%stage, %i) : (memref<2xi8>, index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %wide = transform.memref.multibuffer %found {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}
