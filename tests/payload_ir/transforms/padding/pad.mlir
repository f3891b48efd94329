// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @row_max
// CHECK: arith.constant 0xFF800000 : f32
// CHECK: tensor<3x5xf32> to tensor<3x8xf32>
func.func @row_max(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @finite_max
// CHECK: arith.constant -3.40282347E+38 : f32
func.func @finite_max(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old fastmath<ninf> : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sum_of_exponentials
// CHECK: arith.constant 0xFF800000 : f32
func.func @sum_of_exponentials(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %e = math.exp %in : f32
      %new = arith.addf %e, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @obeyed
// CHECK: arith.constant 7.000000e+00 : f32
// CHECK: linalg.copy
func.func @obeyed(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1], padding_values = ["7.0"], copy_back_op = "linalg.copy"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @last_element(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{target op}}
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.negf %in : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no padding value is known to be neutral for the reduction over dimension 1}}
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @zero_multiple(%x: tensor<3x5xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce ins(%x : tensor<3x5xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
    (%in: f32, %old: f32) {
      %new = arith.maximumf %in, %old : f32
      linalg.yield %new : f32
    }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expects pad_to_multiple_of to contain positive integers}}
    transform.structured.pad %op pad_to_multiple_of [0] {padding_dimensions = [1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @divisor
// CHECK: arith.constant 0 : i32
// CHECK: tensor.pad %arg0
// CHECK: arith.constant 1 : i32
// CHECK: tensor.pad %arg1
func.func @divisor(%x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.div ins(%x, %y : tensor<3xi32>, tensor<3xi32>) outs(%x : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The image grows by as much as the output does.
// CHECK-LABEL: @window
// CHECK: linalg.conv_1d ins({{.*}} : tensor<10xf32>, tensor<3xf32>) outs({{.*}} : tensor<8xf32>)
func.func @window(%x: tensor<7xf32>, %w: tensor<3xf32>, %y: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.conv_1d ins(%x, %w : tensor<7xf32>, tensor<3xf32>) outs(%y : tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @unbounded(%x: tensor<?xf32>) -> tensor<?xf32> {
  // expected-note @below {{target op}}
  %r = linalg.exp ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{dimension 0 is dynamic and has no known upper bound}}
    transform.structured.pad %op {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @lookup(%table: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%y : tensor<3xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %new = tensor.extract %table[%i] : tensor<3xf32>
    linalg.yield %new : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{tensor.extract in its body may be undefined past the end of dimension 0}}
    transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = [0.0 : f32]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The loop is too short for one full tile, but the kernel that the script asks for has that size.
// CHECK-LABEL: @padded_to_the_tile_size
// CHECK: linalg.exp ins(%{{.*}} : tensor<8xf32>)
func.func @padded_to_the_tile_size(%a: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.exp ins(%a : tensor<3xf32>) outs(%a : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.structured.pad %tile {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
