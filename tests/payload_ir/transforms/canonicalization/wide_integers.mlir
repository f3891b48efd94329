// RUN: transform-opt %s --canonicalize | transform-opt | FileCheck %s

// No fold makes a constant that is too wide to be read back.
// CHECK-LABEL: @too_wide
// CHECK: arith.divui {{.*}} : i16000000
// CHECK: arith.extsi {{.*}} to vector<2xi8193>
func.func @too_wide() -> (i16000000, vector<2xi8193>) {
  %ones = arith.constant -1 : i8
  %three = arith.constant 3 : i8
  %a = arith.extsi %ones : i8 to i16000000
  %b = arith.extsi %three : i8 to i16000000
  %quotient = arith.divui %a, %b : i16000000
  %pair = arith.constant dense<[1, 2]> : vector<2xi8>
  %wide = arith.extsi %pair : vector<2xi8> to vector<2xi8193>
  return %quotient, %wide : i16000000, vector<2xi8193>
}

// CHECK-LABEL: @widest
// CHECK-NEXT: arith.constant 363582711873138643{{[0-9]+}} : i8192
func.func @widest() -> i8192 {
  %ones = arith.constant -1 : i8
  %three = arith.constant 3 : i8
  %a = arith.extsi %ones : i8 to i8192
  %b = arith.extsi %three : i8 to i8192
  %quotient = arith.divui %a, %b : i8192
  return %quotient : i8192
}
