// RUN: transform-opt %s --run main | FileCheck %s
// The runtime's functions, and accesses whose meaning is that of their addresses.
func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI64(memref<*xi64>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI64(memref<?xi64>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @stdSortI64(index, memref<?xi64>) attributes {llvm.emit_c_interface}
func.func private @printU64(i64)
func.func private @rtclock() -> f64
func.func private @erff(f32) -> f32
func.func private @erf(f64) -> f64
func.func private @powf(f32, f32) -> f32

memref.global "private" @cube : memref<3x1x4xf32> = dense<[[[0., 1., 2., 3.]], [[4., 5., 6., 7.]], [[8., 9., 10., 11.5]]]>
memref.global "private" @other : memref<3x1x4xf32> = dense<[[[0., 1., 2., 3.]], [[4., 5., 0., 7.]], [[8., 9., 10., 11.]]]>
memref.global "private" @scalar : memref<i64> = dense<-7>
memref.global "private" @unsorted : memref<4xi64> = dense<[5, -2, 3, -9]>
memref.global "private" @letters : memref<2xi8> = dense<[104, 105]>

func.func @show(%m: memref<3x1x4xf32>) {
  %unranked = memref.cast %m : memref<3x1x4xf32> to memref<*xf32>
  call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  return
}

func.func @buffers() {
  %c3 = arith.constant 3 : index
  %cube = memref.get_global @cube : memref<3x1x4xf32>
  call @show(%cube) : (memref<3x1x4xf32>) -> ()
  %part = memref.subview %cube[1, 0, 1] [2, 1, 2] [1, 1, 2] : memref<3x1x4xf32> to memref<2x2xf32, strided<[4, 2], offset: 5>>
  %p = memref.cast %part : memref<2x2xf32, strided<[4, 2], offset: 5>> to memref<*xf32>
  // CHECK: Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 2 offset = 5 sizes = [2, 2] strides = [4, 2] data =
  // CHECK-NEXT{LITERAL}: [[5, 7],
  // CHECK-NEXT: [9, 11.5]]
  call @printMemrefF32(%p) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%p) : (memref<*xf32>) -> ()
  %scalar = memref.get_global @scalar : memref<i64>
  %s = memref.cast %scalar : memref<i64> to memref<*xi64>
  call @printMemrefI64(%s) : (memref<*xi64>) -> ()
  %letters = memref.get_global @letters : memref<2xi8>
  %l = memref.cast %letters : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%l) : (memref<*xi8>) -> ()
  %unsorted = memref.get_global @unsorted : memref<4xi64>
  %u = memref.cast %unsorted : memref<4xi64> to memref<?xi64>
  call @stdSortI64(%c3, %u) : (index, memref<?xi64>) -> ()
  call @printMemref1dI64(%u) : (memref<?xi64>) -> ()
  %other = memref.get_global @other : memref<3x1x4xf32>
  %a = memref.cast %cube : memref<3x1x4xf32> to memref<*xf32>
  %b = memref.cast %other : memref<3x1x4xf32> to memref<*xf32>
  %differences = call @verifyMemRefF32(%a, %b) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %differences : i64
  return
}

func.func @numbers() {
  %minus = arith.constant -2 : i64
  // CHECK: 18446744073709551614, -nan
  call @printU64(%minus) : (i64) -> ()
  %nan = arith.constant 0xFFC00000 : f32
  vector.print punctuation <comma>
  vector.print %nan : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f64
  %erf = call @erff(%half) : (f32) -> f32
  %power = call @powf(%erf, %half) : (f32, f32) -> f32
  vector.print %power : f32
  %double = call @erf(%one) : (f64) -> f64
  vector.print %double : f64
  %before = call @rtclock() : () -> f64
  %after = call @rtclock() : () -> f64
  %is_later = arith.cmpf oge, %after, %before : f64
  vector.print %is_later : i1
  return
}

func.func @addresses() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cube = memref.get_global @cube : memref<3x1x4xf32>
  %left = memref.subview %cube[0, 0, 0] [3, 1, 2] [1, 1, 1] : memref<3x1x4xf32> to memref<3x2xf32, strided<[4, 1]>>
  %at = arith.constant dense<[-4, 1, 2, 6]> : vector<4xi32>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %fill = arith.constant dense<[-1., -2., -3., -4.]> : vector<4xf32>
  %gathered = vector.gather %left[%c1, %c1][%at], %mask, %fill
    : memref<3x2xf32, strided<[4, 1]>>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK: ( 1, -2, 7, 11.5 )
  vector.print %gathered : vector<4xf32>
  %long = vector.load %left[%c0, %c1] : memref<3x2xf32, strided<[4, 1]>>, vector<7xf32>
  vector.print %long : vector<7xf32>
  %expanded = vector.expandload %left[%c1, %c1], %mask, %fill
    : memref<3x2xf32, strided<[4, 1]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %expanded : vector<4xf32>
  vector.maskedstore %left[%c0, %c1], %mask, %fill : memref<3x2xf32, strided<[4, 1]>>, vector<4xi1>, vector<4xf32>
  call @show(%cube) : (memref<3x1x4xf32>) -> ()
  vector.scatter %left[%c1, %c1][%at], %mask, %expanded
    : memref<3x2xf32, strided<[4, 1]>>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  call @show(%cube) : (memref<3x1x4xf32>) -> ()
  return
}

func.func @main() {
  call @buffers() : () -> ()
  call @numbers() : () -> ()
  call @addresses() : () -> ()
  return
}
