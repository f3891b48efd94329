// RUN: transform-opt %s --split-input-file --verify-diagnostics | transform-opt --split-input-file | FileCheck %s

// CHECK: func.func private @scale(f32 {my.unit}, i8) -> (f32 {my.rounded}) attributes {no_inline}
func.func private @scale(f32 {my.unit}, i8) -> (f32 {my.rounded}) attributes {no_inline}

// CHECK-LABEL: func.func @calls(%arg0: f32, %arg1: i8) -> (f32, (f32, i8) -> f32) {
//  CHECK-NEXT:   %0 = call @scale(%arg0, %arg1) {no_inline} : (f32, i8) -> f32
//  CHECK-NEXT:   %f = constant @scale : (f32, i8) -> f32
//  CHECK-NEXT:   %1 = call_indirect %f(%0, %arg1) : (f32, i8) -> f32
//  CHECK-NEXT:   return %1, %f : f32, (f32, i8) -> f32
func.func @calls(%x: f32, %by: i8) -> (f32, (f32, i8) -> f32) {
  %once = func.call @scale(%x, %by) {no_inline} : (f32, i8) -> f32
  %scale = func.constant @scale : (f32, i8) -> f32
  %twice = func.call_indirect %scale(%once, %by) : (f32, i8) -> f32
  func.return %twice, %scale : f32, (f32, i8) -> f32
}

// -----

func.func @calls_nothing() {
  // expected-error @below {{'absent' does not reference a valid function}}
  call @absent() : () -> ()
  return
}

// -----

func.func @calls_itself_wrongly(%x: f32) {
  // expected-error @below {{incorrect number of operands for callee}}
  call @calls_itself_wrongly() : () -> ()
  return
}

// -----

func.func @passes_another_type(%x: f32, %y: i8) {
  // expected-error @below {{expected operand type 'f32', but provided 'i8' for operand number 0}}
  call @passes_another_type(%y, %y) : (i8, i8) -> ()
  return
}

// -----

func.func @returns_another_type(%x: f32) -> f64 {
  // expected-error @below {{type of return operand 0 ('f32') doesn't match function result type ('f64')}}
  return %x : f32
}

// -----

// expected-error @below {{symbol declaration cannot have public visibility}}
func.func @nowhere()
