func.func @f0_5(%a1: i64 {fuzz.inputs = [9223372036854775807 : i64, 9223372036854775807 : i64, -1 : i64, 2882305960540372992 : i64, -9180816352470804876 : i64, 17592186044481 : i64]}, %a3: i32 {fuzz.inputs = [3 : i32, 3 : i32, 1 : i32, 1 : i32, 3 : i32, 1 : i32]}) -> (i64, i64) {
%v6 = arith.constant 0 : i32
%v7 = arith.constant 1 : i32
%v8 = arith.cmpi sgt, %a3, %v6 : i32
%v20, %v21 = scf.if %v8 -> (i64, i64) {
  %v9 = arith.subi %a3, %v7 : i32
  %v10, %v11 = func.call @f0_5(%a1, %v9) : (i64, i32) -> (i64, i64)
  %v12 = arith.constant 9223372036854775807 : i64
  %v13 = arith.cmpi ult, %v10, %v12 : i64
  %v14 = arith.constant true
  %v15 = arith.xori %v13, %v14 : i1
  %v17, %v18 = scf.if %v15 -> (i64, i64) {
    scf.yield %v12, %v11 : i64, i64
  } else {
    %v16 = arith.constant 1327104 : i64
    scf.yield %v16, %v12 : i64, i64
  }
  %v19 = ub.poison : i64
  scf.yield %v19, %v11 : i64, i64
} else { scf.yield %a1, %a1 : i64, i64 }
return %v20, %v21 : i64, i64
}
func.func @f0() -> (i64) {
  %v22 = arith.constant -17592722915328 : i64
  %v23 = arith.constant 3 : i32
  %v24, %v25 = func.call @f0_5(%v22, %v23) : (i64, i32) -> (i64, i64)
  return %v24 : i64
}

