// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @rows
// CHECK: vector.load %arg0[%arg1, %{{.*}}] : memref<8x4xf32>, vector<4xf32>
// CHECK: %[[NEXT:.*]] = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%arg1]
// CHECK: vector.load %arg0[%[[NEXT]],
// CHECK-COUNT-2: vector.store
func.func @rows(%m: memref<8x4xf32>, %i: index, %pad: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%i, %c0], %pad {in_bounds = [true, true]} : memref<8x4xf32>, vector<2x4xf32>
  vector.transfer_write %v, %m[%c0, %c0] : vector<2x4xf32>, memref<8x4xf32>
  return
}

// CHECK-LABEL: @masked
// CHECK: %[[FILL:.*]] = vector.broadcast %arg2 : f32 to vector<4xf32>
// CHECK: %[[V:.*]] = vector.maskedload %arg0[%{{.*}}], %arg1, %[[FILL]]
// CHECK: vector.maskedstore %arg0[%{{.*}}], %arg1, %[[V]]
func.func @masked(%m: memref<8xf32>, %mask: vector<4xi1>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %v = vector.transfer_read %m[%c0], %pad, %mask : memref<8xf32>, vector<4xf32>
  vector.transfer_write %v, %m[%c4], %mask : vector<4xf32>, memref<8xf32>
  return
}

// A load has no padding, so a read that may run past the end stays.
// CHECK-LABEL: @past_the_end
// CHECK: vector.transfer_read
func.func @past_the_end(%m: memref<3xf32>, %pad: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0], %pad : memref<3xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// The row that is out of bounds is padding, not what the destination held.
// CHECK-LABEL: @inserted_padding
// CHECK: vector.broadcast %arg2 : f32 to vector<2x4xf32>
func.func @inserted_padding(%m: memref<1x4xf32>, %into: vector<3x2x4xf32>, %pad: f32) -> vector<3x2x4xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad : memref<1x4xf32>, vector<2x4xf32>
  %r = vector.insert %v, %into[1] : vector<2x4xf32> into vector<3x2x4xf32>
  return %r : vector<3x2x4xf32>
}

// A mask is in memory order, so the rows of a transposing read take its columns.
// CHECK-LABEL: @transposed_mask
// CHECK: vector.transpose %arg1, [1, 0]
func.func @transposed_mask(%m: memref<2x2xf32>, %mask: vector<2x2xi1>, %pad: f32) -> vector<2x2xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x2xf32>, vector<2x2xf32>
  return %v : vector<2x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 1
    } : !op
    transform.yield
  }
}
