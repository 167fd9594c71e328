module @sample attributes {
  t.numbers = [true, -3 : i7, 300 : ui16, -1 : i64, -2 : i130, 5 : index, 1.5 : f16, -0.25 : f80, 2.0 : f8E4M3FN],
  t.names = ["a\00b", "typed" : i32, @a, @a::@b, unit, {key = distinct[0]<1>, same = distinct[0]<1>}],
  t.arrays = [array<i1: true, false>, array<i16: -1, 2>, array<f32: 0.5>, array<i64>],
  t.dense = [dense<[true, false, true]> : tensor<3xi1>, dense<true> : tensor<20xi1>, dense<7> : tensor<1000000000xi32>, dense<> : tensor<0xf32>, dense<[1, -2]> : vector<2xi4>, dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<["x", "y"]> : tensor<2x!t.string>, sparse<[[1, 2]], [4.0]> : tensor<3x3xf32>, dense_resource<missing> : tensor<2xi8>],
  t.maps = [affine_map<(a, b)[s] -> (a + s * 7, b mod 3, b floordiv 4, a ceildiv 5)>, affine_map<(a, b) -> (b, a)>, affine_map<(a, b) -> (b)>, affine_set<(a)[s] : (a - 1 >= 0, s == 0)>],
  t.types = [tf32, f4E2M1FN, none, tuple<si8, index>, tensor<*xbf16>, tensor<?x2xf64, "encoding">, vector<2x[4]xf32>, memref<2xf32>, memref<4xi8, strided<[2], offset: ?>, 3>, memref<*xf32, 1>],
  t.quantized = [!quant.uniform<u8:f32, 0.5:3>, !quant.uniform<i8<-127:127>:f32:1, {0.5, 0.25:-1}>, !quant.uniform<i4:f16:{0:1, 1:2}, {{1.0:-1, 2.0}, {3.0, 4.0}}>, !quant.any<i8:f32>, !quant.any<u4>, !quant.calibrated<f32<-1.0:2.0>>]
} {
  func.func @f(%c: i1 {t.note}, %n: index loc("argument")) -> tensor<?xf32> {
    %weights = arith.constant dense_resource<weights> : tensor<2xf32> loc(callsite("a":1:2 at "b":3:4 to 5:6))
    %zero = arith.constant 0 : index loc(fused<"why">["a":1:2 to :9, "name"("c":7:8)])
    cf.br ^first
  ^second(%late: index):
    %slice = tensor.extract_slice %weights[0] [%sum] [1] : tensor<2xf32> to tensor<?xf32>
    %any = "t.any"(%sum, %late, %n) <{own = 1}> ({
      "t.end"() : () -> ()
    }) {extra} : (index, index, index) -> i1
    cf.cond_br %any, ^second(%sum : index), ^last
  ^first:
    %sum = scf.for %i = %zero to %n step %n iter_args(%a = %zero) -> index {
      %b = arith.addi %a, %i overflow<nsw> : index
      scf.yield %b : index
    }
    cf.switch %c : i1, [default: ^second(%n : index), 1: ^second(%sum : index)]
  ^last:
    return %slice : tensor<?xf32>
  }
}
{-#
  dialect_resources: {builtin: {weights: "0x100000000000803F00000040"}},
  external_resources: {tool: {flag: true, text: "words", blob: "0x020000000102"}}
#-}
