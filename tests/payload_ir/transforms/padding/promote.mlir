// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @apart
// CHECK: %[[BYTES:.*]] = memref.alloc() {alignment = 64 : i64} : memref<16xi8, 3>
// CHECK-NOT: memref.alloc
// CHECK: linalg.copy
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: linalg.copy
// CHECK-NEXT: memref.dealloc %[[BYTES]]
func.func @apart(%m: memref<16xf32>) {
  %x = memref.subview %m[1] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 1>>
  %y = memref.subview %m[5] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 5>>
  linalg.exp ins(%x : memref<4xf32, strided<[1], offset: 1>>) outs(%y : memref<4xf32, strided<[1], offset: 5>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.promote %op {operands_to_promote = [1], memory_space = 3, alignment = 64} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @in_place
// CHECK-COUNT-2: memref.alloca()
// CHECK-NOT: memref.dealloc
func.func @in_place(%m: memref<16xf32>) {
  %x = memref.subview %m[1] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 1>>
  %y = memref.subview %m[1] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 1>>
  linalg.exp ins(%x : memref<4xf32, strided<[1], offset: 1>>) outs(%y : memref<4xf32, strided<[1], offset: 1>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.promote %op {use_alloca} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @overlapping(%m: memref<16xf32>) {
  %x = memref.subview %m[1] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 1>>
  %y = memref.subview %m[4] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 4>>
  // expected-note @below {{target payload op}}
  linalg.exp ins(%x : memref<4xf32, strided<[1], offset: 1>>) outs(%y : memref<4xf32, strided<[1], offset: 4>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{operand #0 may overlap operand #1}}
    transform.structured.promote %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @one_full_tile(%x: memref<5xf32>, %y: memref<5xf32>) {
  // expected-note @below {{target payload op}}
  linalg.exp ins(%x : memref<5xf32>) outs(%y : memref<5xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    // expected-error @below {{a full tile makes dimension 0 run past the end of operand #1}}
    transform.structured.promote %tile {use_full_tile_buffers = [true]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @overwritten_init
// CHECK-NOT: linalg.copy
// CHECK: linalg.generic
// CHECK: linalg.copy
func.func @overwritten_init(%a: memref<9xf32>, %b: memref<9xf32>) {
  %x = memref.subview %a[0] [2] [1] : memref<9xf32> to memref<2xf32, strided<[1]>>
  %y = memref.subview %b[0] [2] [1] : memref<9xf32> to memref<2xf32, strided<[1]>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : memref<2xf32, strided<[1]>>) outs(%y : memref<2xf32, strided<[1]>>) {
  ^bb0(%new: f32, %old: f32):
    linalg.yield %new : f32
  }
  return
}

// CHECK-LABEL: @init_with_gaps
// CHECK: linalg.copy
// CHECK-NEXT: linalg.generic
// CHECK: linalg.copy
func.func @init_with_gaps(%a: memref<9xf32>, %b: memref<9xf32>) {
  %x = memref.subview %a[0] [2] [1] : memref<9xf32> to memref<2xf32, strided<[1]>>
  %y = memref.subview %b[0] [4] [1] : memref<9xf32> to memref<4xf32, strided<[1]>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%x : memref<2xf32, strided<[1]>>) outs(%y : memref<4xf32, strided<[1]>>) {
  ^bb0(%new: f32, %old: f32):
    linalg.yield %new : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.promote %op {operands_to_promote = [1]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
