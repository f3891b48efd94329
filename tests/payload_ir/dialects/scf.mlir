// RUN: transform-opt %s --split-input-file --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --split-input-file --mlir-print-op-generic | transform-opt --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @counting(
// CHECK-NEXT: scf.for %arg5 = %arg0 to %arg1 step %arg2 {
// CHECK-NEXT: } {tag}
// CHECK-NEXT: %0 = scf.for unsigned %arg5 = %arg3 to %arg3 step %arg3 iter_args(%arg6 = %arg4) -> (f32)  : i16 {
// CHECK-NEXT: %1 = arith.addf %arg6, %arg4 : f32
// CHECK-NEXT: scf.yield %1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : f32
func.func @counting(%lo: index, %hi: index, %by: index, %n: i16, %seed: f32) -> f32 {
  scf.for %i = %lo to %hi step %by {
  } {tag}
  %sum = scf.for unsigned %i = %n to %n step %n iter_args(%acc = %seed) -> (f32) : i16 {
    %next = arith.addf %acc, %seed : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

// -----

// CHECK-LABEL: func.func @repeating(
// CHECK-NEXT: %0 = scf.while (%arg3 = %arg1) : (f32) -> i32 {
// CHECK-NEXT: scf.condition(%arg0) %arg2 : i32
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: i32):
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: } attributes {tag}
// CHECK-NEXT: scf.while : () -> () {
// CHECK-NEXT: scf.condition(%arg0)
// CHECK-NEXT: } do {
// CHECK-NEXT: scf.yield
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : i32
func.func @repeating(%go: i1, %seed: f32, %n: i32) -> i32 {
  %last = scf.while (%x = %seed) : (f32) -> i32 {
    scf.condition(%go) %n : i32
  } do {
  ^bb0(%m: i32):
    scf.yield %seed : f32
  } attributes {tag}
  scf.while : () -> () {
    scf.condition(%go)
  } do {
    scf.yield
  }
  return %last : i32
}

// -----

// CHECK-LABEL: func.func @choosing(
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: } {tag}
// CHECK-NEXT: %0 = scf.if %arg0 -> (f32) {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg3 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.index_switch %arg1 {tag} -> f32
// CHECK-NEXT: case -3 {
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: case 8 {
// CHECK-NEXT: scf.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT: scf.yield %arg3 : f32
// CHECK-NEXT: }
// CHECK-NEXT: scf.index_switch %arg1
// CHECK-NEXT: default {
// CHECK-NEXT: }
// CHECK-NEXT: %2 = scf.execute_region -> f32 no_inline {
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: scf.yield %arg2 : f32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: scf.yield %arg3 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %0, %1, %2 : f32, f32, f32
func.func @choosing(%go: i1, %which: index, %a: f32, %b: f32) -> (f32, f32, f32) {
  scf.if %go {
  } {tag}
  %picked = scf.if %go -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  %cased = scf.index_switch %which {tag} -> f32
  case -3 {
    scf.yield %a : f32
  }
  case 8 {
    scf.yield %picked : f32
  }
  default {
    scf.yield %b : f32
  }
  scf.index_switch %which default {
  }
  %ran = scf.execute_region -> f32 no_inline {
    cf.cond_br %go, ^early, ^late
  ^early:
    scf.yield %a : f32
  ^late:
    scf.yield %b : f32
  }
  return %picked, %cased, %ran : f32, f32, f32
}

// -----

// CHECK-LABEL: func.func @sharing(
// CHECK-NEXT: scf.forall (%arg3, %arg4) = (1, %arg0) to (%arg0, 9) step (2, 3) {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.forall (%arg3) in (%arg0) shared_outs(%arg4 = %arg2) -> (tensor<?x6xi8>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %arg1 into %arg4[%arg3, 0] [1, 6] [1, 1] : tensor<6xi8> into tensor<?x6xi8>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : tensor<?x6xi8>
func.func @sharing(%n: index, %row: tensor<6xi8>, %grid: tensor<?x6xi8>) -> tensor<?x6xi8> {
  scf.forall (%i, %j) = (1, %n) to (%n, 9) step (2, 3) {
  }
  %filled = scf.forall (%i) in (%n) shared_outs(%out = %grid) -> (tensor<?x6xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 6] [1, 1] : tensor<6xi8> into tensor<?x6xi8>
    }
  }
  return %filled : tensor<?x6xi8>
}

// -----

// CHECK-LABEL: func.func @reducing(
// CHECK-NEXT: scf.parallel (%arg4, %arg5) = (%arg0, %arg0) to (%arg1, %arg1) step (%arg2, %arg2) {
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.parallel (%arg4) = (%arg0) to (%arg1) step (%arg2) init (%arg3) -> f32 {
// CHECK-NEXT: scf.reduce(%arg3 : f32) {
// CHECK-NEXT: ^bb0(%arg5: f32, %arg6: f32):
// CHECK-NEXT: %1 = arith.mulf %arg5, %arg6 : f32
// CHECK-NEXT: scf.reduce.return %1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : f32
func.func @reducing(%lo: index, %hi: index, %by: index, %seed: f32) -> f32 {
  scf.parallel (%i, %j) = (%lo, %lo) to (%hi, %hi) step (%by, %by) {
  }
  %total = scf.parallel (%i) = (%lo) to (%hi) step (%by) init (%seed) -> f32 {
    scf.reduce(%seed : f32) {
    ^bb0(%x: f32, %y: f32):
      %z = arith.mulf %x, %y : f32
      scf.reduce.return %z : f32
    }
  }
  return %total : f32
}
