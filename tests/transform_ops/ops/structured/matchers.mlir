// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics

func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x5xf16>, %c: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  %s = linalg.exp ins(%r : tensor<2x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  return %s : tensor<2x5xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %found:4 = transform.match.structured failures(suppress) %op : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.any_op, !transform.param<i64>) {
    ^bb0(%s: !transform.any_op):
      transform.match.structured.body %s {contraction = ["arith.mulf", "arith.addf"]} : !transform.any_op
      transform.match.structured.input %s[all] {projected_permutation} : !transform.any_op
      %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %s : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      %sizes = transform.match.structured.dim %s[except(-1)] {parallel} : (!transform.any_op) -> !transform.param<i64>
      %user = transform.match.structured.result %s[-1] single : (!transform.any_op) -> !transform.any_op
      transform.match.structured.body %s {elementwise} : !transform.any_op
      %unreached = transform.match.structured.rank %s : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %k, %sizes, %user, %unreached : !transform.param<i64>, !transform.param<i64>, !transform.any_op, !transform.param<i64>
    }
    transform.match.operation_name %found#2 ["linalg.exp"] : !transform.any_op
    %count = transform.num_associations %found#3 : (!transform.param<i64>) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %found#0 : !transform.param<i64>
    // expected-remark @below {{2 : i64, 5 : i64}}
    transform.debug.emit_param_as_remark %found#1 : !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>
    transform.yield
  }
}

// -----

func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x5xf16>, %c: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  %s = linalg.exp ins(%r : tensor<2x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  return %s : tensor<2x5xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{not a passthrough}}
      transform.match.structured.body %s {passthrough} : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x5xf16>, %c: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  %s = linalg.exp ins(%r : tensor<2x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  return %s : tensor<2x5xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{the indexing map for input #0 is not a permutation}}
      transform.match.structured.input %s[0] {permutation} : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x5xf16>, %c: tensor<2x5xf16>) -> tensor<2x5xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  %s = linalg.exp ins(%r : tensor<2x5xf16>) outs(%c : tensor<2x5xf16>) -> tensor<2x5xf16>
  return %s : tensor<2x5xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{output(init) #0 is not produced by an operation}}
      transform.match.structured.init %s[0] : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{only one of {"reduction_position", "passthrough", "elementwise", "contraction"} is allowed}}
      transform.match.structured.body %s {passthrough, elementwise} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{expects "contraction" to contain two elements}}
      transform.match.structured.body %s {contraction = ["arith.mulf"]} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{"permutation" and "projected_permutation" are mutually exclusive}}
      transform.match.structured.input %s[0] {permutation, projected_permutation} : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{cannot bind multiple inputs/inits to the same value}}
      transform.match.structured.input %s[0, 1] : (!transform.any_op) -> !transform.any_value
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{'any' and 'single' are mutually exclusive}}
      transform.match.structured.result %s[0] any single : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{expected predicate to apply to the surrounding structured op}}
      transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
    }
    transform.yield
  }
}

// -----

func.func @unary(%a: tensor<2xf32>) -> tensor<2xf32> {
  // expected-note @below {{while considering DPS inputs of this payload operation}}
  %r = linalg.exp ins(%a : tensor<2xf32>) outs(%a : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%s: !transform.any_op):
      // expected-error @below {{position overflow 1}}
      transform.match.structured.input %s[1] : !transform.any_op
    }
    transform.yield
  }
}
