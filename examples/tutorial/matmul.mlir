// 30 is not a multiple of the tile sizes, so the last tiles are partial.
func.func @matmul(%a: tensor<30x20xf32>, %b: tensor<20x30xf32>, %c: tensor<30x30xf32>) -> tensor<30x30xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<30x20xf32>, tensor<20x30xf32>)
                           outs(%c : tensor<30x30xf32>) -> tensor<30x30xf32>
  return %product : tensor<30x30xf32>
}
