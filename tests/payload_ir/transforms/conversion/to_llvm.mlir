// RUN: transform-opt %s --convert-bufferization-to-memref --convert-scf-to-cf --convert-math-to-llvm --convert-math-to-libm --finalize-memref-to-llvm --llvm-request-c-wrappers --convert-func-to-llvm --convert-arith-to-llvm --convert-index-to-llvm --convert-ub-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts | FileCheck %s --check-prefixes=CHECK,WRAPPED
// RUN: transform-opt %s --convert-bufferization-to-memref --convert-scf-to-cf --convert-math-to-llvm --convert-math-to-libm --convert-to-llvm --reconcile-unrealized-casts | FileCheck %s
// RUN: transform-opt %s --test-lower-to-llvm | FileCheck %s

// CHECK: llvm.func @malloc(i64) -> !llvm.ptr
// CHECK-LABEL: llvm.func @sum(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64) -> f32
// CHECK-NOT: unrealized_conversion_cast
// CHECK: llvm.call @malloc
// CHECK: "llvm.intr.memcpy"
// CHECK: llvm.mlir.poison : f32
// CHECK: ^bb1(%[[I:.*]]: i64, %{{.*}}: f32):
// CHECK: llvm.icmp "slt" %[[I]]
// CHECK: llvm.sub
// CHECK: %[[X:.*]] = llvm.load
// CHECK: %[[ROOT:.*]] = llvm.intr.sqrt(%[[X]])
// CHECK: llvm.call @erff(%[[ROOT]])
// CHECK: llvm.call @free
// CHECK-NOT: unrealized_conversion_cast
// WRAPPED: llvm.func @_mlir_ciface_sum(%arg0: !llvm.ptr) -> f32
func.func @sum(%m: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %copy = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  %n = memref.dim %m, %c0 : memref<?xf32>
  %none = ub.poison : f32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%old = %none) -> f32 {
    %j = index.sub %n, %i
    %x = memref.load %copy[%j] : memref<?xf32>
    %root = math.sqrt %x : f32
    %y = math.erf %root : f32
    scf.yield %y : f32
  }
  memref.dealloc %copy : memref<?xf32>
  return %last : f32
}
