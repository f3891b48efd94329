// RUN: transform-opt %s --memref-expand --expand-strided-metadata --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: transform-opt %s --transform-interpreter --check --verify-diagnostics --mlir-print-local-scope | FileCheck %s

!row = memref<3xi32, strided<[2], offset: ?>>
// CHECK-LABEL: func @every_other_of_a_row(
//       CHECK:   %[[AT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8 + 1)>
//       CHECK:   memref.reinterpret_cast %base_buffer to offset: [%[[AT]]], sizes: [3], strides: [2]
func.func @every_other_of_a_row(%m: memref<4x8xi32>, %r: index) -> !row {
  %row = memref.subview %m[%r, 1] [1, 3] [1, 2] : memref<4x8xi32> to !row
  return %row : !row
}

// CHECK-LABEL: func @split_with_one_dynamic_part(
//       CHECK:   %[[N:.*]] = affine.apply affine_map<()[s0] -> (s0 floordiv 2)>()[%sizes]
//       CHECK:   sizes: [2, %[[N]]], strides: [%{{.*}}, 1]
func.func @split_with_one_dynamic_part(%m: memref<?xi32>, %n: index) -> memref<2x?xi32> {
  %e = memref.expand_shape %m [[0, 1]] output_shape [2, %n] : memref<?xi32> into memref<2x?xi32>
  return %e : memref<2x?xi32>
}

// CHECK-LABEL: func @split_with_two_dynamic_parts(
//       CHECK:   sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @split_with_two_dynamic_parts(%m: memref<?xi32>, %a: index, %b: index) -> memref<?x?xi32> {
  %e = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xi32> into memref<?x?xi32>
  return %e : memref<?x?xi32>
}

!columns = memref<3x?xi32, strided<[4, 1]>>
!flat = memref<?xi32, strided<[?]>>
// With one column, the elements lie a row apart.
// CHECK-LABEL: func @collapse_of_what_may_be_one_column(
//       CHECK:   %[[STRIDE:.*]] = arith.select
//       CHECK:   strides: [%[[STRIDE]]]
func.func @collapse_of_what_may_be_one_column(%m: memref<3x4xi32>, %narrow: i1) -> !flat {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = scf.if %narrow -> index { scf.yield %c1 : index } else { scf.yield %c4 : index }
  %v = memref.subview %m[0, 0] [3, %n] [1, 1] : memref<3x4xi32> to !columns
  %flat = memref.collapse_shape %v [[0, 1]] : !columns into !flat
  return %flat : !flat
}

// CHECK-LABEL: func @strides_of_an_allocation(
//       CHECK:   %[[STRIDE:.*]] = affine.apply affine_map<()[s0] -> (s0 * 5)>()[%arg0]
//       CHECK:   return %[[STRIDE]]
func.func @strides_of_an_allocation(%n: index) -> index {
  %m = memref.alloca(%n) : memref<2x?x5xi32>
  %parts:8 = memref.extract_strided_metadata %m : memref<2x?x5xi32> -> memref<i32>, index, index, index, index, index, index, index
  return %parts#5 : index
}

// CHECK-LABEL: func @reshape(
//       CHECK:   %[[N:.*]] = arith.index_cast
//       CHECK:   memref.reinterpret_cast %arg0 to offset: [0], sizes: [%[[N]], 4], strides: [4, 1]
memref.global constant @shape : memref<2xi32> = dense<[3, 4]>
func.func @reshape(%m: memref<12xi32>) -> memref<?x4xi32> {
  %shape = memref.get_global @shape : memref<2xi32>
  %r = memref.reshape %m(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<?x4xi32>
  return %r : memref<?x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.expand_ops
      transform.apply_patterns.memref.expand_strided_metadata
    } : !transform.any_op
    transform.yield
  }
}
