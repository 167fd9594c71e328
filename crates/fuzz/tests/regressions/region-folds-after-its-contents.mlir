// Folding inside an op can make the op itself foldable.
func.func @f0() -> (vector<i1>) {
  %v1 = arith.constant dense<true> : vector<i1>
  %v2 = arith.constant dense<true> : vector<i1>
  %v3 = arith.addi %v2, %v1 overflow<nsw> : vector<i1>
  %v4 = arith.constant true
  %v22, %v23, %v24 = scf.execute_region -> (vector<i1>, i1, i1) {
    %v7 = arith.constant 1 : index
    %v8 = arith.constant 1 : index
    %v9 = arith.constant 3 : index
    %v10 = arith.constant 3 : index
    %v11 = arith.constant 2 : index
    %v12 = arith.constant 1 : index
    %v13 = arith.constant 1073741824 : i32
    %v20 = scf.parallel (%v14, %v15) = (%v7, %v8) to (%v9, %v10) step (%v11, %v12) init (%v13) -> i32 {
      scf.reduce(%v13 : i32) { ^entry(%v17: i32, %v18: i32): %v19 = arith.xori %v17, %v18 : i32 scf.reduce.return %v19 : i32 }
    }
    %v21 = arith.constant true
    scf.yield %v3, %v4, %v21 : vector<i1>, i1, i1
  }
  return %v22 : vector<i1>
}
