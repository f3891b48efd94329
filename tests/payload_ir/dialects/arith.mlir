// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt - | FileCheck %s

// CHECK-LABEL: func.func @constants(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c-3_i8 = arith.constant -3 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %c-56_i8 = arith.constant -56 : i8
// CHECK-NEXT: %c170141183460469231731687303715884105727_i128 = arith.constant 170141183460469231731687303715884105727 : i128
// CHECK-NEXT: %c5_i64 = arith.constant {tag} 5 : i64
// CHECK-NEXT: %cst = arith.constant 1.000000e-01 : f32
// CHECK-NEXT: %cst_0 = arith.constant 0x7FC00001 : f32
// CHECK-NEXT: %cst_1 = arith.constant dense<1> : vector<[4]xi32>
// CHECK-NEXT: %cst_2 = arith.constant dense<[1.500000e+00, -2.000000e+00]> : tensor<2xf16>
// CHECK-NEXT: %cst_3 = arith.constant sparse<1, 4> : tensor<3xi32>
func.func @constants() {
  %r0 = arith.constant 0 : index
  %r1 = arith.constant -3 : i8
  %r2 = arith.constant true
  %r3 = arith.constant false
  %r4 = arith.constant 200 : i8
  %r5 = arith.constant 170141183460469231731687303715884105727 : i128
  %r6 = arith.constant {tag} 5 : i64
  %r7 = arith.constant 0.1 : f32
  %r8 = arith.constant 0x7FC00001 : f32
  %r9 = arith.constant dense<1> : vector<[4]xi32>
  %r10 = arith.constant dense<[1.5, -2.0]> : tensor<2xf16>
  %r11 = arith.constant sparse<[[1]], [4]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @integers(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: %1 = arith.andi %arg1, %arg1 : index
// CHECK-NEXT: %2 = arith.ceildivsi %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %3 = arith.ceildivui %arg0, %arg0 : i32
// CHECK-NEXT: %4 = arith.divsi %arg1, %arg1 : index
// CHECK-NEXT: %5 = arith.divui %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %6 = arith.floordivsi %arg0, %arg0 : i32
// CHECK-NEXT: %7 = arith.maxsi %arg1, %arg1 : index
// CHECK-NEXT: %8 = arith.maxui %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %9 = arith.minsi %arg0, %arg0 : i32
// CHECK-NEXT: %10 = arith.minui %arg1, %arg1 : index
// CHECK-NEXT: %11 = arith.muli %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %12 = arith.ori %arg0, %arg0 : i32
// CHECK-NEXT: %13 = arith.remsi %arg1, %arg1 : index
// CHECK-NEXT: %14 = arith.remui %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %15 = arith.shli %arg0, %arg0 : i32
// CHECK-NEXT: %16 = arith.shrsi %arg1, %arg1 : index
// CHECK-NEXT: %17 = arith.shrui %arg2, %arg2 : vector<2x[4]xi16>
// CHECK-NEXT: %18 = arith.subi %arg0, %arg0 : i32
// CHECK-NEXT: %19 = arith.xori %arg1, %arg1 : index
// CHECK-NEXT: %20 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %21 = arith.shli %arg0, %arg0 overflow<nuw> : i32
// CHECK-NEXT: %22 = arith.divsi %arg0, %arg0 exact : i32
// CHECK-NEXT: %23 = arith.shrui %arg0, %arg0 exact {tag} : i32
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg2, %arg2 : vector<2x[4]xi16>, vector<2x[4]xi1>
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
// CHECK-NEXT: %low_0, %high_1 = arith.mului_extended %arg1, %arg1 : index
func.func @integers(%a: i32, %n: index, %v: vector<2x[4]xi16>) {
  %r0 = arith.addi %a, %a : i32
  %r1 = arith.andi %n, %n : index
  %r2 = arith.ceildivsi %v, %v : vector<2x[4]xi16>
  %r3 = arith.ceildivui %a, %a : i32
  %r4 = arith.divsi %n, %n : index
  %r5 = arith.divui %v, %v : vector<2x[4]xi16>
  %r6 = arith.floordivsi %a, %a : i32
  %r7 = arith.maxsi %n, %n : index
  %r8 = arith.maxui %v, %v : vector<2x[4]xi16>
  %r9 = arith.minsi %a, %a : i32
  %r10 = arith.minui %n, %n : index
  %r11 = arith.muli %v, %v : vector<2x[4]xi16>
  %r12 = arith.ori %a, %a : i32
  %r13 = arith.remsi %n, %n : index
  %r14 = arith.remui %v, %v : vector<2x[4]xi16>
  %r15 = arith.shli %a, %a : i32
  %r16 = arith.shrsi %n, %n : index
  %r17 = arith.shrui %v, %v : vector<2x[4]xi16>
  %r18 = arith.subi %a, %a : i32
  %r19 = arith.xori %n, %n : index
  %r20 = arith.addi %a, %a overflow<nuw, nsw> : i32
  %r21 = arith.shli %a, %a overflow<nuw> : i32
  %r22 = arith.divsi %a, %a exact : i32
  %r23 = arith.shrui %a, %a exact {tag} : i32
  %r24:2 = arith.addui_extended %v, %v : vector<2x[4]xi16>, vector<2x[4]xi1>
  %r25:2 = arith.mulsi_extended %a, %a : i32
  %r26:2 = arith.mului_extended %n, %n : index
  return
}

// CHECK-LABEL: func.func @floats(
// CHECK-NEXT: %0 = arith.addf %arg0, %arg0 : f32
// CHECK-NEXT: %1 = arith.divf %arg1, %arg1 fastmath<nnan,nsz> : tensor<*xf64>
// CHECK-NEXT: %2 = arith.maximumf %arg0, %arg0 : f32
// CHECK-NEXT: %3 = arith.maxnumf %arg1, %arg1 fastmath<nnan,nsz> : tensor<*xf64>
// CHECK-NEXT: %4 = arith.minimumf %arg0, %arg0 : f32
// CHECK-NEXT: %5 = arith.minnumf %arg1, %arg1 fastmath<nnan,nsz> : tensor<*xf64>
// CHECK-NEXT: %6 = arith.mulf %arg0, %arg0 : f32
// CHECK-NEXT: %7 = arith.remf %arg1, %arg1 fastmath<nnan,nsz> : tensor<*xf64>
// CHECK-NEXT: %8 = arith.subf %arg0, %arg0 : f32
// CHECK-NEXT: %9 = arith.negf %arg0 fastmath<fast> : f32
func.func @floats(%a: f32, %t: tensor<*xf64>) {
  %r0 = arith.addf %a, %a : f32
  %r1 = arith.divf %t, %t fastmath<nnan,nsz> : tensor<*xf64>
  %r2 = arith.maximumf %a, %a : f32
  %r3 = arith.maxnumf %t, %t fastmath<nnan,nsz> : tensor<*xf64>
  %r4 = arith.minimumf %a, %a : f32
  %r5 = arith.minnumf %t, %t fastmath<nnan,nsz> : tensor<*xf64>
  %r6 = arith.mulf %a, %a : f32
  %r7 = arith.remf %t, %t fastmath<nnan,nsz> : tensor<*xf64>
  %r8 = arith.subf %a, %a : f32
  %r9 = arith.negf %a fastmath<fast> : f32
  return
}

// CHECK-LABEL: func.func @casts(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i32 to i64
// CHECK-NEXT: %1 = arith.extui %arg5 : tensor<?xi8> to tensor<?xi16>
// CHECK-NEXT: %2 = arith.trunci %arg0 overflow<nsw> : i32 to i1
// CHECK-NEXT: %3 = arith.extf %arg1 : f32 to f64
// CHECK-NEXT: %4 = arith.extf %arg1 fastmath<none> : f32 to f64
// CHECK-NEXT: %5 = arith.truncf %arg1 : f32 to f16
// CHECK-NEXT: %6 = arith.truncf %arg1 toward_zero fastmath<contract> : f32 to bf16
// CHECK-NEXT: %7 = arith.scaling_extf %arg3, %arg2 : vector<4xf4E2M1FN>, f8E8M0FNU to vector<4xf32>
// CHECK-NEXT: %8 = arith.scaling_truncf %arg1, %arg2 upward : f32, f8E8M0FNU to f4E2M1FN
// CHECK-NEXT: %9 = arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: %10 = arith.uitofp %arg0 : i32 to f64
// CHECK-NEXT: %11 = arith.fptosi %arg1 : f32 to i8
// CHECK-NEXT: %12 = arith.fptoui %arg1 : f32 to i64
// CHECK-NEXT: %13 = arith.index_cast %arg0 : i32 to index
// CHECK-NEXT: %14 = arith.index_castui %arg4 : memref<?xi32> to memref<?xindex>
// CHECK-NEXT: %15 = arith.bitcast %arg1 : f32 to i32
// CHECK-NEXT: %16 = arith.bitcast %arg4 : memref<?xi32> to memref<?xf32>
func.func @casts(%a: i32, %f: f32, %s: f8E8M0FNU, %q: vector<4xf4E2M1FN>, %m: memref<?xi32>, %t: tensor<?xi8>) {
  %r0 = arith.extsi %a : i32 to i64
  %r1 = arith.extui %t : tensor<?xi8> to tensor<?xi16>
  %r2 = arith.trunci %a overflow<nsw> : i32 to i1
  %r3 = arith.extf %f : f32 to f64
  %r4 = arith.extf %f fastmath<none> : f32 to f64
  %r5 = arith.truncf %f : f32 to f16
  %r6 = arith.truncf %f toward_zero fastmath<contract> : f32 to bf16
  %r7 = arith.scaling_extf %q, %s : vector<4xf4E2M1FN>, f8E8M0FNU to vector<4xf32>
  %r8 = arith.scaling_truncf %f, %s upward : f32, f8E8M0FNU to f4E2M1FN
  %r9 = arith.sitofp %a : i32 to f16
  %r10 = arith.uitofp %a : i32 to f64
  %r11 = arith.fptosi %f : f32 to i8
  %r12 = arith.fptoui %f : f32 to i64
  %r13 = arith.index_cast %a : i32 to index
  %r14 = arith.index_castui %m : memref<?xi32> to memref<?xindex>
  %r15 = arith.bitcast %f : f32 to i32
  %r16 = arith.bitcast %m : memref<?xi32> to memref<?xf32>
  return
}

// CHECK-LABEL: func.func @choices(
// CHECK-NEXT: %0 = arith.cmpi ule, %arg1, %arg1 : index
// CHECK-NEXT: %1 = arith.cmpf une, %arg2, %arg2 fastmath<ninf> : vector<4xf32>
// CHECK-NEXT: %2 = arith.cmpf true, %arg2, %arg2 : vector<4xf32>
// CHECK-NEXT: %3 = arith.select %arg0, %arg4, %arg4 : memref<2xf32>
// CHECK-NEXT: %4 = arith.select %arg0, %arg2, %arg2 : vector<4xf32>
// CHECK-NEXT: %5 = arith.select %arg3, %arg2, %arg2 {tag} : vector<4xi1>, vector<4xf32>
func.func @choices(%c: i1, %a: index, %v: vector<4xf32>, %mask: vector<4xi1>, %m: memref<2xf32>) {
  %r0 = arith.cmpi ule, %a, %a : index
  %r1 = arith.cmpf une, %v, %v fastmath<ninf> : vector<4xf32>
  %r2 = arith.cmpf true, %v, %v : vector<4xf32>
  %r3 = arith.select %c, %m, %m : memref<2xf32>
  %r4 = arith.select %c, %v, %v : vector<4xf32>
  %r5 = arith.select %mask, %v, %v {tag} : vector<4xi1>, vector<4xf32>
  return
}
