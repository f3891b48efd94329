// RUN: transform-opt %s --canonicalize=test-convergence | FileCheck %s

!cell = memref<i8>

// CHECK-LABEL: func @repeats(
//  CHECK-NEXT:   %[[EITHER:.*]] = arith.ori %arg3, %arg4
//  CHECK-NEXT:   %[[OWNED:.*]] = bufferization.dealloc (%arg0 : memref<i8>) if (%[[EITHER]]) retain (%arg1 : memref<i8>)
//  CHECK-NEXT:   return %[[OWNED]], %[[OWNED]]
func.func @repeats(%a: !cell, %b: !cell, %never: !cell, %p: i1, %q: i1) -> (i1, i1) {
  %false = arith.constant false
  %owned:2 = bufferization.dealloc (%a, %never, %a : !cell, !cell, !cell) if (%p, %false, %q) retain (%b, %b : !cell, !cell)
  return %owned#0, %owned#1 : i1, i1
}

// The second stays, as %a may be %b.
// CHECK-LABEL: func @retained_itself(
//  CHECK-NEXT:   %[[R:.*]]:2 = bufferization.dealloc
//  CHECK-NEXT:   return %arg2, %[[R]]#1
func.func @retained_itself(%a: !cell, %b: !cell, %p: i1) -> (i1, i1) {
  %alone = bufferization.dealloc (%a : !cell) if (%p) retain (%a : !cell)
  %both:2 = bufferization.dealloc (%a : !cell) if (%p) retain (%a, %b : !cell, !cell)
  return %alone, %both#1 : i1, i1
}

// CHECK-LABEL: func @allocated_only_to_be_freed(
//  CHECK-NEXT:   return
func.func @allocated_only_to_be_freed(%p: i1) {
  %new = memref.alloc() : !cell
  %base, %offset = memref.extract_strided_metadata %new : !cell -> !cell, index
  bufferization.dealloc (%base : !cell) if (%p)
  return
}

// CHECK-LABEL: func @moved(
//  CHECK-NEXT:   return %arg0
func.func @moved(%a: !cell) -> !cell {
  %copy = bufferization.clone %a : !cell to !cell
  memref.dealloc %a : !cell
  return %copy : !cell
}

// CHECK-LABEL: func @copy_is_written(
//  CHECK-NEXT:   bufferization.clone
func.func @copy_is_written(%a: !cell, %x: i8) {
  %copy = bufferization.clone %a : !cell to !cell
  memref.store %x, %copy[] : !cell
  memref.dealloc %copy : !cell
  return
}

// CHECK-LABEL: func @loads(
//       CHECK:   %[[BEFORE:.*]] = tensor.extract %arg0
//       CHECK:   memref.store
//  CHECK-NEXT:   %[[AFTER:.*]] = memref.load
//  CHECK-NEXT:   return %[[BEFORE]], %[[AFTER]]
func.func @loads(%t: tensor<i8>, %x: i8) -> (i8, i8) {
  %constant = bufferization.to_buffer %t read_only : tensor<i8> to !cell
  %before = memref.load %constant[] : !cell
  %mutable = bufferization.to_buffer %t : tensor<i8> to !cell
  memref.store %x, %mutable[] : !cell
  %after = memref.load %mutable[] : !cell
  return %before, %after : i8, i8
}

!loose = memref<4xi8, strided<[?]>>

// CHECK-LABEL: func @through_a_tensor(
//  CHECK-NEXT:   memref.cast %arg0
//  CHECK-NEXT:   %[[DENSE:.*]] = memref.alloc
//  CHECK-NEXT:   memref.copy %arg1, %[[DENSE]]
func.func @through_a_tensor(%dense: memref<4xi8>, %loose: !loose) -> (!loose, memref<4xi8>) {
  %one = bufferization.to_tensor %dense : memref<4xi8> to tensor<4xi8>
  %forgets = bufferization.to_buffer %one : tensor<4xi8> to !loose
  %other = bufferization.to_tensor %loose : !loose to tensor<4xi8>
  %promises = bufferization.to_buffer %other : tensor<4xi8> to memref<4xi8>
  return %forgets, %promises : !loose, memref<4xi8>
}

// CHECK-LABEL: func @constant_size(
//  CHECK-NEXT:   bufferization.alloc_tensor(%arg0) : tensor<5x?xi8>
//       CHECK:   return %{{.*}}, %arg0
func.func @constant_size(%n: index) -> (tensor<?x?xi8>, index) {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %t = bufferization.alloc_tensor(%five, %n) : tensor<?x?xi8>
  %size = tensor.dim %t, %one : tensor<?x?xi8>
  return %t, %size : tensor<?x?xi8>, index
}
