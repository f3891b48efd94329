// RUN: transform-opt %s --one-shot-bufferize=bufferize-function-boundaries --check --verify-diagnostics | FileCheck %s
// RUN: transform-opt %s --one-shot-bufferize=bufferize-function-boundaries --explain-copies 2>&1 | FileCheck %s --check-prefix=WHY

// No old contents are read in any of these, yet the two writes need two buffers.

!t = tensor<4xi32>

func.func private @difference(%a: !t, %b: !t, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %xs = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
  %ys = linalg.fill ins(%y : i32) outs(%b : !t) -> !t
  %all = linalg.sub ins(%xs, %ys : !t, !t) outs(%ys : !t) -> !t
  %first = tensor.extract %all[%c0] : !t
  return %first : i32
}

// WHY-DAG: 'func.call' would write to a buffer that is in use as operand #0 of 'func.call'
// CHECK-LABEL: @one_scratch_tensor_for_two
// CHECK: memref.alloc
func.func @one_scratch_tensor_for_two(%scratch: !t, %x: i32, %y: i32) -> i32 {
  %r = call @difference(%scratch, %scratch, %x, %y) : (!t, !t, i32, i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @carried_twice
// CHECK: memref.alloc
func.func @carried_twice(%scratch: !t, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r:3 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %scratch, %b = %scratch, %old = %x) -> (!t, !t, i32) {
    %xs = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
    %ys = linalg.fill ins(%y : i32) outs(%b : !t) -> !t
    %first = tensor.extract %xs[%c0] : !t
    scf.yield %xs, %ys, %first : !t, !t, i32
  }
  return %r#2 : i32
}

// WHY-DAG: 'linalg.fill' would write to a buffer that is in use as operand #3 of 'scf.for'
// CHECK-LABEL: @unused_write_to_what_the_loop_carries
// CHECK: memref.alloc
func.func @unused_write_to_what_the_loop_carries(%init: !t, %x: i32, %y: i32) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%carried = %init) -> !t {
    %xs = linalg.fill ins(%x : i32) outs(%carried : !t) -> !t
    %unused = linalg.fill ins(%y : i32) outs(%init : !t) -> !t
    scf.yield %xs : !t
  }
  return %r : !t
}

// The first insertion would overwrite what the second one is yet to copy.
// CHECK-LABEL: @inserted_after_another
// CHECK: memref.alloc
func.func @inserted_after_another(%a: !t, %b: !t, %ones: tensor<2xi32>, %x: i32) -> (!t, !t) {
  %r:2 = scf.forall (%i) = (0) to (4) step (2) shared_outs(%first = %a, %second = %b) -> (!t, !t) {
    %part = tensor.extract_slice %first[%i] [2] [1] : !t to tensor<2xi32>
    %xs = linalg.fill ins(%x : i32) outs(%part : tensor<2xi32>) -> tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %ones into %first[%i] [2] [1] : tensor<2xi32> into !t
      tensor.parallel_insert_slice %xs into %second[%i] [2] [1] : tensor<2xi32> into !t
    }
  }
  return %r#0, %r#1 : !t, !t
}
