// Three stages, each of which reads the buffer of the one before.
func.func @softplus(%x: memref<256xf32>, %y: memref<256xf32>) {
  %one = arith.constant 1.0 : f32
  %powers = memref.alloc() : memref<256xf32>
  linalg.exp ins(%x : memref<256xf32>) outs(%powers : memref<256xf32>)
  %sums = memref.alloc() : memref<256xf32>
  linalg.fill ins(%one : f32) outs(%sums : memref<256xf32>)
  linalg.add ins(%powers, %sums : memref<256xf32>, memref<256xf32>) outs(%sums : memref<256xf32>)
  %logs = memref.alloc() : memref<256xf32>
  linalg.log ins(%sums : memref<256xf32>) outs(%logs : memref<256xf32>)
  memref.copy %logs, %y : memref<256xf32> to memref<256xf32>
  return
}
