func.func @f(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>) -> i32 {
  %0 = "util.unfoldable_constant"() <{value = 3 : i32}> {other} : () -> i32
  "t.a"() <[7]> {a = #t.x<distinct[4]<>>, b = #t.y<distinct[4]<>>, c = distinct[0]<1>} : () -> ()
  %1 = arith.constant dense_resource<__elided__> : tensor<4xi32>
  return %0 : i32
}
