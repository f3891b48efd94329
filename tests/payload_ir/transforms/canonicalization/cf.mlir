// RUN: transform-opt %s --allow-unregistered-dialect --canonicalize=test-convergence | FileCheck %s
// RUN: transform-opt %s --allow-unregistered-dialect --canonicalize=region-simplify=aggressive | FileCheck %s --check-prefix=MERGED
// RUN: transform-opt %s --allow-unregistered-dialect --canonicalize=disable-patterns=cf.assert | FileCheck %s --check-prefix=KEPT

// CHECK-LABEL: func @known_conditions(
//  CHECK-NEXT:   return %arg1
//  KEPT-LABEL: func @known_conditions(
//        KEPT:   cf.assert
//   KEPT-NEXT:   return %arg1
func.func @known_conditions(%a: i8, %b: i8) -> i8 {
  %yes = arith.constant true
  %key = arith.constant -2 : i8
  cf.assert %yes, "holds"
  cf.cond_br %yes, ^choose, ^end(%a : i8)
^choose:
  cf.switch %key : i8, [default: ^end(%a : i8), 254: ^end(%b : i8)]
^end(%result: i8):
  return %result : i8
}

// CHECK-LABEL: func @diamond(
//  CHECK-NEXT:   %0 = arith.select %arg0, %arg1, %arg2
//  CHECK-NEXT:   return %0
func.func @diamond(%go: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %go, ^left, ^right(%b : i8)
^left:
  cf.br ^end(%a : i8)
^right(%passed: i8):
  cf.br ^end(%passed : i8)
^end(%result: i8):
  return %result : i8
}

// CHECK-LABEL: func @counter_that_nothing_reads(
//   CHECK-NOT:   arith.addi
//       CHECK: ^bb1:
func.func @counter_that_nothing_reads(%start: i8) {
  cf.br ^loop(%start : i8)
^loop(%count: i8):
  %next = arith.addi %count, %start : i8
  %more = "my.poll"() : () -> i1
  cf.cond_br %more, ^loop(%next : i8), ^end
^end:
  return
}

// CHECK-LABEL: func @endless_ring(
//       CHECK:   cf.br ^bb1
func.func @endless_ring(%go: i1) {
  cf.cond_br %go, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: func @same_but_for_a_value(
// CHECK-COUNT-2: my.show
// MERGED-LABEL: func @same_but_for_a_value(
//  MERGED-NEXT:   %0 = arith.select %arg0, %arg1, %arg2
//  MERGED-NEXT:   "my.show"(%0, %0)
//  MERGED-NEXT:   return
func.func @same_but_for_a_value(%go: i1, %a: i8, %b: i8) {
  cf.cond_br %go, ^left, ^right
^left:
  "my.show"(%a, %a) : (i8, i8) -> ()
  return
^right:
  "my.show"(%b, %b) : (i8, i8) -> ()
  return
}

// CHECK-LABEL: func @cast_there_and_back(
//  CHECK-NEXT:   %0 = call @cast_there_and_back(%arg0)
func.func @cast_there_and_back(%whole: i64) -> i64 {
  %low, %high = builtin.unrealized_conversion_cast %whole : i64 to i32, i32
  %back = builtin.unrealized_conversion_cast %low, %high : i32, i32 to i64
  %self = constant @cast_there_and_back : (i64) -> i64
  %result = call_indirect %self(%back) : (i64) -> i64
  return %result : i64
}
