// RUN: transform-opt %s --buffer-hoisting | FileCheck %s --check-prefix=HOIST
// RUN: transform-opt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=8 | FileCheck %s --check-prefix=STACK
// RUN: transform-opt %s --optimize-allocation-liveness | FileCheck %s --check-prefix=SHORTEN

// HOIST-LABEL: func @joins(
//  HOIST-NEXT:   memref.alloc() : memref<8xi8>
//  HOIST-NEXT:   cf.cond_br
//       HOIST:   memref.alloc() : memref<9xi8>
// STACK-LABEL: func @joins(
//       STACK:   memref.alloca() : memref<8xi8>
//  STACK-NEXT:   memref.alloc() : memref<9xi8>
func.func @joins(%c: i1, %given: memref<8xi8>) {
  cf.cond_br %c, ^allocate, ^join(%given : memref<8xi8>)
^allocate:
  %passed_on = memref.alloc() : memref<8xi8>
  %local = memref.alloc() : memref<9xi8>
  cf.br ^join(%passed_on : memref<8xi8>)
^join(%either: memref<8xi8>):
  return
}

// HOIST-LABEL: func @loop_of_blocks(
//  HOIST-NEXT:   cf.br
// STACK-LABEL: func @loop_of_blocks(
//   STACK-NOT:   memref.alloca
func.func @loop_of_blocks(%c: i1, %given: memref<i8>) {
  cf.br ^again(%given : memref<i8>)
^again(%old: memref<i8>):
  cf.br ^body
^body:
  %new = memref.alloc() : memref<i8>
  cf.cond_br %c, ^again(%new : memref<i8>), ^end
^end:
  return
}

// STACK-LABEL: func @freed_or_returned(
//   STACK-NOT:   memref.alloca
// SHORTEN-LABEL: func @freed_or_returned(
//       SHORTEN:   memref.copy
//  SHORTEN-NEXT:   memref.dealloc
//  SHORTEN-NEXT:   memref.alloc
func.func @freed_or_returned(%out: memref<*xi8>) -> memref<i8> {
  %freed = memref.alloc() : memref<i8>
  %view = memref.cast %freed : memref<i8> to memref<*xi8>
  memref.copy %view, %out : memref<*xi8> to memref<*xi8>
  %returned = memref.alloc() : memref<i8>
  memref.dealloc %freed : memref<i8>
  return %returned : memref<i8>
}
