// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --split-input-file | FileCheck %s
// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --split-input-file --check --verify-diagnostics

// CHECK-LABEL: func @update_a_slice(
//   CHECK-NOT:   memref.alloc
//       CHECK:   return %arg0
func.func @update_a_slice(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %part = tensor.extract_slice %t[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %filled into %t[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @one_branch_writes(
//   CHECK-NOT:   memref.alloc
//       CHECK:   return
func.func @one_branch_writes(%t: tensor<8xf32>, %x: f32, %p: i1) -> tensor<8xf32> {
  %r = scf.if %p -> tensor<8xf32> {
    %filled = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
    scf.yield %filled : tensor<8xf32>
  } else {
    scf.yield %t : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// -----

// The rest are programs that mlir-opt 22 miscompiles.

// CHECK-LABEL: func @write_in_a_later_block(
//       CHECK:   memref.copy %arg0
func.func @write_in_a_later_block(%t: tensor<2xf32>, %x: f32) -> (tensor<2xf32>, f32) {
  %c0 = arith.constant 0 : index
  cf.br ^next
^next:
  %new = tensor.insert %x into %t[%c0] : tensor<2xf32>
  %old = tensor.extract %t[%c0] : tensor<2xf32>
  return %new, %old : tensor<2xf32>, f32
}

// CHECK-LABEL: func @switch_yields_its_operand(
//       CHECK:   memref.copy
func.func @switch_yields_its_operand(%t: tensor<2xf32>, %x: f32, %n: index) -> (tensor<2xf32>, f32) {
  %c0 = arith.constant 0 : index
  %same = scf.index_switch %n -> tensor<2xf32>
  default {
    scf.yield %t : tensor<2xf32>
  }
  %new = tensor.insert %x into %same[%c0] : tensor<2xf32>
  %old = tensor.extract %t[%c0] : tensor<2xf32>
  return %new, %old : tensor<2xf32>, f32
}

// CHECK-LABEL: func @masked_write_keeps_elements(
//       CHECK:   memref.copy %arg0
//  CHECK-NEXT:   vector.mask
func.func @masked_write_keeps_elements(%t: tensor<4xf32>, %v: vector<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %m = vector.constant_mask [2] : vector<4xi1>
  %r = vector.mask %m { vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>
  return %r, %t : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @diagonal_keeps_elements(
//       CHECK:   memref.copy %arg0
func.func @diagonal_keeps_elements(%t: tensor<2x2xf32>, %x: f32) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%t : tensor<2x2xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  return %r, %t : tensor<2x2xf32>, tensor<2x2xf32>
}

// CHECK-LABEL: func @scratch_in_a_shared_output(
//       CHECK:   scf.forall
//       CHECK:     memref.alloc
func.func @scratch_in_a_shared_output(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xf32> {
    %last = tensor.extract_slice %out[3] [1] [1] : tensor<4xf32> to tensor<1xf32>
    %filled = linalg.fill ins(%x : f32) outs(%last : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %filled into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}

// -----

func.func private @twins_and_constant(%x: f32) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %new = tensor.splat %x : tensor<2xf32>
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  return %new, %new, %ones : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: func @write_to_results(
//       CHECK:   %[[R:.*]]:3 = call
//       CHECK:   memref.copy %[[R]]#0
//       CHECK:   memref.copy %[[R]]#2
func.func @write_to_results(%x: f32, %y: f32) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %a, %b, %c = func.call @twins_and_constant(%x) : (f32) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  %d = tensor.insert %y into %a[%c0] : tensor<2xf32>
  %e = tensor.insert %y into %c[%c0] : tensor<2xf32>
  return %d, %b, %e : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: func @countdown(
//  CHECK-SAME:   -> memref<4xindex, strided<[?], offset: ?>>
//   CHECK-NOT:   memref.alloc
func.func @countdown(%t: tensor<4xindex>, %n: index) -> tensor<4xindex> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inside = arith.cmpi ult, %n, %c4 : index
  %r = scf.if %inside -> tensor<4xindex> {
    %marked = tensor.insert %n into %t[%n] : tensor<4xindex>
    %less = arith.subi %n, %c1 : index
    %rest = func.call @countdown(%marked, %less) : (tensor<4xindex>, index) -> tensor<4xindex>
    scf.yield %rest : tensor<4xindex>
  } else {
    scf.yield %t : tensor<4xindex>
  }
  return %r : tensor<4xindex>
}

// -----

// In place, all iterations would write the same elements.
// CHECK-LABEL: func @unread_writes_in_parallel
// CHECK-NOT: linalg.fill
// CHECK: return
func.func @unread_writes_in_parallel(%t: tensor<3xindex>) {
  scf.forall (%i) in (3) {
    %once = linalg.fill ins(%i : index) outs(%t : tensor<3xindex>) -> tensor<3xindex>
    %twice = linalg.fill ins(%i : index) outs(%once : tensor<3xindex>) -> tensor<3xindex>
  }
  return
}

// -----

// The fill is not dead, but only its size is used.
// CHECK-LABEL: func @measured_write_in_parallel
// CHECK: scf.forall
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: linalg.fill ins({{.*}}) outs(%[[OWN]]
func.func @measured_write_in_parallel(%t: tensor<?xindex>, %sizes: memref<3xindex>) {
  %c0 = arith.constant 0 : index
  scf.forall (%i) in (3) {
    %filled = linalg.fill ins(%i : index) outs(%t : tensor<?xindex>) -> tensor<?xindex>
    %size = tensor.dim %filled, %c0 : tensor<?xindex>
    memref.store %size, %sizes[%i] : memref<3xindex>
  }
  return
}
