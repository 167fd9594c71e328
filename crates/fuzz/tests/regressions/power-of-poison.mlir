func.func @f0() -> (i65) {
  %v6 = arith.constant 0 : i65
  %v8 = arith.constant -16391 : i65
  %v9 = arith.subi %v8, %v6 overflow<nuw> : i65
  %v10 = arith.constant -1 : i65
  %v11 = arith.subi %v9, %v10 overflow<nuw> : i65
  %v12 = arith.constant 1 : i65
  %v13 = arith.subi %v12, %v10 overflow<nuw> : i65
  %v14 = "math.ipowi"(%v13, %v11) <{}> : (i65, i65) -> (i65)
  %v15 = arith.constant -18446744073709551616 : i65
  %v16 = "math.ipowi"(%v14, %v15) <{}> : (i65, i65) -> (i65)
  return %v16 : i65
}

