// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// The arena of a callee becomes a part of its caller's.
// CHECK-LABEL: func @outer(
//  CHECK-SAME:   %[[ARENA:.*]]: memref<96xi8> {memory_plan.arena_alignment = 64 : i64}) attributes {memory_plan.arena_size = 96 : i64}
//   CHECK-NOT:   memref.alloc
//       CHECK:   %[[PART:.*]] = memref.view %[[ARENA]]{{.*}} to memref<64xi8>
//  CHECK-NEXT:   call @inner(%{{.*}}, %[[PART]])
//  CHECK-NEXT:   return
func.func @outer() {
  %a = memref.alloc() : memref<8xf32>
  call @inner(%a) : (memref<8xf32>) -> ()
  return
}
// CHECK-LABEL: func private @inner(
//  CHECK-SAME:   memref<64xi8> {memory_plan.arena_alignment = 64 : i64}
func.func private @inner(%given: memref<8xf32>) {
  %b = memref.alloc() {alignment = 64} : memref<16xf32>
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.bufferization.plan_memory %f {arena = "argument", limit = 96} : !transform.any_op
}

// -----

//      CHECK: memref.global "private" @f_arena : memref<32xi8> = uninitialized {alignment = 16 : i64}
// CHECK-NEXT: memref.global "private" @f_arena_0 : memref<1xi8, 1> = uninitialized
// CHECK-NEXT: func @f(
//  CHECK-NOT:   alloc
//      CHECK: func @g(
// CHECK-NEXT:   memref.alloca() {alignment = 8 : i64} : memref<8xi8>
//  CHECK-NOT:   dealloc
func.func @f() {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloc() : memref<i8, 1>
  memref.dealloc %a : memref<8xf32>
  return
}
func.func @g() {
  %a = memref.alloc() : memref<f64>
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %all = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  %f, %g = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  transform.bufferization.plan_memory %f {arena = "global"} : !transform.any_op
  transform.bufferization.plan_memory %g {arena = "stack"} : !transform.any_op
}

// -----

// expected-note @below {{target}}
func.func @too_large() {
  %gone = memref.alloc() : memref<16xi8>
  // expected-note @below {{alive at the peak: 'memref<32xi8>', 32 bytes}}
  %a = memref.alloc() : memref<32xi8>
  // expected-note @below {{alive at the peak: 'memref<32xi8>', 32 bytes}}
  %b = memref.alloc() : memref<32xi8>
  memref.copy %a, %b : memref<32xi8> to memref<32xi8>
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-error @below {{memory planning failed: the arena of @too_large needs 64 bytes, which exceeds the limit of 63}}
  transform.bufferization.plan_memory %f {limit = 63} : !transform.any_op
}

// -----

// A failure is silenceable, and leaves every target as it was.
// CHECK-LABEL: func @fits(
//   CHECK-NOT:   memref.view
//       CHECK:   memref.dealloc
//   CHECK-NOT:   memref.view
//       CHECK: transform.sequence
func.func @fits() {
  %a = memref.alloc() : memref<32xi8>
  memref.dealloc %a : memref<32xi8>
  return
}
func.func @fits_only_without_its_loop() {
  %a = memref.alloc() : memref<32xi8>
  scf.forall (%i) in (2) {
    %b = memref.alloc() : memref<32xi8>
  }
  return
}
transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.bufferization.plan_memory %f {limit = 32} : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{expected function target}}
  transform.bufferization.plan_memory %root : !transform.any_op
}

// -----

// A handle to allocations keeps those that stay.
func.func @handles(%n: index) -> memref<i8> {
  %planned = memref.alloc() : memref<i8>
  affine.for %i = 0 to 4 {
    %enlarged = memref.alloc(%i) : memref<?xi8>
  }
  // expected-remark @below {{stays}}
  %returned = memref.alloc() : memref<i8>
  return %returned : memref<i8>
}
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  %allocs = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.bufferization.buffer_loop_hoisting %f {bounded} : !transform.any_op
  transform.bufferization.plan_memory %f : !transform.any_op
  transform.debug.emit_remark_at %allocs, "stays" : !transform.any_op
}
