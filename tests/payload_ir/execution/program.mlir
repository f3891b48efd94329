// RUN: transform-opt %s --run main | FileCheck %s
// The expected lines are those that mlir-runner prints; test_against_runner.py compares the two.

!grid = memref<3x4xi32>
memref.global "private" @grid : !grid = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>

func.func private @transfers(%grid: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %mask = vector.create_mask %c2, %c1 : vector<3x2xi1>
  %turned = vector.transfer_read %grid[%c1, %c2], %pad, %mask
      {permutation_map = affine_map<(i, j) -> (j, i)>} : !grid, vector<2x3xi32>
  vector.print %turned : vector<2x3xi32>
  %column = vector.transfer_read %grid[%c1, %c1], %pad
      {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : !grid, vector<3x2xi32>
  vector.print %column : vector<3x2xi32>
  %some = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %rest = arith.constant dense<0> : vector<4xi32>
  %masked = vector.maskedload %grid[%c1, %c0], %some, %rest : !grid, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %masked : vector<4xi32>
  %spread = vector.expandload %grid[%c1, %c0], %some, %rest : !grid, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %spread : vector<4xi32>
  %lanes = arith.constant dense<[7, 99, 0, 3]> : vector<4xi32>
  %gathered = vector.gather %grid[%c0, %c1] [%lanes], %some, %rest
      : !grid, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  vector.compressstore %grid[%c0, %c0], %some, %lanes : !grid, vector<4xi1>, vector<4xi32>
  vector.scatter %grid[%c1, %c0] [%lanes], %some, %masked : !grid, vector<4xi32>, vector<4xi1>, vector<4xi32>
  vector.transfer_write %turned, %grid[%c2, %c1] : vector<2x3xi32>, !grid
  %all = vector.transfer_read %grid[%c0, %c0], %pad : !grid, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

func.func private @products() {
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]> : vector<2x3xf32>
  %square = arith.constant dense<[[0.5, 1.0], [2.0, 4.0]]> : vector<2x2xf32>
  %pair = arith.constant dense<[10.0, 20.0]> : vector<2xf32>
  %b = math.floor %a : vector<2x3xf32>
  %product = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>]}
      %a, %b, %square : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32>
  vector.print %product : vector<2x2xf32>
  %row = vector.extract %a[1] : vector<3xf32> from vector<2x3xf32>
  %outer = vector.outerproduct %pair, %row, %a : vector<2xf32>, vector<3xf32>
  vector.print %outer : vector<2x3xf32>
  %fused = vector.fma %row, %row, %row : vector<3xf32>
  vector.print %fused : vector<3xf32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %largest = vector.mask %two { vector.reduction <maximumf>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %largest : f32
  return
}

func.func private @shapes() {
  %a = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, -8]]> : vector<2x4xi8>
  %wide = vector.bitcast %a : vector<2x4xi8> to vector<2x2xi16>
  vector.print %wide : vector<2x2xi16>
  %part = vector.extract_strided_slice %a {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]}
      : vector<2x4xi8> to vector<2x2xi8>
  %turned = vector.transpose %part, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
  %whole = vector.insert_strided_slice %turned, %a {offsets = [0, 2], strides = [1, 1]}
      : vector<2x2xi8> into vector<2x4xi8>
  %flat = vector.shape_cast %whole : vector<2x4xi8> to vector<8xi8>
  vector.print %flat : vector<8xi8>
  %even, %odd = vector.deinterleave %flat : vector<8xi8> -> vector<4xi8>
  %swapped = vector.interleave %odd, %even : vector<4xi8> -> vector<8xi8>
  %picked = vector.shuffle %swapped, %odd [0, 11, 3] : vector<8xi8>, vector<4xi8>
  vector.print %picked : vector<3xi8>
  return
}

func.func private @views(%grid: !grid) {
  %c1 = arith.constant 1 : index
  %odd = memref.subview %grid[1, 1] [2, 2] [1, 2] : !grid to memref<2x2xi32, strided<[4, 2], offset: 5>>
  %turned = memref.transpose %odd (i, j) -> (j, i)
      : memref<2x2xi32, strided<[4, 2], offset: 5>> to memref<2x2xi32, strided<[2, 4], offset: 5>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned
      : memref<2x2xi32, strided<[2, 4], offset: 5>> -> memref<i32>, index, index, index, index, index
  %numbers = vector.from_elements %offset, %sizes#0, %strides#0, %strides#1 : vector<4xindex>
  vector.print %numbers : vector<4xindex>
  %flat = memref.collapse_shape %odd [[0, 1]]
      : memref<2x2xi32, strided<[4, 2], offset: 5>> into memref<4xi32, strided<[2], offset: 5>>
  %total = affine.parallel (%i) = (0) to (3) reduce ("muli") -> i32 {
    %x = affine.load %flat[%i + 1] : memref<4xi32, strided<[2], offset: 5>>
    affine.yield %x : i32
  }
  vector.print %total : i32
  return
}

func.func @main() {
  %grid = memref.get_global @grid : !grid
  call @views(%grid) : (!grid) -> ()
  call @transfers(%grid) : (!grid) -> ()
  call @products() : () -> ()
  call @shapes() : () -> ()
  return
}

// CHECK: ( 5, 2, 2, 4 )
// CHECK-NEXT: 960
// CHECK-NEXT: ( ( 7, 11, -1 ), ( -1, -1, -1 ) )
// CHECK-NEXT: ( ( 6, 6 ), ( 10, 10 ), ( -1, -1 ) )
// CHECK-NEXT: ( 5, 0, 7, 8 )
// CHECK-NEXT: ( 5, 0, 6, 7 )
// CHECK-NEXT: ( 9, 0, 2, 5 )
// CHECK-NEXT: ( ( 7, 0, 3, 4 ), ( 7, 6, 7, 8 ), ( 9, 7, 11, -1 ) )
// CHECK-NEXT: ( ( 14.5, 34.5 ), ( 34, 84 ) )
// CHECK-NEXT: ( ( 41, 52, 68 ), ( 84, 105, 136.5 ) )
// CHECK-NEXT: ( 20, 30, 48.75 )
// CHECK-NEXT: 5
// CHECK-NEXT: ( ( 513, 1027 ), ( 1541, -2041 ) )
// CHECK-NEXT: ( 1, 2, 2, 6, 5, 6, 3, 7 )
// CHECK-NEXT: ( 2, 7, 2 )
