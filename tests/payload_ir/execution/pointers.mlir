// RUN: transform-opt %s --run main | FileCheck %s
// The runtime's functions that take pointers.
// CHECK: sum =
// CHECK-NEXT: tail
// CHECK-NEXT: 3 7 9 1
// CHECK-NEXT: 2195981815 1795975459 1790550484 468055915
// CHECK-NEXT: 1914837113 669991378 429389014 249467210
// CHECK-NEXT: 463281698903 333294251107 144775069335 648628471445
// CHECK-NEXT: 1040609917868442369 -5128217512221411861
llvm.mlir.global internal constant @text("sum = \0A\00tail\00")
llvm.func @printString(!llvm.ptr)
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @printI64(i64)
llvm.func @printNewline()
func.func private @putchar(i32) -> i32
func.func private @rtsrand(i64) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, i64) -> i64
func.func private @rtdrand(!llvm.ptr)

func.func @draw(%generator: !llvm.ptr, %most: i64) {
  affine.for %i = 0 to 4 {
    %number = func.call @rtrand(%generator, %most) : (!llvm.ptr, i64) -> i64
    llvm.call @printI64(%number) : (i64) -> ()
    %space = arith.constant 32 : i32
    %written = func.call @putchar(%space) : (i32) -> i32
  }
  llvm.call @printNewline() : () -> ()
  return
}

func.func @main() {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  %tail = llvm.getelementptr %text[0, 8] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i8>
  %status = llvm.call @puts(%tail) : (!llvm.ptr) -> i32
  %seed = arith.constant 4294967338 : i64
  %generator = call @rtsrand(%seed) : (i64) -> !llvm.ptr
  %small = arith.constant 9 : i64
  call @draw(%generator, %small) : (!llvm.ptr, i64) -> ()
  %large = arith.constant 3000000000 : i64
  call @draw(%generator, %large) : (!llvm.ptr, i64) -> ()
  %word = arith.constant 4294967295 : i64
  call @draw(%generator, %word) : (!llvm.ptr, i64) -> ()
  %wide = arith.constant 1000000000000 : i64
  call @draw(%generator, %wide) : (!llvm.ptr, i64) -> ()
  %all = arith.constant -1 : i64
  call @draw(%generator, %all) : (!llvm.ptr, i64) -> ()
  call @rtdrand(%generator) : (!llvm.ptr) -> ()
  return
}
