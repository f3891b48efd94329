// RUN: transform-opt %s --transform-interpreter --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: func @offset_moves_up(
//       CHECK:   %[[AT:.*]] = arith.addi
//  CHECK-NEXT:   %[[PART:.*]] = tensor.extract_slice %arg0[%[[AT]]] [4] [1]
//  CHECK-NEXT:   linalg.fill {{.*}} outs(%[[PART]] :
func.func @offset_moves_up(%t: tensor<?xf32>, %x: f32, %n: index) -> tensor<?xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %at = arith.addi %n, %n : index
  %r = tensor.insert_slice %full into %t[%at] [4] [1] : tensor<4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @sizes_agree_only_in_the_branch(
//   CHECK-NOT:   tensor.extract_slice
func.func @sizes_agree_only_in_the_branch(%t: tensor<?xf32>, %x: f32, %n: index, %m: index) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %fits = arith.cmpi eq, %n, %m : index
  %r = scf.if %fits -> tensor<?xf32> {
    %new = tensor.insert_slice %full into %t[0] [%m] [1] : tensor<?xf32> into tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  } else {
    scf.yield %full : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @into_a_buffer(
//       CHECK:   %[[DEST:.*]] = bufferization.to_tensor %arg0 restrict writable
//       CHECK:   linalg.fill {{.*}} outs(%[[DEST]] :
//       CHECK:   materialize_in_destination %{{.*}} in writable %arg0
func.func @into_a_buffer(%m: memref<f32>, %x: f32) {
  %empty = tensor.empty() : tensor<f32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<f32>) -> tensor<f32>
  bufferization.materialize_in_destination %full in restrict writable %m : (tensor<f32>, memref<f32>) -> ()
  return
}

// CHECK-LABEL: func @buffer_is_read_meanwhile(
//   CHECK-NOT:   bufferization.to_tensor
func.func @buffer_is_read_meanwhile(%m: memref<f32>, %x: f32) -> f32 {
  %empty = tensor.empty() : tensor<f32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<f32>) -> tensor<f32>
  %old = memref.load %m[] : memref<f32>
  bufferization.materialize_in_destination %full in restrict writable %m : (tensor<f32>, memref<f32>) -> ()
  return %old : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.bufferization.eliminate_empty_tensors %found : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: func @input_becomes_the_init(
//       CHECK:   %[[FULL:.*]] = linalg.fill {{.*}} outs(%arg0 :
//  CHECK-NEXT:   linalg.generic {{.*}} outs(%[[FULL]] :
//       CHECK:     math.exp %out
func.func @input_becomes_the_init(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%full : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %y = math.exp %in : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @named_op_cannot_read_its_init(
//       CHECK:   %[[FULL:.*]] = linalg.fill
//  CHECK-NEXT:   linalg.exp ins(%[[FULL]] : {{.*}} outs(%arg0 :
func.func @named_op_cannot_read_its_init(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.exp ins(%full : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.structured.eliminate_empty_tensors %found : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @only_what_is_read_is_copied(
//       CHECK:   %[[OUT:.*]] = bufferization.alloc_tensor(%{{.*}}) {memory_space = 3 : i64}
//       CHECK:   %[[ROOM:.*]] = bufferization.alloc_tensor(%{{.*}}) {memory_space = 3 : i64}
//  CHECK-NEXT:   %[[IN:.*]] = bufferization.materialize_in_destination %arg0 in %[[ROOM]]
//  CHECK-NEXT:   linalg.exp ins(%[[IN]] : {{.*}} outs(%[[OUT]] :
func.func @only_what_is_read_is_copied(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.exp ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %operands = transform.get_operand %found[all] : (!op) -> !transform.any_value
    transform.structured.promote_tensor to 3 %operands : !transform.any_value
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: func @allocated(
//  CHECK-NEXT:   bufferization.alloc_tensor(%arg0) : tensor<?x2xf32>
func.func @allocated(%n: index) -> tensor<?x2xf32> {
  %empty = tensor.empty(%n) : tensor<?x2xf32>
  return %empty : tensor<?x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %found = transform.structured.match ops{["tensor.empty"]} in %root : (!op) -> !op
    %empty = transform.cast %found : !op to !transform.op<"tensor.empty">
    transform.bufferization.empty_tensor_to_alloc_tensor %empty
      : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
    transform.yield
  }
}
