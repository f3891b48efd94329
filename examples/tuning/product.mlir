func.func @product(%a: tensor<384x256xf32>, %b: tensor<256x512xf32>, %c: tensor<384x512xf32>) -> tensor<384x512xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<384x256xf32>, tensor<256x512xf32>) outs(%c : tensor<384x512xf32>) -> tensor<384x512xf32>
  return %r : tensor<384x512xf32>
}
