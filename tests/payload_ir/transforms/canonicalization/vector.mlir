// RUN: transform-opt %s --canonicalize --cse --split-input-file --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @forwarding(
//       CHECK:   %[[ONCE:.*]] = vector.transfer_write %arg2, %arg0[%c3] {in_bounds = [true]}
//       CHECK:   %[[TWICE:.*]] = vector.transfer_write %arg2, %[[ONCE]][%c0] {in_bounds = [true]}
//       CHECK:   return %arg1, %[[TWICE]]
func.func @forwarding(%t: tensor<6xf32>, %a: vector<3xf32>, %b: vector<3xf32>, %pad: f32) -> (vector<3xf32>, tensor<6xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<3xf32>, tensor<6xf32>
  %1 = vector.transfer_write %b, %0[%c3] : vector<3xf32>, tensor<6xf32>
  %read = vector.transfer_read %1[%c0], %pad : tensor<6xf32>, vector<3xf32>
  %2 = vector.transfer_write %b, %1[%c0] : vector<3xf32>, tensor<6xf32>
  return %read, %2 : vector<3xf32>, tensor<6xf32>
}

// -----

// The lanes that are off hold the padding, and a scalable vector may be longer than the tensor.
// CHECK-LABEL: func @not_forwarded(
//       CHECK:   vector.mask %arg2 { vector.transfer_read
//       CHECK:   vector.transfer_read %arg0[%c0], %arg3 : tensor<3xf32>, vector<[2]xf32>
func.func @not_forwarded(%t: tensor<3xf32>, %a: vector<3xf32>, %mask: vector<3xi1>, %pad: f32) -> (vector<3xf32>, vector<[2]xf32>) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<3xf32>, tensor<3xf32>
  %1 = vector.mask %mask { vector.transfer_read %0[%c0], %pad : tensor<3xf32>, vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  %2 = vector.transfer_read %t[%c0], %pad : tensor<3xf32>, vector<[2]xf32>
  return %1, %2 : vector<3xf32>, vector<[2]xf32>
}

// -----

// CHECK-LABEL: func @full_mask(
//  CHECK-NEXT:   vector.reduction <add>, %arg0
func.func @full_mask(%v: vector<3xf32>) -> f32 {
  %c5 = arith.constant 5 : index
  %mask = vector.create_mask %c5 : vector<3xi1>
  %r = vector.mask %mask { vector.reduction <add>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
  return %r : f32
}

// -----

// CHECK-LABEL: func @nothing_to_reduce(
//       CHECK:   %[[SUM:.*]] = arith.addi %arg1
//       CHECK:   arith.select %{{.*}}, %[[SUM]], %arg1
func.func @nothing_to_reduce(%v: vector<3x1xi32>, %acc: vector<3xi32>, %mask: vector<3x1xi1>) -> vector<3xi32> {
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<3x1xi32> to vector<3xi32> } : vector<3x1xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// The source does stretch to the last shape, but its rows would land elsewhere.
// CHECK-LABEL: func @reshaped_broadcast(
//  CHECK-NEXT:   vector.broadcast %arg0 : vector<2x1xi8> to vector<2x2x2xi8>
//  CHECK-NEXT:   vector.shape_cast
func.func @reshaped_broadcast(%v: vector<2x1xi8>) -> vector<2x4xi8> {
  %0 = vector.broadcast %v : vector<2x1xi8> to vector<2x2x2xi8>
  %1 = vector.shape_cast %0 : vector<2x2x2xi8> to vector<2x4xi8>
  return %1 : vector<2x4xi8>
}

// -----

// CHECK-LABEL: func @added_to_a_product(
//  CHECK-NEXT:   %[[R:.*]] = vector.contract {{.*}} %arg0, %arg0, %arg1
//  CHECK-NEXT:   return %[[R]]
func.func @added_to_a_product(%v: vector<3xi32>, %bias: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %dot = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      %v, %v, %zero : vector<3xi32>, vector<3xi32> into i32
  %r = arith.addi %bias, %dot : i32
  return %r : i32
}

// -----

// No cast may appear inside the mask, and the masked read is not the plain one.
// CHECK-LABEL: func @inside_a_mask(
//       CHECK:   vector.mask %arg1 { vector.transfer_read
//       CHECK:   vector.mask %arg1 { vector.transfer_write
func.func @inside_a_mask(%t: tensor<3xf32>, %mask: vector<4xi1>, %pad: f32, %i: index) -> (vector<4xf32>, tensor<?xf32>) {
  %plain = vector.transfer_read %t[%i], %pad : tensor<3xf32>, vector<4xf32>
  %masked = vector.mask %mask { vector.transfer_read %t[%i], %pad : tensor<3xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %cast = tensor.cast %t : tensor<3xf32> to tensor<?xf32>
  %r = vector.mask %mask { vector.transfer_write %plain, %cast[%i] : vector<4xf32>, tensor<?xf32> } : vector<4xi1> -> tensor<?xf32>
  return %masked, %r : vector<4xf32>, tensor<?xf32>
}

// CHECK-LABEL: @step_against_bounds
// CHECK-DAG: %[[TRUE:.*]] = arith.constant dense<true>
// CHECK-DAG: %[[FALSE:.*]] = arith.constant dense<false>
// CHECK: %[[MIXED:.*]] = arith.cmpi ult
// CHECK: return %[[TRUE]], %[[FALSE]], %[[MIXED]]
func.func @step_against_bounds() -> (vector<3xi1>, vector<3xi1>, vector<3xi1>) {
  %two = arith.constant dense<2> : vector<3xindex>
  %three = arith.constant dense<3> : vector<3xindex>
  %step = vector.step : vector<3xindex>
  %all = arith.cmpi ult, %step, %three : vector<3xindex>
  %none = arith.cmpi ugt, %step, %two : vector<3xindex>
  %some = arith.cmpi ult, %step, %two : vector<3xindex>
  return %all, %none, %some : vector<3xi1>, vector<3xi1>, vector<3xi1>
}

// CHECK-LABEL: func @mask_keeps_a_unit_dimension
// CHECK: vector.shape_cast
func.func @mask_keeps_a_unit_dimension(%size: index) -> vector<4x1xi1> {
  %c1 = arith.constant 1 : index
  %mask = vector.create_mask %size, %c1, %c1 : vector<4x1x1xi1>
  %cast = vector.shape_cast %mask : vector<4x1x1xi1> to vector<4x1xi1>
  return %cast : vector<4x1xi1>
}

// CHECK-LABEL: func @insert_into_the_same_splat
// CHECK-NEXT: %[[SPLAT:.*]] = vector.broadcast %arg0 : i32 to vector<2x3xi32>
// CHECK-NEXT: return %[[SPLAT]]
func.func @insert_into_the_same_splat(%x: i32) -> vector<2x3xi32> {
  %row = vector.broadcast %x : i32 to vector<3xi32>
  %rows = vector.broadcast %x : i32 to vector<2x3xi32>
  %0 = vector.insert %row, %rows[1] : vector<3xi32> into vector<2x3xi32>
  return %0 : vector<2x3xi32>
}
