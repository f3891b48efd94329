// RUN: transform-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @only_what_both_widths_agree_on
// CHECK: %0 = index.divu %idx4294967296, %idx4
// CHECK-NEXT: return %idx4294967300, %0
func.func @only_what_both_widths_agree_on() -> (index, index) {
  %big = index.constant 4294967296
  %four = index.constant 4
  %0 = index.add %big, %four
  %1 = index.divu %big, %four
  return %0, %1 : index, index
}

// CHECK-LABEL: @gathered
// CHECK: %0 = index.maxs %arg0, %idx6
// CHECK-NEXT: return %0, %true
func.func @gathered(%x: index) -> (index, i1) {
  %four = index.constant 4
  %six = index.constant 6
  %0 = index.maxs %six, %x
  %1 = index.maxs %0, %four
  %2 = index.cmp sgt(%1, %four)
  return %1, %2 : index, i1
}

// CHECK-LABEL: @a_difference_may_wrap
// CHECK: %0 = index.sub
// CHECK-NEXT: index.cmp eq(%arg0, %arg1)
// CHECK-NEXT: index.cmp ugt(%0, %idx0)
func.func @a_difference_may_wrap(%x: index, %y: index) -> (i1, i1) {
  %zero = index.constant 0
  %0 = index.sub %x, %y
  %1 = index.cmp eq(%0, %zero)
  %2 = index.cmp ugt(%0, %zero)
  return %1, %2 : i1, i1
}
