// The two flips along axis 0 cancel, which leaves the one along axis 1.
func.func @mirror(%image: tensor<?x10xf32>) -> tensor<?x10xf32> {
  %down = image.flip along <0> %image, %image : tensor<?x10xf32>, tensor<?x10xf32>
  %up = image.flip along <0> %down, %image : tensor<?x10xf32>, tensor<?x10xf32>
  %mirrored = image.flip along <1> %up, %image : tensor<?x10xf32>, tensor<?x10xf32>
  return %mirrored : tensor<?x10xf32>
}

func.func @brighten(%level: f32, %gain: f32) -> f32 {
  %product = arith.mulf %level, %gain : f32
  %shade = image.clamp %product : f32
  %brighter = image.level %shade : !image.shade<f32> -> f32
  return %brighter : f32
}
