// RUN: transform-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @wraps_and_rounds
// CHECK-DAG: arith.constant dense<[-56, 101]> : vector<2xi8>
// CHECK-DAG: arith.constant 2.048000e+03 : f16
// CHECK-NOT: arith.add
func.func @wraps_and_rounds() -> (vector<2xi8>, f16) {
  %splat = arith.constant dense<100> : vector<2xi8>
  %list = arith.constant dense<[100, 1]> : vector<2xi8>
  %big = arith.constant 2048.0 : f16
  %one = arith.constant 1.0 : f16
  %0 = arith.addi %splat, %list : vector<2xi8>
  %1 = arith.addf %big, %one : f16
  return %0, %1 : vector<2xi8>, f16
}

// CHECK-LABEL: @a_huge_splat_is_one_number
// CHECK-NEXT: arith.constant dense<9> : tensor<1000000x1000000xi32>
func.func @a_huge_splat_is_one_number() -> tensor<1000000x1000000xi32> {
  %three = arith.constant dense<3> : tensor<1000000x1000000xi32>
  %0 = arith.muli %three, %three : tensor<1000000x1000000xi32>
  return %0 : tensor<1000000x1000000xi32>
}

// CHECK-LABEL: @one_undefined_element_stops_the_fold
// CHECK: arith.floordivsi
// CHECK: arith.shli
func.func @one_undefined_element_stops_the_fold() -> (vector<2xi8>, vector<2xi8>) {
  %a = arith.constant dense<[0, 3]> : vector<2xi8>
  %b = arith.constant dense<[9, 1]> : vector<2xi8>
  %0 = arith.floordivsi %b, %a : vector<2xi8>
  %1 = arith.shli %a, %b : vector<2xi8>
  return %0, %1 : vector<2xi8>, vector<2xi8>
}

// CHECK-LABEL: @poison
// CHECK-NEXT: %0 = ub.poison : i64
// CHECK-NEXT: return %0, %arg0
func.func @poison(%x: i32, %c: i1) -> (i64, i32) {
  %p = ub.poison : i32
  %0 = arith.addi %x, %p : i32
  %1 = arith.extsi %0 : i32 to i64
  %2 = arith.select %c, %p, %x : i32
  return %1, %2 : i64, i32
}

// CHECK-LABEL: @merged_constant_wraps
// CHECK: arith.addi %arg0, %c-56_i8 overflow<nuw> : i8
func.func @merged_constant_wraps(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %c overflow<nsw, nuw> : i8
  return %1 : i8
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: %0 = arith.index_cast %arg0 : index to i16
// CHECK-NEXT: %1 = arith.index_cast %0 : i16 to index
// CHECK-NEXT: return %1, %arg1, %arg2
func.func @round_trips(%n: index, %h: i16, %f: f16) -> (index, i16, f16) {
  %0 = arith.index_cast %n : index to i16
  %1 = arith.index_cast %0 : i16 to index
  %2 = arith.index_cast %h : i16 to index
  %3 = arith.index_cast %2 : index to i16
  %4 = arith.extf %f : f16 to f64
  %5 = arith.truncf %4 : f64 to f16
  return %1, %3, %5 : index, i16, f16
}

// CHECK-LABEL: @rounding_twice
// CHECK-NEXT: arith.sitofp %arg0 : i64 to f32
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: arith.sitofp %arg1 : i16 to bf16
func.func @rounding_twice(%wide: i64, %narrow: i16) -> (bf16, bf16) {
  %0 = arith.sitofp %wide : i64 to f32
  %1 = arith.truncf %0 : f32 to bf16
  %2 = arith.sitofp %narrow : i16 to f32
  %3 = arith.truncf %2 : f32 to bf16
  return %1, %3 : bf16, bf16
}

// CHECK-LABEL: @truncations
// CHECK-NEXT: arith.trunci %arg0 : i64 to i8
// CHECK-NEXT: arith.extui %arg1 : i8 to i16
func.func @truncations(%x: i64, %y: i8) -> (i8, i16) {
  %0 = arith.trunci %x : i64 to i32
  %1 = arith.trunci %0 overflow<nuw> : i32 to i8
  %2 = arith.extui %y : i8 to i32
  %3 = arith.extsi %2 : i32 to i64
  %4 = arith.trunci %3 : i64 to i16
  return %1, %4 : i8, i16
}

// CHECK-LABEL: @signed_zeros
// CHECK: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: return %0, %arg0
func.func @signed_zeros(%x: f32) -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %plus, %x : f32
  %1 = arith.addf %minus, %x : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @negated_choice
// CHECK: %0 = arith.cmpi ule, %arg0, %c9_i32
// CHECK-NEXT: %1 = arith.extui %0 : i1 to i32
func.func @negated_choice(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %0 = arith.cmpi ult, %nine, %x : i32
  %1 = arith.select %0, %zero, %one : i32
  return %1 : i32
}

// CHECK-LABEL: @unused_halves
// CHECK-NEXT: arith.addi %arg0, %arg1
// CHECK-NEXT: arith.muli %arg0, %arg1
func.func @unused_halves(%x: i32, %y: i32) -> (i32, i32) {
  %0:2 = arith.addui_extended %x, %y : i32, i1
  %1:2 = arith.mulsi_extended %x, %y : i32
  return %0#0, %1#0 : i32, i32
}
