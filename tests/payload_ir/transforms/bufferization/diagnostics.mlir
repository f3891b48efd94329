// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries explain-copies" --split-input-file --verify-diagnostics
// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries" --explain-copies --split-input-file --verify-diagnostics
// RUN: transform-opt %s --one-shot-bufferize="bufferize-function-boundaries explain-copies" --explain-copies --split-input-file --verify-diagnostics

func.func @read_later(%x: f32, %y: f32, %i: index) -> (tensor<4xf32>, f32) {
  // expected-note @below {{the definition: result #0 of 'tensor.splat'}}
  %t = tensor.splat %x : tensor<4xf32>
  // expected-remark @below {{copied operand #1 of 'tensor.insert': 'tensor.insert' would overwrite result #0 of 'tensor.splat', which 'tensor.extract' reads later}}
  // expected-note @below {{the write: operand #1 of 'tensor.insert'}}
  %new = tensor.insert %y into %t[%i] : tensor<4xf32>
  // expected-note @below {{the later read: operand #0 of 'tensor.extract'}}
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// -----

func.func @constant(%x: f32) -> tensor<4xf32> {
  // expected-note @below {{the definition}}
  %t = arith.constant dense<0.0> : tensor<4xf32>
  // expected-remark @below {{allocated a new buffer for operand #1 of 'linalg.fill': 'linalg.fill' would write to result #0 of 'arith.constant', which is read-only}}
  // expected-note @below {{the write}}
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @layout(%t: tensor<2x2xf32>) -> tensor<4xf32> {
  // expected-remark @below {{'tensor.collapse_shape' needs the elements to be contiguous}}
  %r = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @new_buffer_each_time(%t: tensor<4xf32>, %x: f32, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%carried = %t) -> tensor<4xf32> {
    %new = tensor.splat %x : tensor<4xf32>
    // expected-error @below {{Yield operand #0 is not equivalent to the corresponding iter bbArg}}
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

func.func @two_spaces(%p: i1) -> tensor<4xf32> {
  %near = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  %far = bufferization.alloc_tensor() : tensor<4xf32>
  // expected-error @below {{inconsistent memory space on true/false operands}}
  // expected-error @below {{failed to bufferize op}}
  %r = arith.select %p, %near, %far : tensor<4xf32>
  return %r : tensor<4xf32>
}
