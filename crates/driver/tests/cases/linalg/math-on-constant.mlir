// 1 / sqrt(256).

// CHECK: arith.constant 6.250000e-02

func.func @main() -> f32 {
  %width = arith.constant 256 : i32
  %f = arith.sitofp %width : i32 to f32
  %r = math.rsqrt %f : f32
  return %r : f32
}
