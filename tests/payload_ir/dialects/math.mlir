// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt - | FileCheck %s

// CHECK-LABEL: func.func @integers(
// CHECK-NEXT: %0 = math.absi %arg0 : i32
// CHECK-NEXT: %1 = math.ctlz %arg0 : i32
// CHECK-NEXT: %2 = math.cttz %arg0 : i32
// CHECK-NEXT: %3 = math.ctpop %arg0 : i32
// CHECK-NEXT: %4 = math.ipowi %arg1, %arg1 : vector<4xi8>
func.func @integers(%a: i32, %v: vector<4xi8>) {
  %r0 = math.absi %a : i32
  %r1 = math.ctlz %a : i32
  %r2 = math.cttz %a : i32
  %r3 = math.ctpop %a : i32
  %r4 = math.ipowi %v, %v : vector<4xi8>
  return
}

// CHECK-LABEL: func.func @functions(
// CHECK-NEXT: %0 = math.absf %arg0 : f32
// CHECK-NEXT: %1 = math.ceil %arg0 : f32
// CHECK-NEXT: %2 = math.floor %arg0 : f32
// CHECK-NEXT: %3 = math.round %arg0 : f32
// CHECK-NEXT: %4 = math.roundeven %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %5 = math.trunc %arg0 : f32
// CHECK-NEXT: %6 = math.sqrt %arg0 : f32
// CHECK-NEXT: %7 = math.rsqrt %arg0 : f32
// CHECK-NEXT: %8 = math.cbrt %arg0 : f32
// CHECK-NEXT: %9 = math.exp %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %10 = math.exp2 %arg0 : f32
// CHECK-NEXT: %11 = math.expm1 %arg0 : f32
// CHECK-NEXT: %12 = math.log %arg0 : f32
// CHECK-NEXT: %13 = math.log2 %arg0 : f32
// CHECK-NEXT: %14 = math.log10 %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %15 = math.log1p %arg0 : f32
// CHECK-NEXT: %16 = math.sin %arg0 : f32
// CHECK-NEXT: %17 = math.cos %arg0 : f32
// CHECK-NEXT: %18 = math.tan %arg0 : f32
// CHECK-NEXT: %19 = math.asin %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %20 = math.acos %arg0 : f32
// CHECK-NEXT: %21 = math.atan %arg0 : f32
// CHECK-NEXT: %22 = math.sinh %arg0 : f32
// CHECK-NEXT: %23 = math.cosh %arg0 : f32
// CHECK-NEXT: %24 = math.tanh %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %25 = math.asinh %arg0 : f32
// CHECK-NEXT: %26 = math.acosh %arg0 : f32
// CHECK-NEXT: %27 = math.atanh %arg0 : f32
// CHECK-NEXT: %28 = math.erf %arg0 : f32
// CHECK-NEXT: %29 = math.erfc %arg1 fastmath<afn> : tensor<?x4xbf16>
// CHECK-NEXT: %30 = math.atan2 %arg0, %arg0 : f32
// CHECK-NEXT: %31 = math.copysign %arg0, %arg0 : f32
// CHECK-NEXT: %32 = math.powf %arg0, %arg0 : f32
func.func @functions(%a: f32, %t: tensor<?x4xbf16>) {
  %r0 = math.absf %a : f32
  %r1 = math.ceil %a : f32
  %r2 = math.floor %a : f32
  %r3 = math.round %a : f32
  %r4 = math.roundeven %t fastmath<afn> : tensor<?x4xbf16>
  %r5 = math.trunc %a : f32
  %r6 = math.sqrt %a : f32
  %r7 = math.rsqrt %a : f32
  %r8 = math.cbrt %a : f32
  %r9 = math.exp %t fastmath<afn> : tensor<?x4xbf16>
  %r10 = math.exp2 %a : f32
  %r11 = math.expm1 %a : f32
  %r12 = math.log %a : f32
  %r13 = math.log2 %a : f32
  %r14 = math.log10 %t fastmath<afn> : tensor<?x4xbf16>
  %r15 = math.log1p %a : f32
  %r16 = math.sin %a : f32
  %r17 = math.cos %a : f32
  %r18 = math.tan %a : f32
  %r19 = math.asin %t fastmath<afn> : tensor<?x4xbf16>
  %r20 = math.acos %a : f32
  %r21 = math.atan %a : f32
  %r22 = math.sinh %a : f32
  %r23 = math.cosh %a : f32
  %r24 = math.tanh %t fastmath<afn> : tensor<?x4xbf16>
  %r25 = math.asinh %a : f32
  %r26 = math.acosh %a : f32
  %r27 = math.atanh %a : f32
  %r28 = math.erf %a : f32
  %r29 = math.erfc %t fastmath<afn> : tensor<?x4xbf16>
  %r30 = math.atan2 %a, %a : f32
  %r31 = math.copysign %a, %a : f32
  %r32 = math.powf %a, %a : f32
  return
}

// CHECK-LABEL: func.func @others(
// CHECK-NEXT: %0 = math.isfinite %arg0 : f64
// CHECK-NEXT: %1 = math.isinf %arg0 : f64
// CHECK-NEXT: %2 = math.isnan %arg0 : f64
// CHECK-NEXT: %3 = math.isnormal %arg0 : f64
// CHECK-NEXT: %4 = math.isnan %arg2 {fastmath = #arith.fastmath<ninf>} : vector<[2]xf16>
// CHECK-NEXT: %5 = math.clampf %arg0 to [%arg0, %arg0] fastmath<nnan> : f64
// CHECK-NEXT: %6 = math.fma %arg2, %arg2, %arg2 fastmath<contract> : vector<[2]xf16>
// CHECK-NEXT: %7 = math.fpowi %arg0, %arg1 : f64, i16
// CHECK-NEXT: %8 = math.fpowi %arg2, %arg3 fastmath<fast> : vector<[2]xf16>, vector<[2]xi32>
// CHECK-NEXT: %sin, %cos = math.sincos %arg0 : f64
func.func @others(%a: f64, %n: i16, %v: vector<[2]xf16>, %w: vector<[2]xi32>) {
  %r0 = math.isfinite %a : f64
  %r1 = math.isinf %a : f64
  %r2 = math.isnan %a : f64
  %r3 = math.isnormal %a : f64
  %r4 = math.isnan %v {fastmath = #arith.fastmath<ninf>} : vector<[2]xf16>
  %r5 = math.clampf %a to [%a, %a] fastmath<nnan> : f64
  %r6 = math.fma %v, %v, %v fastmath<contract> : vector<[2]xf16>
  %r7 = math.fpowi %a, %n : f64, i16
  %r8 = math.fpowi %v, %w fastmath<fast> : vector<[2]xf16>, vector<[2]xi32>
  %r9:2 = math.sincos %a : f64
  return
}
