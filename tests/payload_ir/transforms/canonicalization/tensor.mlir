// RUN: transform-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @casts(
//  CHECK-NEXT:   %cast = tensor.cast %arg0 : tensor<3x?xf32> to tensor<3x5xf32>
//  CHECK-NEXT:   %cast_0 = tensor.cast %arg1 : tensor<?x?xf32> to tensor<3x?xf32>
//  CHECK-NEXT:   %cast_1 = tensor.cast %cast_0 : tensor<3x?xf32> to tensor<?x5xf32>
//  CHECK-NEXT:   %0 = tensor.bitcast %arg0 : tensor<3x?xf32> to tensor<3x?xui32>
//  CHECK-NEXT:   return %cast, %cast_1, %0 : tensor<3x5xf32>, tensor<?x5xf32>, tensor<3x?xui32>
func.func @casts(%t: tensor<3x?xf32>, %u: tensor<?x?xf32>) -> (tensor<3x5xf32>, tensor<?x5xf32>, tensor<3x?xui32>) {
  %a = tensor.cast %t : tensor<3x?xf32> to tensor<?x?xf32>
  %merged = tensor.cast %a : tensor<?x?xf32> to tensor<3x5xf32>
  %asserts = tensor.cast %u : tensor<?x?xf32> to tensor<3x?xf32>
  %kept = tensor.cast %asserts : tensor<3x?xf32> to tensor<?x5xf32>
  %b = tensor.bitcast %t : tensor<3x?xf32> to tensor<3x?xi32>
  %bits = tensor.bitcast %b : tensor<3x?xi32> to tensor<3x?xui32>
  return %merged, %kept, %bits : tensor<3x5xf32>, tensor<?x5xf32>, tensor<3x?xui32>
}

// CHECK-LABEL: func @cast_into_insert(
//  CHECK-NEXT:   %inserted = tensor.insert %arg1 into %arg0[%arg2] : tensor<7xf32>
//  CHECK-NEXT:   %cast = tensor.cast %inserted : tensor<7xf32> to tensor<?xf32>
//  CHECK-NEXT:   return %cast : tensor<?xf32>
func.func @cast_into_insert(%t: tensor<7xf32>, %x: f32, %i: index) -> tensor<?xf32> {
  %loose = tensor.cast %t : tensor<7xf32> to tensor<?xf32>
  %r = tensor.insert %x into %loose[%i] : tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @concat(
//  CHECK-NEXT:   %cast = tensor.cast %arg0 : tensor<2x?xi8> to tensor<2x5xi8>
//  CHECK-NEXT:   %concat = tensor.concat dim(0) %cast, %arg1 : (tensor<2x5xi8>, tensor<3x5xi8>) -> tensor<5x5xi8>
//  CHECK-NEXT:   %cast_0 = tensor.cast %concat : tensor<5x5xi8> to tensor<?x?xi8>
//  CHECK-NEXT:   %cast_1 = tensor.cast %arg1 : tensor<3x5xi8> to tensor<?x5xi8>
//  CHECK-NEXT:   return %cast_0, %cast_1 : tensor<?x?xi8>, tensor<?x5xi8>
func.func @concat(%a: tensor<2x?xi8>, %b: tensor<3x5xi8>) -> (tensor<?x?xi8>, tensor<?x5xi8>) {
  %two = tensor.concat dim(0) %a, %b : (tensor<2x?xi8>, tensor<3x5xi8>) -> tensor<?x?xi8>
  %one = tensor.concat dim(0) %b : (tensor<3x5xi8>) -> tensor<?x5xi8>
  return %two, %one : tensor<?x?xi8>, tensor<?x5xi8>
}

// CHECK-LABEL: func @known_elements(
//  CHECK-NEXT:   %c0_i32 = arith.constant 0 : i32
//  CHECK-NEXT:   %c21_i32 = arith.constant 21 : i32
//  CHECK-NEXT:   %c0 = arith.constant 0 : index
//  CHECK-NEXT:   %c2 = arith.constant 2 : index
//  CHECK-NEXT{LITERAL}:   %cst = arith.constant dense<[[10, 11], [12, 13]]> : tensor<2x2xi32>
//  CHECK-NEXT:   %c12_i32 = arith.constant 12 : i32
//  CHECK-NEXT:   %extracted = tensor.extract %cst[%c2, %c0] : tensor<2x2xi32>
//  CHECK-NEXT:   %0 = arith.muli %arg2, %arg2 : index
//  CHECK-NEXT:   return %c12_i32, %extracted, %c21_i32, %c0_i32, %arg1, %0 : i32, i32, i32, i32, i32, index
func.func @known_elements(%t: tensor<9xi32>, %x: i32, %i: index) -> (i32, i32, i32, i32, i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %dense = arith.constant dense<[[10, 11], [12, 13]]> : tensor<2x2xi32>
  %sparse = arith.constant sparse<[[1, 0]], [21]> : tensor<2x2xi32>
  %a = tensor.extract %dense[%c1, %c0] : tensor<2x2xi32>
  %outside = tensor.extract %dense[%c2, %c0] : tensor<2x2xi32>
  %b = tensor.extract %sparse[%c1, %c0] : tensor<2x2xi32>
  %zero = tensor.extract %sparse[%c0, %c1] : tensor<2x2xi32>
  %with = tensor.insert %x into %t[%c2] : tensor<9xi32>
  %c = tensor.extract %with[%c2] : tensor<9xi32>
  %squares = tensor.generate {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<9xindex>
  %d = tensor.extract %squares[%i] : tensor<9xindex>
  return %a, %outside, %b, %zero, %c, %d : i32, i32, i32, i32, i32, index
}

// CHECK-LABEL: func @known_sizes(
//  CHECK-NEXT:   %c2 = arith.constant 2 : index
//  CHECK-NEXT:   %c0 = arith.constant 0 : index
//  CHECK-NEXT:   %extracted = tensor.extract %arg1[%c0] : tensor<1xi32>
//  CHECK-NEXT:   %0 = arith.index_cast %extracted : i32 to index
//  CHECK-NEXT:   %1 = tensor.empty() : tensor<6xf32>
//  CHECK-NEXT:   %cast = tensor.cast %1 : tensor<6xf32> to tensor<?xf32>
//  CHECK-NEXT:   return %arg2, %0, %c2, %cast : index, index, index, tensor<?xf32>
func.func @known_sizes(%t: tensor<?x?xf32>, %shape: tensor<1xi32>, %n: index) -> (index, index, index, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %a = tensor.dim %empty, %c0 : tensor<?xf32>
  %flat = tensor.reshape %t(%shape) : (tensor<?x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %b = tensor.dim %flat, %c0 : tensor<?xf32>
  %c = tensor.rank %t : tensor<?x?xf32>
  %six = tensor.empty(%c6) : tensor<?xf32>
  return %a, %b, %c, %six : index, index, index, tensor<?xf32>
}

// CHECK-LABEL: func @reshapes(
//  CHECK-NEXT:   %c3 = arith.constant 3 : index
//  CHECK-NEXT{LITERAL}:   %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2]] : tensor<2x3x10xf32> into tensor<60xf32>
//  CHECK-NEXT{LITERAL}:   %collapsed_0 = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x10xf32> into tensor<6x10xf32>
//  CHECK-NEXT{LITERAL}:   %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [3, 20] : tensor<60xf32> into tensor<3x20xf32>
//  CHECK-NEXT:   %0 = arith.muli %arg2, %arg3 : index
//  CHECK-NEXT:   %1 = arith.muli %0, %c3 : index
//  CHECK-NEXT{LITERAL}:   %expanded_1 = tensor.expand_shape %arg1 [[0, 1]] output_shape [%1, 5] : tensor<?xf32> into tensor<?x5xf32>
//  CHECK-NEXT:   return %collapsed_0, %expanded_1, %expanded : tensor<6x10xf32>, tensor<?x5xf32>, tensor<3x20xf32>
func.func @reshapes(%t: tensor<2x3x10xf32>, %d: tensor<?xf32>, %m: index, %n: index) -> (tensor<6x10xf32>, tensor<?x5xf32>, tensor<3x20xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x10xf32> into tensor<60xf32>
  %direct = tensor.expand_shape %flat [[0, 1]] output_shape [6, 10] : tensor<60xf32> into tensor<6x10xf32>
  %across = tensor.expand_shape %flat [[0, 1]] output_shape [3, 20] : tensor<60xf32> into tensor<3x20xf32>
  %many = tensor.expand_shape %d [[0, 1, 2, 3]] output_shape [%m, 3, %n, 5] : tensor<?xf32> into tensor<?x3x?x5xf32>
  %few = tensor.collapse_shape %many [[0, 1, 2], [3]] : tensor<?x3x?x5xf32> into tensor<?x5xf32>
  return %direct, %few, %across : tensor<6x10xf32>, tensor<?x5xf32>, tensor<3x20xf32>
}

// CHECK-LABEL: func @dynamic_factors_may_differ(
//  CHECK-NEXT{LITERAL}:   %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
//  CHECK-NEXT{LITERAL}:   %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
//  CHECK-NEXT:   return %expanded : tensor<?x?xf32>
func.func @dynamic_factors_may_differ(%t: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func @slices(
//  CHECK-NEXT:   %c9 = arith.constant 9 : index
//  CHECK-NEXT:   %extracted_slice = tensor.extract_slice %arg0[3, %arg2] [1, 3] [1, 1] : tensor<8x8xf32> to tensor<3xf32>
//  CHECK-NEXT:   %cast = tensor.cast %extracted_slice : tensor<3xf32> to tensor<?xf32>
//  CHECK-NEXT:   %extracted_slice_0 = tensor.extract_slice %arg0[0, 0] [1, %c9] [1, 1] : tensor<8x8xf32> to tensor<?xf32>
//  CHECK-NEXT:   return %cast, %extracted_slice_0, %arg0, %arg1 : tensor<?xf32>, tensor<?xf32>, tensor<8x8xf32>, tensor<?xf32>
func.func @slices(%t: tensor<8x8xf32>, %row: tensor<?xf32>, %i: index) -> (tensor<?xf32>, tensor<?xf32>, tensor<8x8xf32>, tensor<?xf32>) {
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %static = tensor.extract_slice %t[%c3, %i] [1, %c3] [1, 1] : tensor<8x8xf32> to tensor<?xf32>
  %overrun = tensor.extract_slice %t[0, 0] [1, %c9] [1, 1] : tensor<8x8xf32> to tensor<?xf32>
  %part = tensor.extract_slice %t[%i, 0] [2, 2] [1, 1] : tensor<8x8xf32> to tensor<2x2xf32>
  %back = tensor.insert_slice %part into %t[%i, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<8x8xf32>
  %with = tensor.insert_slice %row into %t[1, 0] [1, %i] [1, 1] : tensor<?xf32> into tensor<8x8xf32>
  %again = tensor.extract_slice %with[1, 0] [1, %i] [1, 1] : tensor<8x8xf32> to tensor<?xf32>
  return %static, %overrun, %back, %again : tensor<?xf32>, tensor<?xf32>, tensor<8x8xf32>, tensor<?xf32>
}

// CHECK-LABEL: func @pads(
//  CHECK-NEXT:   %padded = tensor.pad %arg0 low[2] high[1] {
//  CHECK-NEXT:   ^bb0(%arg3: index):
//  CHECK-NEXT:     tensor.yield %arg1 : f32
//  CHECK-NEXT:   } : tensor<4xf32> to tensor<7xf32>
//  CHECK-NEXT:   %cast = tensor.cast %padded : tensor<7xf32> to tensor<?xf32>
//  CHECK-NEXT:   %padded_0 = tensor.pad %arg0 low[1] high[1] {
//  CHECK-NEXT:   ^bb0(%arg3: index):
//  CHECK-NEXT:     tensor.yield %arg1 : f32
//  CHECK-NEXT:   } : tensor<4xf32> to tensor<6xf32>
//  CHECK-NEXT:   %padded_1 = tensor.pad %arg0 low[1] high[4] {
//  CHECK-NEXT:   ^bb0(%arg3: index):
//  CHECK-NEXT:     tensor.yield %arg1 : f32
//  CHECK-NEXT:   } : tensor<4xf32> to tensor<9xf32>
//  CHECK-NEXT:   %padded_2 = tensor.pad %padded_0 low[0] high[3] {
//  CHECK-NEXT:   ^bb0(%arg3: index):
//  CHECK-NEXT:     tensor.yield %arg2 : f32
//  CHECK-NEXT:   } : tensor<6xf32> to tensor<9xf32>
//  CHECK-NEXT:   return %cast, %padded_1, %padded_2 : tensor<?xf32>, tensor<9xf32>, tensor<9xf32>
func.func @pads(%t: tensor<4xf32>, %x: f32, %y: f32) -> (tensor<?xf32>, tensor<9xf32>, tensor<9xf32>) {
  %c2 = arith.constant 2 : index
  %static = tensor.pad %t low[%c2] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<?xf32>
  %once = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  %twice = tensor.pad %once low[0] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<9xf32>
  %other = tensor.pad %once low[0] high[3] {
  ^bb0(%i: index):
    tensor.yield %y : f32
  } : tensor<6xf32> to tensor<9xf32>
  return %static, %twice, %other : tensor<?xf32>, tensor<9xf32>, tensor<9xf32>
}

// CHECK-LABEL: func @pad_each_dimension_in_turn(
//  CHECK-NEXT:   %cst = arith.constant 0.000000e+00 : f32
//  CHECK-NEXT:   %extracted_slice = tensor.extract_slice %arg0[3, 7] [%arg1, %arg2] [1, 1] : tensor<32x32xf32> to tensor<?x?xf32>
//  CHECK-NEXT:   %padded = tensor.pad %extracted_slice low[0, 0] high[%arg3, %arg4] {
//  CHECK-NEXT:   ^bb0(%arg5: index, %arg6: index):
//  CHECK-NEXT:     tensor.yield %cst : f32
//  CHECK-NEXT:   } : tensor<?x?xf32> to tensor<6x5xf32>
//  CHECK-NEXT:   return %padded : tensor<6x5xf32>
func.func @pad_each_dimension_in_turn(%t: tensor<32x32xf32>, %m: index, %n: index, %p: index, %q: index) -> tensor<6x5xf32> {
  %zero = arith.constant 0.0 : f32
  %rows = tensor.extract_slice %t[3, 0] [%m, 32] [1, 1] : tensor<32x32xf32> to tensor<?x32xf32>
  %tall = tensor.pad %rows low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<?x32xf32> to tensor<6x32xf32>
  %columns = tensor.extract_slice %tall[0, 7] [6, %n] [1, 1] : tensor<6x32xf32> to tensor<6x?xf32>
  %wide = tensor.pad %columns low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<6x?xf32> to tensor<6x5xf32>
  return %wide : tensor<6x5xf32>
}

// The load must not move past the store, as it does in mlir-opt.
// CHECK-LABEL: func @generated_from_memory(
//  CHECK-NEXT:   %generated = tensor.generate  {
//  CHECK-NEXT:   ^bb0(%arg3: index):
//  CHECK-NEXT:     %0 = memref.load %arg0[%arg3] : memref<4xf32>
//  CHECK-NEXT:     tensor.yield %0 : f32
//  CHECK-NEXT:   } : tensor<4xf32>
//  CHECK-NEXT:   memref.store %arg1, %arg0[%arg2] : memref<4xf32>
//  CHECK-NEXT:   %extracted = tensor.extract %generated[%arg2] : tensor<4xf32>
//  CHECK-NEXT:   return %extracted : f32
func.func @generated_from_memory(%m: memref<4xf32>, %x: f32, %i: index) -> f32 {
  %snapshot = tensor.generate {
  ^bb0(%k: index):
    %old = memref.load %m[%k] : memref<4xf32>
    tensor.yield %old : f32
  } : tensor<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  %r = tensor.extract %snapshot[%i] : tensor<4xf32>
  return %r : f32
}
