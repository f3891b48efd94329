// C += A * B
!matrix = tensor<512x512xf32>
func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %sum = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %sum : !matrix
}
