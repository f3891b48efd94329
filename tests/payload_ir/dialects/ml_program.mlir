// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: transform-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | transform-opt - --split-input-file | FileCheck %s

// CHECK: ml_program.global private mutable @state(dense<0> : tensor<2xi64>) : tensor<2xi64> {note}
// CHECK-NEXT: ml_program.global public mutable @unset : tensor<?xf32>
// CHECK-NEXT: ml_program.global private @weights(#ml_program.extern : tensor<4xf32>) : tensor<4xf32>
ml_program.global private mutable @state(dense<0> : tensor<2xi64>) : tensor<2xi64> {note}
ml_program.global public mutable @unset : tensor<?xf32>
ml_program.global private @weights(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>

// CHECK-NEXT: func.func @accesses(
// CHECK-NEXT: %state = ml_program.global_load @state : tensor<2xi64>
// CHECK-NEXT: %weights = ml_program.global_load_const @weights : tensor<4xf32>
// CHECK-NEXT: ml_program.global_store @state = %state : tensor<2xi64>
func.func @accesses() {
  %0 = ml_program.global_load @state : tensor<2xi64>
  %1 = ml_program.global_load_const @weights : tensor<4xf32>
  ml_program.global_store @state = %0 : tensor<2xi64>
  return
}

// -----

// expected-error @below {{immutable global must have an initial value}}
ml_program.global private @empty : i32

// -----

// expected-error @below {{undefined global: @missing}}
%0 = ml_program.global_load @missing : i32

// -----

ml_program.global private mutable @count(0 : i32) : i32
// expected-error @below {{cannot load as const from mutable global @count}}
%0 = ml_program.global_load_const @count : i32

// -----

ml_program.global private mutable @count(0 : i32) : i32
// expected-error @below {{cannot load from global typed 'i32' as 'i64'}}
%0 = ml_program.global_load @count : i64

// -----

ml_program.global private @fixed(0 : i32) : i32
%0 = ml_program.global_load @fixed : i32
// expected-error @below {{cannot store to an immutable global @fixed}}
ml_program.global_store @fixed = %0 : i32
