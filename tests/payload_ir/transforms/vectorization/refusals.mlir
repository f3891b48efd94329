// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics

func.func @refused(%a: memref<5x?xf32>, %b: memref<5x?xf32>) {
  // expected-error @below {{dimension 1 is dynamic: give vector_sizes}}
  linalg.copy ins(%a : memref<5x?xf32>) outs(%b : memref<5x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<5x?xf32>, %b: memref<5x?xf32>) {
  // expected-error @below {{dimension 0 has size 5, more than its vector size 4}}
  linalg.copy ins(%a : memref<5x?xf32>) outs(%b : memref<5x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [4, 4] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<5x?xf32>, %b: memref<5x?xf32>) {
  // expected-error @below {{1 vector sizes were given for 2 dimensions}}
  linalg.copy ins(%a : memref<5x?xf32>) outs(%b : memref<5x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [8] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<5x?xf32>, %b: memref<5x?xf32>) {
  // expected-error @below {{which is not positive}}
  linalg.copy ins(%a : memref<5x?xf32>) outs(%b : memref<5x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [8, -2] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<5x?xf32>, %b: memref<5x?xf32>) {
  // expected-error @below {{after the scalable dimension 0 must have size 1}}
  linalg.copy ins(%a : memref<5x?xf32>) outs(%b : memref<5x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [[8], 2] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%x: f32) {
  // expected-error @below {{Unsupported Op, cannot vectorize 'arith.negf'}}
  %y = arith.negf %x : f32
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.negf"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<3x3xi32>, %b: memref<3xi32>) {
  // expected-error @below {{the body must only accumulate into it}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<3x3xi32>) outs(%b : memref<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.subi %x, %old : i32
    linalg.yield %new : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<3x3xi32>) {
  // expected-error @below {{operand #0 may overlap operand #1}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<3x3xi32>) outs(%a : memref<3x3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<3x3xi32>, %b: memref<3x3xi32>) {
  // expected-error @below {{is not a projected permutation}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (2 - i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<3x3xi32>) outs(%b : memref<3x3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: memref<3x3xf32>, %b: memref<2x2xf32>, %c: memref<2x2xf32>) {
  // expected-error @below {{its window slides over more than one dimension}}
  linalg.conv_2d ins(%a, %b : memref<3x3xf32>, memref<2x2xf32>) outs(%c : memref<2x2xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_2d"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: tensor<3xf32>, %v: f32) {
  // expected-error @below {{dimension 0 is padded at its start}}
  %r = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<4xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [4] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: tensor<6xf32>, %b: tensor<2x3xf32>) {
  // expected-error @below {{its vector size must be the tile size}}
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<6xf32> -> tensor<2x3xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op vector_sizes [2, 4] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @refused(%a: tensor<3xf32>, %b: tensor<9xf32>) {
  // expected-error @below {{its strides are not all 1}}
  %r = tensor.insert_slice %a into %b[0] [3] [2] : tensor<3xf32> into tensor<9xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{asked for here}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}
