// A row of scratch memory is allocated in every iteration, and never freed.
func.func @square_rows(%matrix: memref<?x64xf32>, %rows: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %rows step %c1 {
    %scratch = memref.alloc() : memref<64xf32>
    %row = memref.subview %matrix[%i, 0] [1, 64] [1, 1] : memref<?x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    linalg.square ins(%row : memref<64xf32, strided<[1], offset: ?>>) outs(%scratch : memref<64xf32>)
    memref.copy %scratch, %row : memref<64xf32> to memref<64xf32, strided<[1], offset: ?>>
  }
  return
}
