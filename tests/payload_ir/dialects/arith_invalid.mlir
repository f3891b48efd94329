// RUN: transform-opt %s --split-input-file --verify-diagnostics

%lanes = arith.constant dense<[1, 255]> : vector<2xui8>
%elements = arith.constant dense<-1> : tensor<2xsi8>
// expected-error @below {{integer return type must be signless}}
%0 = arith.constant 1 : ui8

// -----

// expected-error @below {{unless it's a vector splat}}
%0 = arith.constant dense<[1, 2]> : vector<[2]xi8>

// -----

func.func @narrowing_extension(%a: i32) {
  // expected-error @below {{are cast incompatible}}
  %0 = arith.extsi %a : i32 to i8
  return
}

// -----

func.func @no_index(%a: i32) {
  // expected-error @below {{are cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}

// -----

func.func @mask_of_another_shape(%mask: vector<2xi1>, %a: vector<3xf32>) {
  // expected-error @below {{same shape}}
  %0 = arith.select %mask, %a, %a : vector<2xi1>, vector<3xf32>
  return
}

// -----

func.func @scalar_exponent(%a: vector<3xf32>, %n: i32) {
  // expected-error @below {{requires the same shape}}
  %0 = math.fpowi %a, %n : vector<3xf32>, i32
  return
}

// -----

func.func @no_rank(%a: tensor<*xi8>) {
  // expected-error @below {{same tensor dimensions}}
  %0 = arith.extsi %a : tensor<*xi8> to tensor<*xi32>
  return
}
