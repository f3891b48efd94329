// RUN: transform-opt %s --transform-interpreter --verify-diagnostics

!param = !transform.param<i64>
!op = !transform.any_op

func.func @f(%image: tensor<1x8x5xf16>, %filter: tensor<2x5x2xf16>, %init: tensor<1x3x2xf32>) {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%image, %filter : tensor<1x8x5xf16>, tensor<2x5x2xf16>) outs(%init : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %conv = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!op) -> !op
    transform.match.structured %conv : !op {
    ^bb0(%s: !op):
      %inputs = transform.match.structured.num_inputs %s : (!op) -> !param
      // expected-remark @below {{2 : i64}}
      transform.debug.emit_param_as_remark %inputs : !param
      %inits = transform.match.structured.num_inits %s : (!op) -> !param
      // expected-remark @below {{1 : i64}}
      transform.debug.emit_param_as_remark %inits : !param
      %image = transform.match.structured.input %s[0] : (!op) -> !transform.any_value
      %width = transform.match.structured.elemental_bitwidth %image : (!transform.any_value) -> !param
      // expected-remark @below {{16 : i64}}
      transform.debug.emit_param_as_remark %width : !param
      %roles:8 = transform.match.structured.classify_convolution_dims %s
        : (!op) -> (!param, !param, !param, !param, !param, !param, !param, !param)
      %all = transform.merge_handles %roles#0, %roles#1, %roles#2, %roles#3, %roles#4, %roles#5 : !param
      // expected-remark @below {{0 : i64, 1 : i64, 2 : i64, 3 : i64, 4 : i64}}
      transform.debug.emit_param_as_remark %all : !param
      // expected-remark @below {{2 : i64}}
      transform.debug.emit_param_as_remark %roles#6 : !param
      // expected-remark @below {{3 : i64}}
      transform.debug.emit_param_as_remark %roles#7 : !param
    }
    transform.yield
  }
}
