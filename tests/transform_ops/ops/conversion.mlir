// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

// CHECK: llvm.func @_mlir_memref_to_llvm_aligned_alloc(i32, i32) -> !llvm.ptr
// CHECK-LABEL: llvm.func @whole_way(%arg0: !llvm.ptr, %arg1: i32)
// CHECK-NOT: unrealized_conversion_cast
// CHECK: llvm.cond_br
// CHECK: llvm.store
// CHECK-NOT: unrealized_conversion_cast
// CHECK: llvm.return
func.func @whole_way(%m: memref<8xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unused = memref.alloc() : memref<4xf32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %m[%i] : memref<8xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
      transform.apply_conversion_patterns.func.func_to_llvm
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.dialect_to_llvm "cf"
      transform.apply_conversion_patterns.dialect_to_llvm "memref"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
        {index_bitwidth = 32, use_aligned_alloc = true, use_generic_functions = true, use_bare_ptr_call_conv = true}
    } {legal_dialects = ["llvm"]} : !transform.any_op
    transform.yield
  }
}

// -----

// Each function is a target of its own, and they call each other.
// CHECK-LABEL: llvm.func @first(
// CHECK: llvm.call @second(
// CHECK: llvm.func @second(
// CHECK: llvm.call @first(
func.func @first(%m: memref<2xf32>) {
  call @second(%m) : (memref<2xf32>) -> ()
  return
}
func.func @second(%m: memref<2xf32>) {
  call @first(%m) : (memref<2xf32>) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.func.func_to_llvm
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm"]} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @handles_follow
// CHECK: %[[NEW:.*]] = "test.new_op"() {followed} : () -> memref<2xf32>
// CHECK: %[[LAST:.*]] = scf.while (%[[A:.*]] = %[[NEW]]) : (memref<2xf32>) -> memref<2xf32>
// CHECK: scf.condition(%arg0) %[[A]] : memref<2xf32>
// CHECK: scf.if %arg0 -> (memref<2xf32>)
// CHECK: builtin.unrealized_conversion_cast %[[LAST]] : memref<2xf32> to tensor<2xf32>
func.func @handles_follow(%c: i1) -> tensor<2xf32> {
  %t = "test.foo"() : () -> tensor<2xf32>
  %last = scf.while (%a = %t) : (tensor<2xf32>) -> tensor<2xf32> {
    scf.condition(%c) %a : tensor<2xf32>
  } do {
  ^bb0(%b: tensor<2xf32>):
    %either = scf.if %c -> tensor<2xf32> {
      scf.yield %b : tensor<2xf32>
    } else {
      scf.yield %t : tensor<2xf32>
    }
    scf.yield %either : tensor<2xf32>
  }
  return %last : tensor<2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %foo = transform.structured.match ops{["test.foo"]} in %f : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.transform.test_conversion_patterns
      transform.apply_conversion_patterns.scf.structural_conversions
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_type_converter
    } {legal_ops = ["test.new_op"], partial_conversion, preserve_handles} : !transform.any_op
    transform.annotate %foo "followed" : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{target op}}
func.func @an_op_is_left(%x: f32) {
  %y = arith.addf %x, %x : f32
  // expected-error @below {{failed to legalize operation 'math.erf'}}
  %z = math.erf %y : f32
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dialect conversion failed}}
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm"], illegal_dialects = ["math"], partial_conversion} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      // expected-error @below {{expected LLVMTypeConverter}}
      transform.apply_conversion_patterns.func.func_to_llvm
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_type_converter
    } : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    transform.apply_conversion_patterns to %root {
      // expected-error @below {{dialect does not implement ConvertToLLVMPatternInterface}}
      transform.apply_conversion_patterns.dialect_to_llvm "linalg"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @to_library
// CHECK: %[[IN:.*]] = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
// CHECK: %[[OUT:.*]] = call @library_exp(%[[IN]])
// CHECK: %[[BACK:.*]] = tensor.cast %[[OUT]] : tensor<?xf32> to tensor<4xf32>
// CHECK: return %[[BACK]]
func.func @to_library(%t: tensor<4xf32>) -> tensor<4xf32> {
  %e = math.exp %t : tensor<4xf32>
  return %e : tensor<4xf32>
}
func.func private @library_exp(tensor<?xf32>) -> tensor<?xf32>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %exp[0] : (!transform.any_op) -> !transform.any_value
    %out = transform.get_result %exp[0] : (!transform.any_op) -> !transform.any_value
    transform.func.cast_and_call @library_exp(%in) -> %out after %exp {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!transform.any_op, !transform.any_value, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @size_would_be_assumed(%t: tensor<?xf32>) {
  %e = math.exp %t : tensor<?xf32>
  return
}
func.func private @of_four(tensor<4xf32>)
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %exp[0] : (!transform.any_op) -> !transform.any_value
    // expected-error @below {{Failed to materialize conversion of 'tensor<?xf32>' to type 'tensor<4xf32>'}}
    transform.func.cast_and_call @of_four(%in) before %exp {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!transform.any_op, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @vectors
// CHECK: "llvm.intr.vector.reduce.fadd"{{.*}}reassoc
// CHECK: llvm.icmp "slt" %{{.*}} : vector<4xi64>
func.func @vectors(%v: vector<4xf32>, %n: index) -> (f32, vector<4xi1>) {
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  %mask = vector.create_mask %n : vector<4xi1>
  return %sum, %mask : f32, vector<4xi1>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.vector.vector_to_llvm
        {reassociate_fp_reductions = true, force_32bit_vector_indices = false}
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.dialect_to_llvm "ub"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["func", "llvm"]} : !transform.any_op
    transform.yield
  }
}
