// RUN: transform-opt %s --plan-memory --explain-memory --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @takes_turns(
//  CHECK-NEXT:   %[[ARENA:.*]] = memref.alloc() {alignment = 16 : i64} : memref<96xi8>
//       CHECK:   memref.view %[[ARENA]][%c0]{{.*}} to memref<16xf32>
//       CHECK:   memref.view %[[ARENA]][%c64]{{.*}} to memref<8xf32>
//   CHECK-NOT:   dealloc
//       CHECK:   memref.view %[[ARENA]][%c0{{.*}} to memref<6xi64>
//  CHECK-NEXT:   test.use
//  CHECK-NEXT:   memref.dealloc %[[ARENA]]
//  CHECK-NEXT:   return
// expected-remark @below {{the arena of @takes_turns takes 96 bytes on the heap, for 3 buffers of 144 bytes; the lower bound is 96 bytes}}
func.func @takes_turns() {
  %a = memref.alloc() : memref<16xf32>
  %b = memref.alloc() : memref<8xf32>
  "test.use"(%a, %b) : (memref<16xf32>, memref<8xf32>) -> ()
  %c = memref.alloc() : memref<6xi64>
  "test.use"(%b, %c) : (memref<8xf32>, memref<6xi64>) -> ()
  memref.dealloc %a : memref<16xf32>
  return
}

// -----

// The arms of a join are never alive together, and the flag that guarded the free goes with it.
// CHECK-LABEL: func @join(
//       CHECK:   scf.if %arg0 -> (memref<64xi8>) {
//   CHECK-NOT:   scf.if
// expected-remark @below {{takes 80 bytes on the heap, for 3 buffers of 144 bytes; the lower bound is 80 bytes}}
func.func @join(%c: i1) {
  %true = arith.constant true
  %r:2 = scf.if %c -> (memref<64xi8>, i1) {
    %a = memref.alloc() : memref<64xi8>
    scf.yield %a, %true : memref<64xi8>, i1
  } else {
    %b = memref.alloc() : memref<64xi8>
    scf.yield %b, %true : memref<64xi8>, i1
  }
  %other = memref.alloc() : memref<16xi8>
  "test.use"(%r#0, %other) : (memref<64xi8>, memref<16xi8>) -> ()
  scf.if %r#1 {
    memref.dealloc %r#0 : memref<64xi8>
  }
  return
}

// -----

// CHECK-LABEL: func @joined_with_a_result(
//       CHECK:   %[[OUTSIDE:.*]] = arith.cmpi uge
//  CHECK-NEXT:   scf.if %[[OUTSIDE]] {
//  CHECK-NEXT:     memref.dealloc
// expected-remark @below {{takes 8 bytes}}
func.func @joined_with_a_result(%c: i1) {
  %r = scf.if %c -> memref<i64> {
    %a = memref.alloc() : memref<i64>
    scf.yield %a : memref<i64>
  } else {
    %b = func.call @make() : () -> memref<i64>
    scf.yield %b : memref<i64>
  }
  memref.dealloc %r : memref<i64>
  return
}
func.func private @make() -> memref<i64>

// -----

// CHECK-LABEL: func @carried(
//       CHECK:   %[[SLOT:.*]] = arith.select %{{.*}}, %c0, %c32
//  CHECK-NEXT:   memref.view %{{.*}}[%[[SLOT]]]
// expected-remark @below {{takes 64 bytes}}
func.func @carried(%n: index, %given: memref<8xf32>) {
  scf.for %i = %n to %n step %n iter_args(%old = %given) -> memref<8xf32> {
    // expected-remark @below {{this buffer takes one of 2 slots of 32 bytes, as an earlier one may still be alive}}
    %new = memref.alloc() : memref<8xf32>
    memref.copy %old, %new : memref<8xf32> to memref<8xf32>
    scf.yield %new : memref<8xf32>
  }
  return
}

// expected-remark @below {{takes 32 bytes}}
func.func @carried_but_done_with(%n: index, %given: memref<8xf32>) {
  scf.for %i = %n to %n step %n iter_args(%old = %given) -> memref<8xf32> {
    "test.use"(%old) : (memref<8xf32>) -> ()
    %new = memref.alloc() : memref<8xf32>
    scf.yield %new : memref<8xf32>
  }
  return
}

// expected-remark @below {{takes 64 bytes}}
func.func @needed_by_the_next_iteration(%n: index) {
  %outer = memref.alloc() : memref<8xf32>
  scf.for %i = %n to %n step %n {
    "test.use"(%outer) : (memref<8xf32>) -> ()
    %inner = memref.alloc() : memref<8xf32>
  }
  return
}

// -----

// Any earlier buffer may be the one that is copied, yet no more than two are alive.
// expected-remark @below {{takes 64 bytes on the heap, for 3 buffers of 96 bytes; the lower bound is 64 bytes}}
func.func @chain_of_joins(%c: i1) {
  // expected-remark @below {{this buffer and 2 more take one of 2 slots of 32 bytes}}
  %first = memref.alloc() : memref<8xf32>
  %second = scf.if %c -> memref<8xf32> {
    %new = memref.alloc() : memref<8xf32>
    memref.copy %first, %new : memref<8xf32> to memref<8xf32>
    scf.yield %new : memref<8xf32>
  } else {
    scf.yield %first : memref<8xf32>
  }
  %third = scf.if %c -> memref<8xf32> {
    %new = memref.alloc() : memref<8xf32>
    memref.copy %second, %new : memref<8xf32> to memref<8xf32>
    scf.yield %new : memref<8xf32>
  } else {
    scf.yield %second : memref<8xf32>
  }
  "test.use"(%third) : (memref<8xf32>) -> ()
  return
}

// -----

// What a callee gives back keeps its argument alive: a buffer, a tensor or an address.
// expected-remark @below {{takes 32 bytes on the heap, for 4 buffers of 32 bytes}}
func.func @through_calls() {
  %a = memref.alloc() : memref<i64>
  %b = memref.alloc() : memref<i64>
  %c = memref.alloc() : memref<i64>
  %r:3 = call @disguise(%a, %b, %c) : (memref<i64>, memref<i64>, memref<i64>) -> (memref<i64>, tensor<i64>, index)
  %later = memref.alloc() : memref<i64>
  "test.use"(%r#0, %r#1, %r#2) : (memref<i64>, tensor<i64>, index) -> ()
  return
}
func.func private @disguise(%a: memref<i64>, %b: memref<i64>, %c: memref<i64>) -> (memref<i64>, tensor<i64>, index) {
  %tensor = bufferization.to_tensor %b restrict : memref<i64> to tensor<i64>
  %address = memref.extract_aligned_pointer_as_index %c : memref<i64> -> index
  return %a, %tensor, %address : memref<i64>, tensor<i64>, index
}

// -----

// CHECK-LABEL: func @regrown(
//   CHECK-NOT:   memref.realloc
//       CHECK:   memref.copy
//  CHECK-NEXT:   memref.dealloc %{{.*}} : memref<48xi8>
// expected-remark @below {{takes 48 bytes on the heap, for 2 buffers}}
func.func @regrown() {
  %small = memref.alloc() : memref<2xi64>
  %large = memref.realloc %small : memref<2xi64> to memref<4xi64>
  memref.dealloc %large : memref<4xi64>
  return
}

// CHECK-LABEL: func @clone_of_any_layout(
//       CHECK:   %[[VIEW:.*]] = memref.view {{.*}} to memref<4xi8>
//  CHECK-NEXT:   memref.copy %arg0, %[[VIEW]]
//  CHECK-NEXT:   memref.cast %[[VIEW]]
// expected-remark @below {{takes 4 bytes}}
func.func @clone_of_any_layout(%given: memref<4xi8, strided<[?], offset: ?>>) {
  %copy = bufferization.clone %given : memref<4xi8, strided<[?], offset: ?>> to memref<4xi8, strided<[?], offset: ?>>
  return
}

// expected-remark @below {{takes 255 bytes on the heap, for 6 buffers of 295 bytes}}
func.func @bounds(%n: index, %byte: i8) {
  %c8 = arith.constant 8 : index
  %0 = arith.minui %n, %c8 : index
  %1 = arith.andi %n, %c8 : index
  %2 = index.mins %n, %c8
  %3 = index.add %2, %c8
  %4 = index.sub %3, %c8
  %5 = index.maxs %2, %4
  %6 = arith.index_castui %byte : i8 to index
  %a = memref.alloc(%0) : memref<?xi8>
  %b = memref.alloc(%1) : memref<?xi8>
  %c = memref.alloc(%2) : memref<?xi8>
  %d = memref.alloc(%4) : memref<?xi8>
  %e = memref.alloc(%5) : memref<?xi8>
  %f = memref.alloc(%6) : memref<?xi8>
  return
}

// Elements take the room that compiled code gives them, and an empty buffer has an address of its own.
// expected-remark @below {{for 4 buffers of 64 bytes}}
func.func @elements() {
  %bits = memref.alloc() : memref<3xi1>
  %odd = memref.alloc() : memref<3xi24>
  %vectors = memref.alloc() : memref<3xvector<3xf32>>
  %empty = memref.alloc() : memref<0x4xf32>
  return
}

// -----

// CHECK-LABEL: func @shapes(
//   CHECK-DAG:   memref.alloc() {alignment = 128 : i64} : memref<{{.*}}xi8>
//   CHECK-DAG:   memref.alloc() {alignment = 4 : i64} : memref<4xi8, 3>
//       CHECK:   memref.view %{{.*}}[%{{.*}}][%{{.*}}] {{.*}} to memref<?x2xf32>
//       CHECK:   memref.view {{.*}} to memref<14xi16>
//  CHECK-NEXT:   memref.reinterpret_cast {{.*}} offset: [2], sizes: [2, 4], strides: [8, 1]
//       CHECK:   %[[COPY:.*]] = memref.view {{.*}} to memref<3xi8>
//  CHECK-NEXT:   memref.copy %arg1, %[[COPY]]
// expected-remark @below {{the arena of @shapes takes 64 bytes on the heap, for 3 buffers of 95 bytes}}
// expected-remark @below {{the arena of @shapes in memory space 3 takes 4 bytes}}
func.func @shapes(%n: index, %given: memref<3xi8>) {
  %rows = affine.min affine_map<()[s0] -> (8, s0)>()[%n]
  %tile = memref.alloc(%rows) {alignment = 128} : memref<?x2xf32>
  %padded = memref.alloc() : memref<2x4xi16, strided<[8, 1], offset: 2>>
  %shared = memref.alloc() : memref<f32, 3>
  %copy = bufferization.clone %given : memref<3xi8> to memref<3xi8>
  return
}

// -----

// CHECK-LABEL: func @parallel(
//  CHECK-NEXT:   scf.forall
//  CHECK-NEXT:     %[[ARENA:.*]] = memref.alloc
//       CHECK:     memref.dealloc %[[ARENA]]
//  CHECK-NEXT:   }
func.func @parallel() {
  // expected-remark @below {{the arena of each iteration of 'scf.forall' in @parallel takes 32 bytes on the heap, for 2 buffers}}
  scf.forall (%i) in (4) {
    %a = memref.alloc() : memref<8xf32>
    %b = memref.alloc() : memref<8xf32>
  }
  return
}

// expected-remark @below {{the arena of @reduction takes 8 bytes}}
func.func @reduction(%n: index, %zero: i64) {
  %outer = memref.alloc() : memref<i64>
  scf.parallel (%i) = (%n) to (%n) step (%n) init (%zero) -> i64 {
    // expected-remark @below {{it is still used in 'scf.reduce', where the arena is gone}}
    %inner = memref.alloc() : memref<i64>
    scf.reduce(%zero : i64) {
    ^bb0(%x: i64, %y: i64):
      // expected-note @below {{see this 'test.use'}}
      "test.use"(%outer, %inner) : (memref<i64>, memref<i64>) -> ()
      scf.reduce.return %x : i64
    }
  }
  return
}

// -----

// CHECK-LABEL: func @stays(
//   CHECK-NOT:   memref.view
func.func @stays(%n: index, %c: i1, %slot: memref<memref<i8>>, %given: memref<i8>) -> memref<i8> {
  // expected-remark @below {{this buffer is not planned: its size in dimension 1 has no known bound}}
  %unbounded = memref.alloc(%n) : memref<2x?xi8>
  %huge = affine.min affine_map<()[s0] -> (4294967296, s0)>()[%n]
  // expected-remark @below {{the bound on its size, 4,294,967,296 bytes, is too large}}
  %loosely_bounded = memref.alloc(%huge) : memref<?xi8>
  // expected-remark @below {{its layout has no constant strides and offset}}
  %spread = memref.alloc()[%n] : memref<2xi8, strided<[?]>>
  // expected-remark @below {{the size of a 'vector<[4]xi8>' is not known}}
  %scalable = memref.alloc() : memref<vector<[4]xi8>>
  // expected-remark @below {{it is marked 'bufferization.manual_deallocation'}}
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<i8>
  // expected-remark @below {{it escapes into memory}}
  %stored = memref.alloc() : memref<i8>
  // expected-note @below {{see this 'memref.store'}}
  memref.store %stored, %slot[] : memref<memref<i8>>
  // expected-remark @below {{a callee may free it}}
  %consumed = memref.alloc() : memref<i8>
  // expected-note @below {{see this 'func.call'}}
  call @consume(%consumed) : (memref<i8>) -> ()
  // expected-remark @below {{the op that frees it may also free a buffer from outside}}
  %mixed = memref.alloc() : memref<i8>
  %either = arith.select %c, %mixed, %given : memref<i8>
  // expected-note @below {{see this 'memref.dealloc'}}
  memref.dealloc %either : memref<i8>
  // expected-remark @below {{it is freed by a 'memref.realloc' that has to stay}}
  %small = memref.alloc() : memref<2xi8>
  // expected-note @below {{see this 'memref.realloc'}}
  // expected-remark @below {{it is a reallocation to a size without a bound}}
  %grown = memref.realloc %small(%n) : memref<2xi8> to memref<?xi8>
  // expected-remark @below {{it is used inside 'test.later', whose region might run later}}
  %captured = memref.alloc() : memref<i8>
  "test.later"() ({
    // expected-remark @below {{it is inside 'test.later', whose control flow is not known}}
    %inside = memref.alloc() : memref<i8>
    // expected-note @below {{see this 'test.use'}}
    "test.use"(%captured) : (memref<i8>) -> ()
  }) : () -> ()
  // expected-remark @below {{its address, or a tensor of it, is passed on}}
  %pointed_at = memref.alloc() : memref<i8>
  %address = memref.extract_aligned_pointer_as_index %pointed_at : memref<i8> -> index
  // expected-note @below {{see this 'cf.br'}}
  cf.br ^next(%address : index)
^nowhere:
  // expected-remark @below {{nothing reaches its block}}
  %never = memref.alloc() : memref<i8>
  cf.br ^nowhere
^next(%passed: index):
  "test.use"(%passed) : (index) -> ()
  // expected-remark @below {{it is returned}}
  %result = memref.alloc() : memref<i8>
  // expected-note @below {{see this 'func.return'}}
  return %result : memref<i8>
}
func.func private @consume(%buffer: memref<i8>) {
  memref.dealloc %buffer : memref<i8>
  return
}
