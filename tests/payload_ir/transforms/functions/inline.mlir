// RUN: transform-opt %s --split-input-file --inline | FileCheck %s
// RUN: transform-opt %s --split-input-file --inline=default-pipeline= | FileCheck %s --check-prefix=PLAIN
// RUN: transform-opt %s --split-input-file --inline='op-pipelines=func.func(cse)' | FileCheck %s --check-prefix=PLAIN
// RUN: transform-opt %s --split-input-file --inline=inlining-threshold=0 | FileCheck %s --check-prefix=NEVER
// RUN: transform-opt %s --split-input-file --inline --debug-patterns 2>&1 | FileCheck %s --check-prefix=WHY

// CHECK-NOT: @twice
// CHECK: func @folded
// CHECK-NEXT: %[[SIX:.*]] = arith.constant 6
// CHECK-NEXT: return %[[SIX]]
// PLAIN: func @folded
// PLAIN-NEXT: %[[THREE:.*]] = arith.constant 3
// PLAIN-NEXT: arith.addi %[[THREE]], %[[THREE]]
// NEVER: call @twice
func.func private @twice(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
func.func @folded() -> i32 {
  %three = arith.constant 3 : i32
  %0 = call @twice(%three) : (i32) -> i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func @branches
// CHECK-NEXT: cf.cond_br %arg0
// CHECK: cf.br ^[[TAIL:.*]](
// CHECK: ^[[TAIL]](%{{.*}}: i32):
// CHECK-NEXT: scf.if
// CHECK-NEXT: func.call @shown
// WHY: the callee has branches, and 'scf.if' holds only one block
func.func private @shown(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^show, ^square
^show:
  vector.print %x : i32
  return %x : i32
^square:
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @branches(%c: i1, %d: i1, %x: i32) {
  %0 = call @shown(%c, %x) : (i1, i32) -> i32
  scf.if %d {
    %1 = func.call @shown(%c, %0) : (i1, i32) -> i32
  }
  return
}

// -----

// A counter is a dimension, although the argument that it is passed for was a symbol.
// CHECK-LABEL: func @nest
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 4
// CHECK-NEXT: affine.load %arg0[%[[I]]]
// CHECK-NEXT: func.call @at_square
// PLAIN-LABEL: func @nest
// PLAIN-NEXT: affine.for %[[I:.*]] = 0 to 4
// PLAIN-NEXT: affine.load %arg0[%[[I]]]
func.func private @at(%m: memref<16xf32>, %i: index) -> f32 {
  %0 = affine.load %m[symbol(%i)] : memref<16xf32>
  return %0 : f32
}
func.func private @at_square(%m: memref<16xf32>, %i: index, %x: f32) {
  affine.store %x, %m[symbol(%i) * symbol(%i)] : memref<16xf32>
  return
}
func.func @nest(%m: memref<16xf32>) {
  affine.for %i = 0 to 4 {
    %0 = func.call @at(%m, %i) : (memref<16xf32>, index) -> f32
    func.call @at_square(%m, %i, %0) : (memref<16xf32>, index, f32) -> ()
  }
  return
}

// -----

// CHECK-LABEL: func private @named_elsewhere
// CHECK: func @stays
// CHECK-NEXT: call @forever
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @declared
// CHECK-NEXT: return
// WHY: the callee is recursive
// WHY: marked 'no_inline'
// WHY: only declared
func.func private @named_elsewhere() {
  return
}
func.func private @forever() {
  call @forever() : () -> ()
  return
}
func.func private @marked() attributes {no_inline} {
  return
}
func.func private @declared()
func.func @stays() attributes {my.hook = @named_elsewhere} {
  call @forever() : () -> ()
  call @marked() : () -> ()
  call @declared() : () -> ()
  call @named_elsewhere() : () -> ()
  return
}
