// Adds up each column. As written, the inner loop walks down a column, a whole row apart at each step.
func.func @column_sums(%a: tensor<512x1024xf32>, %sums: tensor<1024xf32>) -> tensor<1024xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(column, row) -> (row, column)>, affine_map<(column, row) -> (column)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<512x1024xf32>) outs(%sums : tensor<1024xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %more = arith.addf %sum, %x : f32
    linalg.yield %more : f32
  } -> tensor<1024xf32>
  return %r : tensor<1024xf32>
}
