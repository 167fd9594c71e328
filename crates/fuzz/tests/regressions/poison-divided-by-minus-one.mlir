// Poison may be the least value, which -1 does not divide.
func.func @f1(
    %a1: i1 {fuzz.inputs = [true, false, true, true]},
    %a7: i1 {fuzz.inputs = [true, true, true, true]}) -> () {
  %v3 = arith.extui %a1 : i1 to i2
  %v5 = arith.trunci %v3 overflow<nsw, nuw> : i2 to i1
  %v9 = arith.muli %v5, %a7 : i1
  %v10 = arith.floordivsi %v9, %a7 : i1
  return
}
