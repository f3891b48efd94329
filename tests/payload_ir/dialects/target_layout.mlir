// RUN: transform-opt %s --allow-unregistered-dialect --verify-roundtrip --finalize-memref-to-llvm --convert-func-to-llvm | FileCheck %s

// CHECK: llvm.func @f(%{{.*}}: i32) -> i32
// CHECK: "gpu.thread_id"() <{dimension = #gpu<dim x>}>
// CHECK: llvm.mlir.constant(4 : index) : i32
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @f(%i: index) -> index {
    %id = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
    %m = memref.alloca() : memref<4xf32>
    return %i : index
  }
}
