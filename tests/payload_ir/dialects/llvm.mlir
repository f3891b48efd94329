// RUN: transform-opt %s --mlir-print-op-generic | transform-opt | FileCheck %s

// CHECK: llvm.func @printf(!llvm.ptr, ...) -> i32
// CHECK: llvm.getelementptr inbounds|nuw %0[0, 2, %arg1]
module {
  llvm.mlir.global private constant @table(dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>) {addr_space = 0 : i32, alignment = 64 : i64} : !llvm.array<2 x f32>
  llvm.mlir.global internal constant @text("hi\0A\00") {addr_space = 0 : i32}
  llvm.mlir.global external @outside() {addr_space = 0 : i32} : i64
  llvm.mlir.global private thread_local unnamed_addr @open() {addr_space = 0 : i32} : !llvm.array<4 x i8> {
    %0 = llvm.mlir.undef : !llvm.array<4 x i8>
    llvm.return %0 : !llvm.array<4 x i8>
  }
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func @tanhf(f32) -> f32 attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, sym_visibility = "private"}
  llvm.func internal @arithmetic(%arg0: i32, %arg1: i32, %arg2: f32, %arg3: vector<4xf32>, %arg4: vector<4xi1>) -> f32 attributes {llvm.emit_c_interface, no_inline} {
    %0 = llvm.mlir.constant(2 : index) : i64
    %1 = llvm.mlir.constant(dense<1.000000e+00> : vector<2x4xf32>) : !llvm.array<2 x vector<4xf32>>
    %2 = llvm.add %arg0, %arg1 overflow<nsw, nuw> : i32
    %3 = llvm.sub %arg0, %arg1 : i32
    %4 = llvm.mul %arg0, %arg1 overflow<nsw> : i32
    %5 = llvm.shl %arg0, %arg1 : i32
    %6 = llvm.sdiv exact %arg0, %arg1 : i32
    %7 = llvm.udiv %arg0, %arg1 : i32
    %8 = llvm.srem %arg0, %arg1 : i32
    %9 = llvm.urem %arg0, %arg1 : i32
    %10 = llvm.and %arg0, %arg1 : i32
    %11 = llvm.or disjoint %arg0, %arg1 : i32
    %12 = llvm.xor %arg0, %arg1 : i32
    %13 = llvm.lshr %arg0, %arg1 : i32
    %14 = llvm.ashr exact %arg0, %arg1 : i32
    %15 = llvm.fadd %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
    %16 = llvm.fsub %arg2, %arg2 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %17 = llvm.fmul %arg3, %arg3 : vector<4xf32>
    %18 = llvm.fdiv %arg2, %arg2 : f32
    %19 = llvm.frem %arg2, %arg2 : f32
    %20 = llvm.fneg %arg2 : f32
    %21 = llvm.icmp "ult" %arg0, %arg1 : i32
    %22 = llvm.fcmp "_true" %arg3, %arg3 : vector<4xf32>
    %23 = llvm.select %21, %arg2, %arg2 : i1, f32
    %24 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %25 = llvm.zext nneg %arg0 : i32 to i64
    %26 = llvm.sext %arg0 : i32 to i64
    %27 = llvm.fpext %arg2 : f32 to f64
    %28 = llvm.fptrunc %arg2 : f32 to f16
    %29 = llvm.sitofp %arg0 : i32 to f32
    %30 = llvm.uitofp nneg %arg0 : i32 to f32
    %31 = llvm.fptosi %arg2 : f32 to i32
    %32 = llvm.fptoui %arg2 : f32 to i32
    %33 = llvm.bitcast %arg2 : f32 to i32
    %34 = llvm.freeze %arg0 : i32
    %35 = llvm.extractelement %arg3[%arg0 : i32] : vector<4xf32>
    %36 = llvm.insertelement %arg2, %arg3[%0 : i64] : vector<4xf32>
    %37 = llvm.shufflevector %arg3, %arg3 [0, -1, 7] : vector<4xf32>
    %38 = llvm.extractvalue %1[1] : !llvm.array<2 x vector<4xf32>>
    %39 = llvm.insertvalue %arg3, %1[0] : !llvm.array<2 x vector<4xf32>>
    %40 = llvm.intr.fmuladd(%arg3, %arg3, %arg3) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %41 = llvm.intr.sqrt(%arg2) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> f32
    %42 = llvm.intr.powi(%arg2, %arg0) : (f32, i32) -> f32
    %43 = llvm.intr.smax(%arg0, %arg1) : (i32, i32) -> i32
    %44 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = false}> : (i32) -> i32
    %45 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
    %46 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %47 = "llvm.intr.uadd.with.overflow"(%arg0, %arg1) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %48 = "llvm.intr.is.fpclass"(%arg2) <{bit = 3 : i32}> : (f32) -> i1
    %49 = llvm.intr.vector.reduce.fmax(%arg3) : (vector<4xf32>) -> f32
    %50 = "llvm.intr.vector.reduce.fadd"(%arg2, %arg3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %51 = "llvm.intr.vector.reduce.or"(%arg4) : (vector<4xi1>) -> i1
    %52 = "llvm.intr.vscale"() : () -> i64
    %53 = llvm.intr.stepvector : vector<[4]xi32>
    %54 = llvm.intr.sincos(%arg2) : (f32) -> !llvm.struct<(f32, f32)>
    %55 = llvm.intr.tan(%arg2) : (f32) -> f32
    %56 = llvm.intr.atan2(%arg2, %arg2) : (f32, f32) -> f32
    llvm.intr.assume %21 : i1
    llvm.return %arg2 : f32
  }
  llvm.func @memory(%arg0: !llvm.ptr {llvm.noalias}, %arg1: i64, %arg2: vector<4xf32>, %arg3: vector<4xi1>, %arg4: vector<4x!llvm.ptr>, %arg5: i32, %arg6: i8) {
    %0 = llvm.alloca %arg1 x !llvm.struct<packed (ptr<1>, i64, array<2 x i64>)> {alignment = 16 : i64} : (i64) -> !llvm.ptr
    %1 = llvm.getelementptr inbounds|nuw %0[0, 2, %arg1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(ptr, i64, array<2 x i64>)>
    %2 = llvm.getelementptr inbounds %0[1] : (!llvm.ptr) -> !llvm.ptr, f32
    %3 = llvm.getelementptr nusw|nuw %0[1] : (!llvm.ptr) -> !llvm.ptr, f32
    %4 = llvm.load %1 {alignment = 4 : i64, nontemporal} : !llvm.ptr -> i64
    %5 = llvm.load volatile %1 : !llvm.ptr -> i64
    llvm.store %4, %1 : i64, !llvm.ptr
    %6 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
    %7 = llvm.inttoptr %6 : i64 to !llvm.ptr
    %8 = llvm.addrspacecast %arg0 : !llvm.ptr to !llvm.ptr<3>
    %9 = llvm.mlir.addressof @text : !llvm.ptr
    %10 = llvm.mlir.zero : !llvm.ptr
    %11 = llvm.mlir.poison : !llvm.struct<()>
    %12 = llvm.atomicrmw add %arg0, %arg1 acq_rel : !llvm.ptr, i64
    %13 = llvm.atomicrmw _or %arg0, %arg1 acq_rel : !llvm.ptr, i64
    %14 = llvm.cmpxchg %arg0, %arg1, %arg1 acq_rel monotonic : !llvm.ptr, i64
    %15 = llvm.call @printf(%9, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
    llvm.call %arg0(%arg1) : !llvm.ptr, (i64) -> ()
    %16 = llvm.intr.masked.load %arg0, %arg3, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.store %arg2, %arg0, %arg3 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    %17 = llvm.intr.masked.gather %arg4, %arg3, %arg2 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.scatter %arg2, %arg4, %arg3 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
    %18 = "llvm.intr.masked.expandload"(%arg0, %arg3, %arg2) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "llvm.intr.masked.compressstore"(%arg2, %arg0, %arg3) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    "llvm.intr.memcpy"(%arg0, %7, %arg1) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memset"(%arg0, %arg6, %arg1) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
    "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    %19 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %19 : !llvm.ptr
    %20 = llvm.icmp "eq" %arg0, %10 : !llvm.ptr
    llvm.cond_br %20 weights([1, 2]), ^bb1(%arg1 : i64), ^bb2
  ^bb1(%21: i64):  // 3 preds: ^bb0, ^bb1, ^bb3
    llvm.switch %arg5 : i32, ^bb2 [
      -1: ^bb1(%21 : i64),
      7: ^bb5
    ]
  ^bb2:  // 2 preds: ^bb0, ^bb1
    llvm.br ^bb5
  ^bb3:  // no predecessors
    llvm.switch %arg5 : i32, ^bb1(%arg1 : i64) [
    ]
  ^bb4:  // no predecessors
    llvm.intr.trap
    llvm.unreachable
  ^bb5:  // 2 preds: ^bb1, ^bb2
    llvm.return
  }
  llvm.func @intrinsics(%arg0: f32, %arg1: i32, %arg2: vector<4xf32>, %arg3: vector<4xi32>, %arg4: !llvm.ptr) {
    %0 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %1 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %2 = llvm.intr.floor(%arg0) : (f32) -> f32
    %3 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %4 = llvm.intr.round(%arg0) : (f32) -> f32
    %5 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %6 = llvm.intr.rint(%arg0) : (f32) -> f32
    %7 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
    %8 = llvm.intr.exp(%arg0) : (f32) -> f32
    %9 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %10 = llvm.intr.exp10(%arg0) : (f32) -> f32
    %11 = llvm.intr.log(%arg0) : (f32) -> f32
    %12 = llvm.intr.log2(%arg0) : (f32) -> f32
    %13 = llvm.intr.log10(%arg0) : (f32) -> f32
    %14 = llvm.intr.sin(%arg0) : (f32) -> f32
    %15 = llvm.intr.cos(%arg0) : (f32) -> f32
    %16 = llvm.intr.asin(%arg0) : (f32) -> f32
    %17 = llvm.intr.acos(%arg0) : (f32) -> f32
    %18 = llvm.intr.atan(%arg0) : (f32) -> f32
    %19 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %20 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %21 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %22 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
    %23 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
    %24 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
    %25 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
    %26 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
    %27 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
    %28 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %29 = llvm.intr.bitreverse(%arg1) : (i32) -> i32
    %30 = llvm.intr.bswap(%arg1) : (i32) -> i32
    %31 = llvm.intr.smin(%arg1, %arg1) : (i32, i32) -> i32
    %32 = llvm.intr.umax(%arg1, %arg1) : (i32, i32) -> i32
    %33 = llvm.intr.umin(%arg1, %arg1) : (i32, i32) -> i32
    %34 = llvm.intr.fshl(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %35 = llvm.intr.fshr(%arg1, %arg1, %arg1) : (i32, i32, i32) -> i32
    %36 = "llvm.intr.vector.reduce.add"(%arg3) : (vector<4xi32>) -> i32
    %37 = "llvm.intr.vector.reduce.mul"(%arg3) : (vector<4xi32>) -> i32
    %38 = "llvm.intr.vector.reduce.and"(%arg3) : (vector<4xi32>) -> i32
    %39 = "llvm.intr.vector.reduce.xor"(%arg3) : (vector<4xi32>) -> i32
    %40 = "llvm.intr.vector.reduce.smax"(%arg3) : (vector<4xi32>) -> i32
    %41 = "llvm.intr.vector.reduce.smin"(%arg3) : (vector<4xi32>) -> i32
    %42 = "llvm.intr.vector.reduce.umax"(%arg3) : (vector<4xi32>) -> i32
    %43 = "llvm.intr.vector.reduce.umin"(%arg3) : (vector<4xi32>) -> i32
    %44 = llvm.intr.vector.reduce.fmin(%arg2) : (vector<4xf32>) -> f32
    %45 = llvm.intr.vector.reduce.fmaximum(%arg2) : (vector<4xf32>) -> f32
    %46 = llvm.intr.vector.reduce.fminimum(%arg2) : (vector<4xf32>) -> f32
    %47 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (i32) -> i32
    %48 = "llvm.intr.vector.reduce.fmul"(%arg0, %arg2) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    "llvm.intr.memmove"(%arg4, %arg4, %arg1) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    llvm.return
  }
  llvm.func @intrinsics_of_payloads(%arg0: vector<4xf32>, %arg1: vector<4xf32>, %arg2: vector<4xi16>, %arg3: vector<4xi16>, %arg4: f32, %arg5: i32, %arg6: vector<4xi1>, %arg7: i32, %arg8: i16, %arg9: !llvm.ptr) {
    %0 = llvm.intr.sadd.sat(%arg2, %arg3) : (vector<4xi16>, vector<4xi16>) -> vector<4xi16>
    %1 = llvm.intr.uadd.sat(%arg2, %arg3) : (vector<4xi16>, vector<4xi16>) -> vector<4xi16>
    %2 = llvm.intr.ssub.sat(%arg2, %arg3) : (vector<4xi16>, vector<4xi16>) -> vector<4xi16>
    %3 = llvm.intr.usub.sat(%arg2, %arg3) : (vector<4xi16>, vector<4xi16>) -> vector<4xi16>
    %4 = llvm.intr.expect %arg8, %arg8 : i16
    %5 = llvm.intr.get.active.lane.mask %arg7, %arg5 : i32, i32 to vector<4xi1>
    %6 = llvm.intr.matrix.transpose %arg0 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
    %7 = llvm.intr.matrix.multiply %arg0, %arg1 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %8 = "llvm.intr.vp.reduce.add"(%arg8, %arg3, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %9 = "llvm.intr.vp.reduce.mul"(%arg8, %arg3, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %10 = "llvm.intr.vp.reduce.and"(%arg8, %arg3, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %11 = "llvm.intr.vp.reduce.or"(%arg8, %arg3, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %12 = "llvm.intr.vp.reduce.xor"(%arg8, %arg3, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %13 = "llvm.intr.vp.reduce.smax"(%arg8, %arg2, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %14 = "llvm.intr.vp.reduce.smin"(%arg8, %arg2, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %15 = "llvm.intr.vp.reduce.umax"(%arg8, %arg2, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %16 = "llvm.intr.vp.reduce.umin"(%arg8, %arg2, %arg6, %arg7) : (i16, vector<4xi16>, vector<4xi1>, i32) -> i16
    %17 = "llvm.intr.vp.reduce.fadd"(%arg4, %arg0, %arg6, %arg7) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %18 = "llvm.intr.vp.reduce.fmul"(%arg4, %arg0, %arg6, %arg7) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %19 = "llvm.intr.vp.reduce.fmax"(%arg4, %arg0, %arg6, %arg7) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %20 = "llvm.intr.vp.reduce.fmin"(%arg4, %arg0, %arg6, %arg7) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %21 = "llvm.intr.vp.merge"(%arg6, %arg0, %arg1, %arg7) : (vector<4xi1>, vector<4xf32>, vector<4xf32>, i32) -> vector<4xf32>
    %22 = "llvm.intr.vp.add"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %23 = "llvm.intr.vp.sub"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %24 = "llvm.intr.vp.mul"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %25 = "llvm.intr.vp.sdiv"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %26 = "llvm.intr.vp.udiv"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %27 = "llvm.intr.vp.srem"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %28 = "llvm.intr.vp.urem"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %29 = "llvm.intr.vp.and"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %30 = "llvm.intr.vp.or"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %31 = "llvm.intr.vp.xor"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %32 = "llvm.intr.vp.shl"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %33 = "llvm.intr.vp.lshr"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %34 = "llvm.intr.vp.ashr"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %35 = "llvm.intr.vp.smax"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %36 = "llvm.intr.vp.smin"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %37 = "llvm.intr.vp.umax"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %38 = "llvm.intr.vp.umin"(%arg2, %arg3, %arg6, %arg7) : (vector<4xi16>, vector<4xi16>, vector<4xi1>, i32) -> vector<4xi16>
    %39 = "llvm.intr.vp.fadd"(%arg0, %arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %40 = "llvm.intr.vp.fsub"(%arg0, %arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %41 = "llvm.intr.vp.fmul"(%arg0, %arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %42 = "llvm.intr.vp.fdiv"(%arg0, %arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %43 = "llvm.intr.vp.frem"(%arg0, %arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %44 = "llvm.intr.vp.fneg"(%arg0, %arg6, %arg7) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %45 = "llvm.intr.vp.fma"(%arg0, %arg1, %arg0, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %46 = "llvm.intr.vp.fmuladd"(%arg0, %arg1, %arg0, %arg6, %arg7) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
    %47 = "llvm.intr.vp.trunc"(%arg2, %arg6, %arg7) : (vector<4xi16>, vector<4xi1>, i32) -> vector<4xi8>
    %48 = "llvm.intr.vp.zext"(%arg2, %arg6, %arg7) : (vector<4xi16>, vector<4xi1>, i32) -> vector<4xi32>
    %49 = "llvm.intr.vp.sext"(%arg2, %arg6, %arg7) : (vector<4xi16>, vector<4xi1>, i32) -> vector<4xi32>
    %50 = "llvm.intr.vp.fptrunc"(%arg0, %arg6, %arg7) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf16>
    %51 = "llvm.intr.vp.fpext"(%arg0, %arg6, %arg7) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
    %52 = "llvm.intr.vp.fptoui"(%arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi16>
    %53 = "llvm.intr.vp.fptosi"(%arg1, %arg6, %arg7) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi16>
    %54 = "llvm.intr.vp.uitofp"(%arg2, %arg6, %arg7) : (vector<4xi16>, vector<4xi1>, i32) -> vector<4xf32>
    %55 = "llvm.intr.vp.sitofp"(%arg2, %arg6, %arg7) : (vector<4xi16>, vector<4xi1>, i32) -> vector<4xf32>
    %56 = "llvm.intr.vp.select"(%arg6, %arg0, %arg1, %arg7) : (vector<4xi1>, vector<4xf32>, vector<4xf32>, i32) -> vector<4xf32>
    %57 = "llvm.intr.sadd.with.overflow"(%arg8, %arg8) : (i16, i16) -> !llvm.struct<(i16, i1)>
    %58 = "llvm.intr.ssub.with.overflow"(%arg8, %arg8) : (i16, i16) -> !llvm.struct<(i16, i1)>
    %59 = "llvm.intr.usub.with.overflow"(%arg8, %arg8) : (i16, i16) -> !llvm.struct<(i16, i1)>
    %60 = "llvm.intr.smul.with.overflow"(%arg8, %arg8) : (i16, i16) -> !llvm.struct<(i16, i1)>
    %61 = "llvm.intr.umul.with.overflow"(%arg8, %arg8) : (i16, i16) -> !llvm.struct<(i16, i1)>
    %62 = llvm.intr.lround(%arg4) : (f32) -> i64
    %63 = llvm.intr.llround(%arg4) : (f32) -> i64
    %64 = llvm.intr.lrint(%arg4) : (f32) -> i64
    %65 = llvm.intr.llrint(%arg4) : (f32) -> i64
    %66 = llvm.intr.ldexp(%arg4, %arg5) : (f32, i32) -> f32
    %67 = "llvm.intr.vp.load"(%arg9, %arg6, %arg5) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xf32>
    "llvm.intr.vp.store"(%arg0, %arg9, %arg6, %arg5) : (vector<4xf32>, !llvm.ptr, vector<4xi1>, i32) -> ()
    llvm.intr.lifetime.start %arg9 : !llvm.ptr
    llvm.intr.lifetime.end %arg9 : !llvm.ptr
    llvm.return
  }
}
