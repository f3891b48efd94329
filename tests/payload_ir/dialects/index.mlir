// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt - | FileCheck %s

// CHECK-LABEL: func.func @arithmetic(
// CHECK-NEXT: %0 = index.add %arg0, %arg1
// CHECK-NEXT: %1 = index.mul %arg0, %arg1
// CHECK-NEXT: %2 = index.maxs %arg0, %arg1
// CHECK-NEXT: %3 = index.maxu %arg0, %arg1
// CHECK-NEXT: %4 = index.mins %arg0, %arg1
// CHECK-NEXT: %5 = index.minu %arg0, %arg1
// CHECK-NEXT: %6 = index.and %arg0, %arg1
// CHECK-NEXT: %7 = index.or %arg0, %arg1
// CHECK-NEXT: %8 = index.xor %arg0, %arg1
// CHECK-NEXT: %9 = index.sub %arg0, %arg1
// CHECK-NEXT: %10 = index.shl %arg0, %arg1
// CHECK-NEXT: %11 = index.shrs %arg0, %arg1
// CHECK-NEXT: %12 = index.shru %arg0, %arg1
// CHECK-NEXT: %13 = index.divs %arg0, %arg1
// CHECK-NEXT: %14 = index.divu %arg0, %arg1
// CHECK-NEXT: %15 = index.ceildivs %arg0, %arg1
// CHECK-NEXT: %16 = index.ceildivu %arg0, %arg1
// CHECK-NEXT: %17 = index.floordivs %arg0, %arg1
// CHECK-NEXT: %18 = index.rems %arg0, %arg1
// CHECK-NEXT: %19 = index.remu %arg0, %arg1
func.func @arithmetic(%a: index, %b: index) {
  %r0 = index.add %a, %b
  %r1 = index.mul %a, %b
  %r2 = index.maxs %a, %b
  %r3 = index.maxu %a, %b
  %r4 = index.mins %a, %b
  %r5 = index.minu %a, %b
  %r6 = index.and %a, %b
  %r7 = index.or %a, %b
  %r8 = index.xor %a, %b
  %r9 = index.sub %a, %b
  %r10 = index.shl %a, %b
  %r11 = index.shrs %a, %b
  %r12 = index.shru %a, %b
  %r13 = index.divs %a, %b
  %r14 = index.divu %a, %b
  %r15 = index.ceildivs %a, %b
  %r16 = index.ceildivu %a, %b
  %r17 = index.floordivs %a, %b
  %r18 = index.rems %a, %b
  %r19 = index.remu %a, %b
  return
}

// CHECK-LABEL: func.func @others(
// CHECK-NEXT: %idx7 = index.constant 7
// CHECK-NEXT: %idx-7 = index.constant {tag} -7
// CHECK-NEXT: %true = index.bool.constant true
// CHECK-NEXT: %false = index.bool.constant false
// CHECK-NEXT: %0 = index.sizeof
// CHECK-NEXT: %1 = index.casts %arg0 : index to i32
// CHECK-NEXT: %2 = index.castu %arg1 : ui16 to index
// CHECK-NEXT: %3 = index.cmp eq(%arg0, %arg0)
// CHECK-NEXT: %4 = index.cmp slt(%arg0, %arg0)
// CHECK-NEXT: %5 = index.cmp uge(%arg0, %arg0)
func.func @others(%a: index, %n: ui16) {
  %r0 = index.constant 7
  %r1 = index.constant {tag} -7
  %r2 = index.bool.constant true
  %r3 = index.bool.constant false
  %r4 = index.sizeof
  %r5 = index.casts %a : index to i32
  %r6 = index.castu %n : ui16 to index
  %r7 = index.cmp eq(%a, %a)
  %r8 = index.cmp slt(%a, %a)
  %r9 = index.cmp uge(%a, %a)
  return
}
