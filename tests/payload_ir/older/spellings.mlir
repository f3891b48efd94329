// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: transform-opt %s --split-input-file --verify-diagnostics | mlir-opt-22 --split-input-file

// CHECK-LABEL: func.func @standard(
func @standard(%a: f32, %i: i32, %c: i1, %m: memref<?xf32>) -> f32 {
  // CHECK-NEXT: arith.constant 1 : index
  %one = constant 1 : index
  // CHECK-NEXT: %f = constant @standard
  %self = constant @standard : (f32, i32, i1, memref<?xf32>) -> f32
  // CHECK-NEXT: arith.cmpi slt
  %less = cmpi "slt", %i, %i : i32
  // CHECK-NEXT: arith.divsi
  %quotient = divi_signed %i, %i : i32
  // CHECK-NEXT: arith.maximumf
  %larger = arith.maxf %a, %a : f32
  // CHECK-NEXT: vector.broadcast %arg0 : f32 to vector<4xf32>
  %vector = splat %a : vector<4xf32>
  // CHECK-NEXT: tensor.splat %arg0 : tensor<4xf32>
  %tensor = splat %a : tensor<4xf32>
  // CHECK-NEXT: memref.rank
  %rank = rank %m : memref<?xf32>
  // CHECK-NEXT: cf.cond_br
  cond_br %c, ^done, ^done
^done:
  return %a : f32
}

// -----

// CHECK-LABEL: func.func @buffers(
func.func @buffers(%m: memref<?xf32>, %view: memref<2xf32, offset: ?, strides: [3]>) {
  // CHECK-SAME: memref<2xf32, strided<[3], offset: ?>>
  // CHECK-NEXT: bufferization.clone
  %copy = memref.clone %m : memref<?xf32> to memref<?xf32>
  // CHECK-NEXT: %[[T:.*]] = bufferization.to_tensor %arg0 : memref<?xf32> to tensor<?xf32>
  %t = memref.tensor_load %m : memref<?xf32>
  // CHECK-NEXT: bufferization.to_tensor %arg0 restrict writable : memref<?xf32> to tensor<?xf32>
  %u = bufferization.to_tensor %m restrict writable : memref<?xf32>
  // CHECK-NEXT: bufferization.to_buffer %[[T]] : tensor<?xf32> to memref<?xf32>
  %b = memref.buffer_cast %t : memref<?xf32>
  // CHECK-NEXT: bufferization.to_buffer %[[T]] read_only : tensor<?xf32> to memref<?xf32>
  %r = bufferization.to_memref %t read_only : tensor<?xf32> to memref<?xf32>
  // CHECK-NEXT: bufferization.materialize_in_destination %[[T]] in writable %arg0
  memref.tensor_store %t, %m : memref<?xf32>
  //      CHECK: %[[SIZE:.*]] = memref.dim %arg0
  //      CHECK: %[[ROWS:.*]] = arith.divui %[[SIZE]], %c4
  // CHECK-NEXT: output_shape [%[[ROWS]], 4]
  %rows = memref.expand_shape %m [[0, 1]] : memref<?xf32> into memref<?x4xf32>
  return
}

// -----

// CHECK-LABEL: func.func @structured(
func.func @structured(%x: f32, %n: index, %a: tensor<4x8xf32>, %b: tensor<4x4xf32>, %tiles: tensor<2x8x2xf32>) {
  // CHECK-NEXT: %[[E:.*]] = tensor.empty(%arg1) : tensor<?x4xf32>
  %e = linalg.init_tensor [%n, 4] : tensor<?x4xf32>
  // CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%[[E]]
  %f = linalg.fill(%x, %e) : f32, tensor<?x4xf32> -> tensor<?x4xf32>
  // CHECK-NEXT: linalg.matmul indexing_maps
  %p = linalg.matmul_transpose_b ins(%a, %a : tensor<4x8xf32>, tensor<4x8xf32>) outs(%b : tensor<4x4xf32>) -> tensor<4x4xf32>
  // CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<mul>
  %q = linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%b, %x : tensor<4x4xf32>, f32) outs(%b : tensor<4x4xf32>) -> tensor<4x4xf32>
  // CHECK-NEXT: linalg.pack
  %packed = tensor.pack %a inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<4x8xf32> -> tensor<2x8x2xf32>
  return
}

// -----

// CHECK-LABEL: func.func @vectors_and_loops(
func.func @vectors_and_loops(%v: vector<2x4xf32>, %i: i32, %n: index, %x: f32) {
  // CHECK-NEXT: %[[ROW:.*]] = vector.extract %arg0[1] : vector<4xf32> from vector<2x4xf32>
  %row = vector.extract %v[1] : vector<2x4xf32>
  // CHECK-NEXT: %[[AT:.*]] = arith.index_cast %arg1 : i32 to index
  // CHECK-NEXT: vector.insert %arg3, %[[ROW]] [%[[AT]]]
  %new = vector.insertelement %x, %row[%i : i32] : vector<4xf32>
  // CHECK-NEXT: vector.reduction <maximumf>
  %max = vector.reduction "max", %row : vector<4xf32> into f32
  // CHECK: scf.reduce(%arg3, %arg1 : f32, i32)
  %r:2 = scf.parallel (%k) = (%n) to (%n) step (%n) init (%x, %i) -> (f32, i32) {
    scf.reduce(%x) : f32 {
    ^bb0(%l: f32, %m: f32):
      scf.reduce.return %l : f32
    }
    scf.reduce(%i) : i32 {
    ^bb0(%l: i32, %m: i32):
      scf.reduce.return %l : i32
    }
    scf.yield
  }
  return
}

// -----

// CHECK-LABEL: func.func @generic(
"func"() ({
^bb0(%m: memref<?xf32>, %n: index):
  // CHECK-NEXT: memref.subview %arg0[0] [%arg1] [1]
  %0 = "memref.subview"(%m, %n) {operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>, static_offsets = [0], static_sizes = [-1], static_strides = [1]} : (memref<?xf32>, index) -> memref<?xf32>
  "std.return"() : () -> ()
}) {sym_name = "generic", type = (memref<?xf32>, index) -> ()} : () -> ()

// -----

func.func @ambiguous(%t: tensor<?xf32>) {
  // expected-error @below {{a group with several dynamic sizes needs output_shape}}
  %e = tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>
  return
}

// -----

// CHECK-LABEL: func.func @generic_16(
"func.func"() ({
^bb0(%m: memref<4xf32>, %x: f32, %n: index, %v: vector<2x3xf32>):
  // CHECK-NEXT: affine.for %[[I:.*]] = 0 to %arg2 {
  "affine.for"(%n) ({
  ^bb0(%i: index):
    // CHECK-NEXT: memref.atomic_rmw maximumf
    %old = "memref.atomic_rmw"(%x, %m, %i) {kind = 3 : i64} : (f32, memref<4xf32>, index) -> f32
    "affine.yield"() : () -> ()
  }) {lower_bound = affine_map<() -> (0)>, step = 1 : index, upper_bound = affine_map<()[s0] -> (s0)>} : (index) -> ()
  // CHECK: vector.transpose %arg3, [1, 0]
  %t = "vector.transpose"(%v) {transp = [1, 0]} : (vector<2x3xf32>) -> vector<3x2xf32>
  // CHECK-NEXT: linalg.map { math.exp }
  "linalg.map"(%m, %m) ({
  ^bb0(%in: f32):
    %e = "math.exp"(%in) : (f32) -> f32
    "linalg.yield"(%e) : (f32) -> ()
  }) : (memref<4xf32>, memref<4xf32>) -> ()
  "func.return"() : () -> ()
}) {function_type = (memref<4xf32>, f32, index, vector<2x3xf32>) -> (), sym_name = "generic_16"} : () -> ()

// -----

// CHECK-LABEL: func.func @kinds_and_lists(
func.func @kinds_and_lists(%m: memref<f32>, %x: f32, %v: vector<4xf32>, %flag: i32) {
  // CHECK-NEXT: memref.atomic_rmw minimumf
  %old = memref.atomic_rmw minf %x, %m[] : (f32, memref<f32>) -> f32
  // CHECK-NEXT: vector.reduction <maximumf>
  %most = vector.reduction <maxf>, %v : vector<4xf32> into f32
  // CHECK-NEXT: vector.constant_mask [3]
  %mask = "vector.constant_mask"() <{mask_dim_sizes = [3]}> : () -> vector<4xi1>
  // CHECK: 1: ^bb2(%arg1 : f32),
  // CHECK-NEXT: 2: ^bb1
  "std.switch"(%flag, %x)[^end, ^use, ^end] {case_operand_offsets = dense<[0, 1]> : vector<2xi32>,
    case_values = dense<[1, 2]> : vector<2xi32>, operand_segment_sizes = dense<[1, 0, 1]> : vector<3xi32>} : (i32, f32) -> ()
^end:
  return
^use(%y: f32):
  return
}
