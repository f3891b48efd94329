// RUN: transform-opt %s --split-input-file --verify-diagnostics

func.func @the_definition_is_wrong() -> tensor<4xf32> {
  // expected-error @below {{'tensor.empty' op invalid kind of type specified}}
  %0 = tensor.empty() : memref<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @either_may_be_wrong() -> tensor<4xf32> {
  // expected-note @below {{prior use here}}
  %0 = tensor.empty() : tensor<8xf32>
  // expected-error @below {{expects different type than prior uses}}
  return %0 : tensor<4xf32>
}
