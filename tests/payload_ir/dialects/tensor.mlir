// RUN: transform-opt %s | FileCheck %s
// RUN: transform-opt %s --mlir-print-op-generic | transform-opt | FileCheck %s

// CHECK-LABEL: func @elements(
//  CHECK-NEXT:   %0 = tensor.empty(%arg3) : tensor<?x3xf32>
//  CHECK-NEXT:   %splat = tensor.splat %arg2[%arg3] : tensor<2x?xf32>
//  CHECK-NEXT:   %splat_0 = tensor.splat %arg2 : tensor<2xf32>
//  CHECK-NEXT:   %from_elements = tensor.from_elements %arg2, %arg2 : tensor<1x2xf32>
//  CHECK-NEXT:   %generated = tensor.generate %arg3 {
//  CHECK-NEXT:   ^bb0(%arg4: index, %arg5: index):
//  CHECK-NEXT:     tensor.yield %arg5 : index
//  CHECK-NEXT:   } : tensor<?x2xindex>
//  CHECK-NEXT:   %extracted = tensor.extract %arg0[%arg3, %arg3] : tensor<6x?xf32>
//  CHECK-NEXT:   %inserted = tensor.insert %extracted into %arg0[%arg3, %arg3] : tensor<6x?xf32>
//  CHECK-NEXT:   %dim = tensor.dim %arg0, %arg3 : tensor<6x?xf32>
//  CHECK-NEXT:   %rank = tensor.rank %arg0 : tensor<6x?xf32>
//  CHECK-NEXT:   %gather = tensor.gather %arg0[%arg1] gather_dims([0]) : (tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<5x?xf32>
//  CHECK-NEXT:   %scatter = tensor.scatter %gather into %arg0[%arg1] scatter_dims([0]) unique : (tensor<5x?xf32>, tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<6x?xf32>
//  CHECK-NEXT:   return
func.func @elements(%t: tensor<6x?xf32>, %rows: tensor<5x1xindex>, %x: f32, %i: index) {
  %blank = tensor.empty(%i) : tensor<?x3xf32>
  %same = tensor.splat %x[%i] : tensor<2x?xf32>
  %fixed = tensor.splat %x : tensor<2xf32>
  %listed = tensor.from_elements %x, %x : tensor<1x2xf32>
  %computed = tensor.generate %i {
  ^bb0(%row: index, %column: index):
    tensor.yield %column : index
  } : tensor<?x2xindex>
  %one = tensor.extract %t[%i, %i] : tensor<6x?xf32>
  %changed = tensor.insert %one into %t[%i, %i] : tensor<6x?xf32>
  %size = tensor.dim %t, %i : tensor<6x?xf32>
  %rank = tensor.rank %t : tensor<6x?xf32>
  %picked = tensor.gather %t[%rows] gather_dims([0]) : (tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<5x?xf32>
  %put = tensor.scatter %picked into %t[%rows] scatter_dims([0]) unique : (tensor<5x?xf32>, tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<6x?xf32>
  return
}

// CHECK-LABEL: func @shaping(
//  CHECK-NEXT:   %cast = tensor.cast %arg0 : tensor<6x8xf32> to tensor<?x8xf32>
//  CHECK-NEXT:   %0 = tensor.bitcast %arg0 : tensor<6x8xf32> to tensor<6x8xui32>
//  CHECK-NEXT:   %reshape = tensor.reshape %arg0(%arg2) : (tensor<6x8xf32>, tensor<2xi32>) -> tensor<4x12xf32>
//  CHECK-NEXT{LITERAL}:   %expanded = tensor.expand_shape %cast [[0, 1], [2]] output_shape [%arg4, 2, 8] : tensor<?x8xf32> into tensor<?x2x8xf32>
//  CHECK-NEXT{LITERAL}:   %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<6x8xf32> into tensor<48xf32>
//  CHECK-NEXT:   %collapsed_0 = tensor.collapse_shape %arg1 [] : tensor<1x1xf32> into tensor<f32>
//  CHECK-NEXT:   %extracted_slice = tensor.extract_slice %arg0[1, 2] [2, 3] [2, 1] : tensor<6x8xf32> to tensor<2x3xf32>
//  CHECK-NEXT:   %extracted_slice_1 = tensor.extract_slice %arg0[0, %arg4] [%arg4, 1] [1, 1] : tensor<6x8xf32> to tensor<?xf32>
//  CHECK-NEXT:   %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[4, 0] [2, 3] [1, %arg4] : tensor<2x3xf32> into tensor<6x8xf32>
//  CHECK-NEXT:   %padded = tensor.pad %arg0 nofold low[1, %arg4] high[2, 0] {
//  CHECK-NEXT:   ^bb0(%arg5: index, %arg6: index):
//  CHECK-NEXT:     tensor.yield %arg3 : f32
//  CHECK-NEXT:   } : tensor<6x8xf32> to tensor<9x?xf32>
//  CHECK-NEXT:   %concat = tensor.concat dim(1) %arg0, %cast : (tensor<6x8xf32>, tensor<?x8xf32>) -> tensor<6x16xf32>
//  CHECK-NEXT:   %1 = scf.forall (%arg5) in (8) shared_outs(%arg6 = %arg0) -> (tensor<6x8xf32>) {
//  CHECK-NEXT:     scf.forall.in_parallel {
//  CHECK-NEXT:       tensor.parallel_insert_slice %extracted_slice_1 into %arg6[0, %arg5] [%arg4, 1] [1, 1] : tensor<?xf32> into tensor<6x8xf32>
//  CHECK-NEXT:     }
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return
func.func @shaping(%t: tensor<6x8xf32>, %unit: tensor<1x1xf32>, %shape: tensor<2xi32>, %x: f32, %i: index) {
  %loose = tensor.cast %t : tensor<6x8xf32> to tensor<?x8xf32>
  %bits = tensor.bitcast %t : tensor<6x8xf32> to tensor<6x8xui32>
  %listed = tensor.reshape %t(%shape) : (tensor<6x8xf32>, tensor<2xi32>) -> tensor<4x12xf32>
  %split = tensor.expand_shape %loose [[0, 1], [2]] output_shape [%i, 2, 8] : tensor<?x8xf32> into tensor<?x2x8xf32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<6x8xf32> into tensor<48xf32>
  %scalar = tensor.collapse_shape %unit [] : tensor<1x1xf32> into tensor<f32>
  %tile = tensor.extract_slice %t[1, 2] [2, 3] [2, 1] : tensor<6x8xf32> to tensor<2x3xf32>
  %column = tensor.extract_slice %t[0, %i] [%i, 1] [1, 1] : tensor<6x8xf32> to tensor<?xf32>
  %placed = tensor.insert_slice %tile into %t[4, 0] [2, 3] [1, %i] : tensor<2x3xf32> into tensor<6x8xf32>
  %framed = tensor.pad %t nofold low[1, %i] high[2, 0] {
  ^bb0(%row: index, %col: index):
    tensor.yield %x : f32
  } : tensor<6x8xf32> to tensor<9x?xf32>
  %both = tensor.concat dim(1) %t, %loose : (tensor<6x8xf32>, tensor<?x8xf32>) -> tensor<6x16xf32>
  %shared = scf.forall (%thread) in (8) shared_outs(%out = %t) -> tensor<6x8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %column into %out[0, %thread] [%i, 1] [1, 1] : tensor<?xf32> into tensor<6x8xf32>
    }
  }
  return
}
