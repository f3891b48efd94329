// RUN: transform-opt %s --split-input-file --mlir-print-local-scope --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @single_trip(
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: return %0 : i32
func.func @single_trip(%lo: index, %x: i32) -> i32 {
  %c3 = arith.constant 3 : index
  %hi = arith.addi %lo, %c3 overflow<nsw> : index
  %r = scf.for %i = %lo to %hi step %c3 iter_args(%acc = %x) -> (i32) {
    %y = arith.muli %acc, %acc : i32
    scf.yield %y : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @idle_and_repeated_values(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = scf.for %arg2 = %c0 to %arg0 step %arg0 iter_args(%arg3 = %arg1) -> (i32) {
// CHECK-NEXT: %1 = arith.muli %arg3, %arg3 : i32
// CHECK-NEXT: scf.yield %1 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %arg1, %0, %0 : i32, i32, i32
func.func @idle_and_repeated_values(%n: index, %x: i32) -> (i32, i32, i32) {
  %r:3 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x, %c = %x) -> (i32, i32, i32) {
    scf.yield %a, %b, %c : i32, i32, i32
  }
  %c0 = arith.constant 0 : index
  %s:3 = scf.for %i = %c0 to %n step %n iter_args(%a = %r#0, %b = %x, %c = %x) -> (i32, i32, i32) {
    %y = arith.muli %b, %c : i32
    scf.yield %a, %y, %y : i32, i32, i32
  }
  return %s#0, %s#1, %s#2 : i32, i32, i32
}

// -----

// CHECK-LABEL: func.func @opposite_ifs(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: memref.store %true, %arg1[] : memref<i1>
// CHECK-NEXT: } else {
// CHECK-NEXT: memref.store %false, %arg1[] : memref<i1>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @opposite_ifs(%go: i1, %m: memref<i1>) {
  %true = arith.constant true
  %stop = arith.xori %go, %true : i1
  scf.if %go {
    memref.store %go, %m[] : memref<i1>
  }
  scf.if %stop {
    memref.store %go, %m[] : memref<i1>
  }
  return
}

// -----

// CHECK-LABEL: func.func @nested_ifs(
// CHECK-NEXT: %0 = arith.andi %arg0, %arg1 : i1
// CHECK-NEXT: %1 = arith.select %arg0, %arg3, %arg4 : i32
// CHECK-NEXT: scf.if %0 {
// CHECK-NEXT: memref.store %arg3, %arg2[] : memref<i32>
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : i32
func.func @nested_ifs(%p: i1, %q: i1, %m: memref<i32>, %x: i32, %y: i32) -> i32 {
  %r = scf.if %p -> i32 {
    scf.if %q {
      memref.store %x, %m[] : memref<i32>
    }
    scf.yield %x : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @known_case_in_region(
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2(%arg2 : i32)
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %0 = arith.muli %arg1, %arg1 : i32
// CHECK-NEXT: cf.br ^bb2(%0 : i32)
// CHECK-NEXT: ^bb2(%1: i32):
// CHECK-NEXT: return %1 : i32
func.func @known_case_in_region(%go: i1, %x: i32, %y: i32) -> i32 {
  %c5 = arith.constant 5 : index
  %r = scf.execute_region -> i32 {
    cf.cond_br %go, ^switch, ^plain
  ^switch:
    %s = scf.index_switch %c5 -> i32
    case 5 {
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    }
    default {
      scf.yield %x : i32
    }
    scf.yield %s : i32
  ^plain:
    scf.yield %y : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @guarded_step(
// CHECK-NEXT: %0 = scf.while (%arg3 = %arg0) : (i32) -> i32 {
// CHECK-NEXT: %1 = arith.cmpi slt, %arg3, %arg1 : i32
// CHECK-NEXT: scf.condition(%1) %arg3 : i32
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: i32):
// CHECK-NEXT: %1 = arith.muli %arg3, %arg3 : i32
// CHECK-NEXT: scf.yield %1 : i32
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : i32
func.func @guarded_step(%x: i32, %limit: i32, %m: memref<i1>) -> i32 {
  %r = scf.while (%a = %x) : (i32) -> i32 {
    %go = arith.cmpi slt, %a, %limit : i32
    %b = scf.if %go -> i32 {
      %square = arith.muli %a, %a : i32
      scf.yield %square : i32
    } else {
      scf.yield %a : i32
    }
    scf.condition(%go) %b : i32
  } do {
  ^bb0(%c: i32):
    scf.yield %c : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @one_thread(
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg0 into %arg1[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: return %inserted_slice : tensor<8xf32>
func.func @one_thread(%part: tensor<2xf32>, %whole: tensor<8xf32>) -> tensor<8xf32> {
  %r = scf.forall (%i) = (3) to (4) step (1) shared_outs(%out = %whole) -> (tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

// -----

// CHECK-LABEL: func.func @nested_parallel(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: scf.parallel (%arg2, %arg3) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1) {
// CHECK-NEXT: memref.store %arg0, %arg1[%arg2, %c0, %arg3] : memref<?x?x?xindex>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @nested_parallel(%n: index, %m: memref<?x?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%n) step (%c1) {
      memref.store %n, %m[%i, %j, %k] : memref<?x?x?xindex>
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @size_kept_by_loop(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = scf.for %arg2 = %c0 to %arg0 step %c1 iter_args(%arg3 = %arg1) -> (tensor<4xindex>) {
// CHECK-NEXT: %inserted = tensor.insert %arg2 into %arg3[%arg2] : tensor<4xindex>
// CHECK-NEXT: scf.yield %inserted : tensor<4xindex>
// CHECK-NEXT: }
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<4xindex> to tensor<?xindex>
// CHECK-NEXT: return %cast : tensor<?xindex>
func.func @size_kept_by_loop(%n: index, %t: tensor<4xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<4xindex> to tensor<?xindex>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %vague) -> (tensor<?xindex>) {
    %next = tensor.insert %i into %acc[%i] : tensor<?xindex>
    scf.yield %next : tensor<?xindex>
  }
  return %r : tensor<?xindex>
}

// -----

// As unsigned numbers, the bound and the step are both 200.
// CHECK-LABEL: func.func @unsigned_bounds(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg0
// CHECK-NEXT: return %arg0, %0
func.func @unsigned_bounds(%x: i32) -> (i32, i32) {
  %one = arith.constant 1 : i8
  %high = arith.constant 200 : i8
  %never = scf.for %i = %one to %high step %high iter_args(%acc = %x) -> (i32) : i8 {
    %y = arith.muli %acc, %acc : i32
    scf.yield %y : i32
  }
  %once = scf.for unsigned %i = %one to %high step %high iter_args(%acc = %x) -> (i32) : i8 {
    %y = arith.muli %acc, %acc : i32
    scf.yield %y : i32
  }
  return %never, %once : i32, i32
}

// -----

// The first size says nothing of the later ones.
// CHECK-LABEL: func.func @size_changed_by_loop(
// CHECK: iter_args({{.*}}) -> (tensor<?xf32>)
func.func @size_changed_by_loop(%n: index, %t: tensor<4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %vague) -> (tensor<?xf32>) {
    %longer = tensor.concat dim(0) %acc, %t : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// Each write keeps its destination, whatever their order.
// CHECK-LABEL: func.func @writes_out_of_order(
// CHECK: shared_outs(%arg4 = %arg2, %arg5 = %arg2)
// CHECK: parallel_insert_slice %arg0 into %arg5
// CHECK: parallel_insert_slice %arg1 into %arg4
func.func @writes_out_of_order(%a: tensor<1xi8>, %b: tensor<1xi8>, %t: tensor<3xi8>) -> (tensor<?xi8>, tensor<?xi8>) {
  %vague = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %r:2 = scf.forall (%i) in (3) shared_outs(%first = %vague, %second = %vague) -> (tensor<?xi8>, tensor<?xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %second[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
      tensor.parallel_insert_slice %b into %first[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r#0, %r#1 : tensor<?xi8>, tensor<?xi8>
}
