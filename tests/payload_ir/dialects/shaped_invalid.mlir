// RUN: transform-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<4x6xf32>) {
  // expected-error @below {{mismatch of result layout}}
  %0 = memref.subview %a[1, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32>
  return
}

// -----

func.func @f(%a: memref<4x6xf32, strided<[8, 1]>>) {
  // expected-error @below {{collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<4x6xf32, strided<[8, 1]>> into memref<24xf32>
  return
}

// -----

func.func @f(%a: memref<?xf32>) {
  // expected-error @below {{rank 0 memrefs}}
  %0 = memref.collapse_shape %a [] : memref<?xf32> into memref<f32>
  return
}

// -----

func.func @f(%a: memref<6xf32>) {
  // expected-error @below {{invalid output shape}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<2x3xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{cast incompatible}}
  %0 = memref.cast %a : memref<4xf32> to memref<4xf32, 1>
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @below {{incorrect number of dynamic sizes, has 1, expected 0}}
  %0 = memref.alloc(%a) : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{incorrect number of indices}}
  %0 = memref.load %a[] : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{does not reference a valid global}}
  %0 = memref.get_global @missing : memref<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{runs out-of-bounds: 4 >= 4}}
  %0 = tensor.extract_slice %a[1] [2] [3] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>) {
  // expected-error @below {{size mismatch}}
  %0 = tensor.extract_slice %a[0, 0] [4, 2] [1, 1] : tensor<4x2xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{dimensions of size 1}}
  %0 = tensor.collapse_shape %a [] : tensor<4xf32> into tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4x1xf32>) {
  // expected-error @below {{must be contiguous}}
  %0 = tensor.collapse_shape %a [[0, 1], []] : tensor<4x1xf32> into tensor<4x1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{does not match inferred shape}}
  %0 = tensor.concat dim(0) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{expected 2 elements, but got 1}}
  %0 = tensor.from_elements %a : tensor<2xf32>
  return
}
