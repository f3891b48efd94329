// RUN: transform-opt %s --split-input-file --verify-diagnostics | transform-opt --split-input-file | FileCheck %s

//      CHECK: module @outer attributes {my.version = 3 : i32} {
// CHECK-NEXT:   %0:2 = unrealized_conversion_cast %1 : i64 to i32, i32
// CHECK-NEXT:   %1 = unrealized_conversion_cast to i64 {origin}
// CHECK-NEXT:   module {
// CHECK-NEXT:   }
module @outer attributes {my.version = 3 : i32} {
  %low, %high = builtin.unrealized_conversion_cast %whole : i64 to i32, i32
  %whole = unrealized_conversion_cast to i64 {origin}
  module {}
}

// -----

// expected-error @below {{can only contain attributes with dialect-prefixed names, found: 'version'}}
module attributes {version = 3} {}

// -----

// expected-note @below {{see existing symbol definition here}}
module @twin {}
// expected-error @below {{redefinition of symbol named 'twin'}}
module @twin {}
