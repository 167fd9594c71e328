// Only once the truncations are merged is this x & x.
func.func @f0(%x: i64 {fuzz.inputs = [-3 : i64]}) -> i33 {
  %a = arith.trunci %x : i64 to i33
  %b = arith.trunci %x : i64 to i33
  %r = arith.andi %a, %b : i33
  return %r : i33
}
