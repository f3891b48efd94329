// RUN: transform-opt %s --split-input-file --verify-diagnostics | transform-opt --split-input-file | FileCheck %s

// CHECK-LABEL: func @branches(
//  CHECK-NEXT:   cf.assert %arg0, "must \22hold\22"
//  CHECK-NEXT:   cf.cond_br %arg0 weights([9, 1]), ^bb1(%arg1 : i8), ^bb2
//  CHECK-NEXT: ^bb1(%0: i8):
//  CHECK-NEXT:   cf.switch %0 : i8, [
//  CHECK-NEXT:     default: ^bb2,
//  CHECK-NEXT:     255: ^bb1(%arg1 : i8),
//  CHECK-NEXT:     7: ^bb3
//  CHECK-NEXT:   ] {hot}
//       CHECK:   cf.switch %arg1 : i8, [
//  CHECK-NEXT:     default: ^bb3]
//       CHECK:   cf.br ^bb1(%arg1 : i8)
func.func @branches(%go: i1, %byte: i8) {
  cf.assert %go, "must \"hold\""
  cf.cond_br %go weights([9, 1]), ^dispatch(%byte : i8), ^bare
^dispatch(%key: i8):
  cf.switch %key : i8, [default: ^bare, -1: ^dispatch(%byte : i8), 7: ^again] {hot}
^bare:
  cf.switch %byte : i8, [default: ^again]
^again:
  cf.br ^dispatch(%byte : i8)
}

// -----

func.func @three_weights(%go: i1) {
  // expected-error @below {{number of branch weights to match number of successors: 3 vs 2}}
  cf.cond_br %go weights([1, 1, 1]), ^end, ^end
^end:
  return
}

// -----

func.func @no_weight(%go: i1) {
  // expected-error @below {{cannot all be zero}}
  cf.cond_br %go weights([0, 0]), ^end, ^end
^end:
  return
}

// -----

func.func @case_passes_too_little(%key: i8) {
  // expected-error @below {{branch has 0 operands for successor #1, but target block has 1}}
  cf.switch %key : i8, [default: ^end(%key : i8), 1: ^end]
^end(%last: i8):
  return
}

// -----

func.func @case_without_number(%key: i8) {
  // expected-error @below {{number of case values (0) should match number of case destinations (1)}}
  "cf.switch"(%key)[^end, ^end] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}

// -----

func.func @float_flag(%key: f32) {
  // expected-error @below {{must be integer}}
  cf.switch %key : f32, [default: ^end, 1: ^end]
^end:
  return
}
