// RUN: transform-opt %s --buffer-deallocation=strategy=ownership --allow-unregistered-dialect | FileCheck %s
// RUN: transform-opt %s --buffer-deallocation=strategy=ownership --buffer-deallocation=strategy=ownership --allow-unregistered-dialect | FileCheck %s

!row = memref<3xi8>

// CHECK-LABEL: func @after_the_last_alias(
//  CHECK-NEXT:   %[[A:.*]] = memref.alloc
//  CHECK-NEXT:   %[[B:.*]] = memref.alloc
//  CHECK-NEXT:   memref.dealloc %[[B]]
//  CHECK-NEXT:   user.pick
//  CHECK-NEXT:   user.read
//  CHECK-NEXT:   memref.dealloc %[[A]]
//  CHECK-NEXT:   user.other
func.func @after_the_last_alias() {
  %a = memref.alloc() : !row
  %unused = memref.alloc() : !row
  %maybe_a = "user.pick"(%a) : (!row) -> !row
  "user.read"(%maybe_a) : (!row) -> ()
  "user.other"() : () -> ()
  memref.dealloc %a : !row
  return
}

// A rotation keeps its buffers apart, so ownership is static.
// CHECK-LABEL: func @rotation(
//       CHECK:   %[[R:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %{{.*}}, %[[NEW:.*]] = %{{.*}}) -> (memref<3xi8>, memref<3xi8>) {
//  CHECK-NEXT:     memref.alloc
//  CHECK-NEXT:     memref.copy
//  CHECK-NEXT:     memref.dealloc %[[OLD]]
//  CHECK-NEXT:     scf.yield %[[NEW]]
//       CHECK:   memref.dealloc %[[R]]#0
//  CHECK-NEXT:   return %[[R]]#1
func.func @rotation(%n: index) -> !row {
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  %r:2 = scf.for %i = %n to %n step %n iter_args(%old = %a, %new = %b) -> (!row, !row) {
    %next = memref.alloc() : !row
    memref.copy %old, %next : !row to !row
    scf.yield %new, %next : !row, !row
  }
  return %r#1 : !row
}

// CHECK-LABEL: func @starts_borrowed(
//       CHECK:   %[[R:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg1, %[[OWNED:.*]] = %false)
//       CHECK:     scf.if %[[OWNED]] {
//  CHECK-NEXT:       memref.dealloc %[[OLD]]
//       CHECK:     scf.yield %{{.*}}, %true
//       CHECK:   scf.if %[[R]]#1 {
//  CHECK-NEXT:     memref.dealloc %[[R]]#0
func.func @starts_borrowed(%n: index, %given: !row) {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %given) -> !row {
    %next = memref.alloc() : !row
    memref.copy %old, %next : !row to !row
    scf.yield %next : !row
  }
  return
}

// CHECK-LABEL: func @stays_with_its_owner(
//   CHECK-NOT:   i1
//       CHECK:   user.read
//  CHECK-NEXT:   memref.dealloc %alloc
func.func @stays_with_its_owner(%given: !row, %which: i32) {
  %a = memref.alloc() : !row
  cf.switch %which : i32, [default: ^join(%a : !row), 0: ^join(%given : !row)]
^join(%either: !row):
  "user.read"(%either) : (!row) -> ()
  return
}

// CHECK-LABEL: func @dies_on_an_edge(
//       CHECK:   cf.cond_br %arg0, ^[[USE:.*]], ^[[EDGE:.*]]
//  CHECK-NEXT: ^[[EDGE]]:
//  CHECK-NEXT:   memref.dealloc
//       CHECK: ^[[USE]]:
//  CHECK-NEXT:   user.read
//  CHECK-NEXT:   memref.dealloc
func.func @dies_on_an_edge(%c: i1) {
  %a = memref.alloc() : !row
  cf.cond_br %c, ^use, ^end
^use:
  "user.read"(%a) : (!row) -> ()
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: func @only_one_is_returned(
//       CHECK:   arith.cmpi ne
//       CHECK:   arith.cmpi ne
//       CHECK:   scf.if
//  CHECK-NEXT:     memref.dealloc %alloc_0
//       CHECK:   scf.if
//  CHECK-NEXT:     memref.dealloc %alloc :
func.func @only_one_is_returned(%c: i1) -> !row {
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  %kept = arith.select %c, %a, %b : !row
  return %kept : !row
}

func.func private @same(%given: !row) -> !row {
  return %given : !row
}
func.func private @external(!row) -> !row

// CHECK-LABEL: func @calls(
//  CHECK-NEXT:   %[[A:.*]] = memref.alloc
//  CHECK-NEXT:   call @same
//  CHECK-NEXT:   %[[NEW:.*]] = call @external
//  CHECK-NEXT:   memref.dealloc %[[NEW]]
//  CHECK-NEXT:   memref.dealloc %[[A]]
//  CHECK-NEXT:   return
func.func @calls() {
  %a = memref.alloc() : !row
  %also_a = call @same(%a) : (!row) -> !row
  %new = call @external(%also_a) : (!row) -> !row
  return
}

// CHECK-LABEL: func @reallocs(
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   %[[GROWN:.*]] = memref.realloc
//  CHECK-NEXT:   scf.if
//   CHECK-NOT:     memref.realloc
//       CHECK:     memref.copy
//  CHECK-NEXT:     memref.dealloc
//  CHECK-NEXT:   }
//  CHECK-NEXT:   memref.dealloc %[[GROWN]]
func.func @reallocs(%c: i1) {
  %a = memref.alloc() : !row
  %grown = memref.realloc %a : !row to memref<6xi8>
  scf.if %c {
    %again = memref.realloc %grown : memref<6xi8> to memref<9xi8>
  }
  return
}

// CHECK-LABEL: func @reached_by_address_or_tensor(
//       CHECK:   user.foreign
//  CHECK-NEXT:   memref.dealloc %alloc :
//  CHECK-NEXT:   user.read
//  CHECK-NEXT:   memref.dealloc %alloc_0
func.func @reached_by_address_or_tensor() {
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  %address = memref.extract_aligned_pointer_as_index %a : !row -> index
  %number = arith.index_cast %address : index to i64
  %tensor = bufferization.to_tensor %b restrict : !row to tensor<3xi8>
  "user.foreign"(%number) : (i64) -> ()
  "user.read"(%tensor) : (tensor<3xi8>) -> ()
  return
}

// CHECK-LABEL: func @not_ours(
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   memref.store
//  CHECK-NEXT:   memref.dealloc %arg0
//  CHECK-NEXT:   return
func.func @not_ours(%given: !row, %slot: memref<!row>) {
  %kept = memref.alloc() {bufferization.manual_deallocation} : !row
  memref.store %kept, %slot[] : memref<!row>
  memref.dealloc %given : !row
  return
}
