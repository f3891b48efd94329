// RUN: transform-opt %s --split-input-file --verify-diagnostics | FileCheck %s

!op = !transform.any_op
!size = !transform.param<i64>

// CHECK-LABEL: func.func @selected_in_the_script
// CHECK: scf.for
// CHECK: linalg.fill {{.*}} -> tensor<4xf32>
func.func @selected_in_the_script(%t: tensor<16xf32>, %x: f32) -> tensor<16xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<16xf32>) -> tensor<16xf32>
  return %r : tensor<16xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    // CHECK: transform.tune.knob<"size"> = 4 : i64 from options = [2, 4] -> !transform.param<i64>
    %size = transform.tune.knob<"size"> = 4 from options = [2, 4] -> !size
    // CHECK: transform.tune.alternatives<"how"> selected_region = 1 -> !transform.any_op {
    %tile = transform.tune.alternatives<"how"> selected_region = 1 -> !op {
      %unreached = transform.tune.knob<"unreached"> options = [1, 2] -> !size
      transform.yield %fill : !op
    }, {
      %tiled, %loop = transform.structured.tile_using_for %fill tile_sizes [%size] : (!op, !size) -> (!op, !op)
      transform.yield %tiled : !op
    }
    %one = transform.param.constant 1 : i64 -> !size
    transform.tune.alternatives<"follows"> selected_region = %one : !size {
      transform.debug.emit_remark_at %tile, "first" : !op
    }, {
      // expected-remark @below {{4 : i64}}
      transform.debug.emit_param_as_remark %size : !size
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{non-deterministic choice "coin" is only resolved through providing a `selected` attr; its options are true, false}}
    %coin = transform.tune.knob<"coin"> options = [true, false] -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{choice "way" is only resolved through providing a `selected_region` attr/param; its options are 0, 1}}
    transform.tune.alternatives<"way"> {
      transform.yield
    }, {
      transform.yield
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %two = transform.param.constant 2 : i64 -> !transform.any_param
    // expected-error @below {{specifies region at index 2 while op has only 1 regions}}
    transform.tune.alternatives<"way"> selected_region = %two : !transform.any_param {
      transform.yield
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{provided `selected` attribute is not an element of `options` array of attributes}}
    %size = transform.tune.knob<"size"> = 3 from options = [2, 4] -> !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %r = transform.tune.alternatives<"way"> selected_region = 0 -> !transform.any_op {
      // expected-error @below {{expected terminator to have as many operands as the parent op has results}}
      transform.yield
    }
    transform.yield
  }
}
