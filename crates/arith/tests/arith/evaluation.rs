//! What the interpreter makes of each op.

use foldir_numeric::{Element, Int, Tensor};
use foldir_testing::{describe, parse, run, with_index_width};

use crate::support::function;

/// Checks `op` on the constants `%a` and `%b`. Its result type is the last word, or else `ty`.
#[track_caller]
fn check(ty: &str, [a, b]: [&str; 2], op: &str, expected: &str) {
    let op = if op.contains(':') { op.into() } else { format!("{op} : {ty}") };
    let result = if op.starts_with("cmp") { "i1" } else { op.rsplit(' ').next().unwrap() };
    let body = format!(
        "%a = arith.constant {a} : {ty}  %b = arith.constant {b} : {ty}
         %r = arith.{op}  return %r : {result}"
    );
    assert_eq!(describe(run(&parse(&function("", &body)), &[])), expected, "{op}");
}

#[test]
fn integer_arithmetic() {
    let expected = [
        ("addi", "-5"),
        ("subi", "-9"),
        ("muli", "-14"),
        ("divsi", "-3"),
        ("divui", "124"),
        ("ceildivsi", "-3"),
        ("ceildivui", "125"),
        ("floordivsi", "-4"),
        ("remsi", "-1"),
        ("remui", "1"),
        ("andi", "0"),
        ("ori", "-5"),
        ("xori", "-5"),
        ("shli", "-28"),
        ("shrsi", "-2"),
        ("shrui", "62"),
        ("maxsi", "2"),
        ("maxui", "-7"),
        ("minsi", "-7"),
        ("minui", "2"),
    ];
    for (op, result) in expected {
        check("i8", ["-7", "2"], &format!("{op} %a, %b"), result);
    }
    let two_to_64 = "18446744073709551616";
    check("i130", [two_to_64; 2], "muli %a, %b", "340282366920938463463374607431768211456");
}

#[test]
fn flags_make_poison_lane_by_lane() {
    let (ty, operands) = ("vector<3xi8>", ["dense<[127, -1, 4]>", "dense<[1, 8, 2]>"]);
    check(ty, operands, "addi %a, %b overflow<nsw>", "poison 7 6");
    check(ty, operands, "addi %a, %b overflow<nuw>", "-128 poison 6");
    check(ty, operands, "divsi %a, %b exact", "127 poison 2");
    check(ty, operands, "shrui %a, %b", "63 poison 1");
    check(ty, operands, "trunci %a overflow<nsw> : vector<3xi8> to vector<3xi4>", "poison -1 4");
    check("f32", ["1.0", "0.0"], "divf %a, %b", "inf");
    check("f32", ["1.0", "0.0"], "divf %a, %b fastmath<ninf>", "poison");
    check("f32", ["0x7FC00000", "0.0"], "cmpf une, %a, %b fastmath<nnan>", "poison");
}

#[test]
fn undefined_divisions() {
    check("i8", ["1", "0"], "remui %a, %b", "undefined");
    check("i8", ["-128", "-1"], "floordivsi %a, %b", "undefined");
}

#[test]
fn float_arithmetic() {
    let expected = [
        ("addf", "-5.0"),
        ("subf", "-9.0"),
        ("mulf", "-14.0"),
        ("divf", "-3.5"),
        ("remf", "-1.0"),
        ("maximumf", "2.0"),
        ("minimumf", "-7.0"),
        ("maxnumf", "2.0"),
        ("minnumf", "-7.0"),
    ];
    for ty in ["f8E4M3FNUZ", "bf16", "tf32", "f80", "f128"] {
        for (op, result) in expected {
            check(ty, ["-7.0", "2.0"], &format!("{op} %a, %b"), result);
        }
    }
    check("f16", ["0x7E00", "2.0"], "maximumf %a, %b", "NaN");
    check("f16", ["0x7E00", "2.0"], "maxnumf %a, %b", "2.0");
    check("f16", ["0.0", "0.0"], "negf %a", "-0.0");
}

#[test]
fn comparisons() {
    for (holding, failing) in
        [("ne", "eq"), ("slt", "sge"), ("sle", "sgt"), ("ugt", "ule"), ("uge", "ult")]
    {
        check("i8", ["-1", "1"], &format!("cmpi {holding}, %a, %b"), "1");
        check("i8", ["-1", "1"], &format!("cmpi {failing}, %a, %b"), "0");
    }
    for (relation, holds) in
        [("eq", "0"), ("ne", "1"), ("lt", "1"), ("le", "1"), ("gt", "0"), ("ge", "0")]
    {
        for (prefix, for_nan) in [("o", "0"), ("u", "1")] {
            let op = format!("cmpf {prefix}{relation}, %a, %b");
            check("f16", ["1.0", "2.0"], &op, holds);
            check("f16", ["1.0", "0x7E00"], &op, for_nan);
        }
    }
}

#[test]
fn rounding_modes() {
    let expected = [
        ("", "2.0 -2.0"),
        ("upward", "2.5 -2.0"),
        ("downward", "2.0 -2.5"),
        ("toward_zero", "2.0 -2.0"),
        ("to_nearest_away", "2.5 -2.5"),
    ];
    for (mode, result) in expected {
        let op = format!("truncf %a {mode} : vector<2xf32> to vector<2xf8E5M2>");
        check("vector<2xf32>", ["dense<[2.25, -2.25]>"; 2], &op, result);
    }
}

#[test]
fn scaling_casts() {
    check("f16", ["1.5", "8.0"], "scaling_extf %a, %b : f16, f16 to f32", "12.0");
    check("f16", ["1.5", "0x7E00"], "scaling_extf %a, %b : f16, f16 to f32", "NaN");
    check("f16", ["22.0", "8.0"], "scaling_truncf %a, %b : f16, f16 to f4E2M1FN", "3.0");
    check("f16", ["22.0", "8.0"], "scaling_truncf %a, %b downward : f16, f16 to f4E2M1FN", "2.0");
}

#[test]
fn extended_results() {
    let body = "%a = arith.constant -2 : i8  %b = arith.constant 3 : i8
        %sum, %carry = arith.addui_extended %a, %b : i8, i1
        %low, %signed = arith.mulsi_extended %a, %b : i8
        %same, %unsigned = arith.mului_extended %a, %b : i8
        return %sum, %carry, %low, %signed, %unsigned : i8, i1, i8, i8, i8";
    assert_eq!(describe(run(&parse(&function("", body)), &[])), "1 1 -6 -1 2");
}

#[test]
fn select_passes_on_only_the_poison_that_it_chooses() {
    let body = "%c = arith.constant dense<[true, false]> : vector<2xi1>
        %a = arith.constant 5 : i8  %p = ub.poison : vector<2xi8>  %q = ub.poison : i1
        %v = vector.broadcast %a : i8 to vector<2xi8>
        %r = arith.select %c, %v, %p : vector<2xi1>, vector<2xi8>
        %s = arith.select %q, %a, %a : i8
        return %r, %s : vector<2xi8>, i8";
    assert_eq!(describe(run(&parse(&function("", body)), &[])), "5 poison poison");
}

#[test]
fn dynamic_extents_must_agree() {
    let body = "%r = arith.addi %x, %y : tensor<?xi8>  return %r : tensor<?xi8>";
    let module = parse(&function("%x: tensor<?xi8>, %y: tensor<?xi8>", body));
    let ones = |len| Tensor::splat(Element::Int(8), &[len], Int::one(8));
    assert_eq!(describe(run(&module, &[ones(2), ones(2)])), "2 2");
    assert_eq!(describe(run(&module, &[ones(2), ones(1)])), "undefined");
}

#[test]
fn index_has_the_width_of_the_data_layout() {
    let body = "%max = arith.constant 2147483647 : index  %one = arith.constant 1 : index
        %sum = arith.addi %max, %one : index
        %half = arith.shrui %sum, %one : index
        %wide = arith.index_castui %sum : index to i64
        %less = arith.cmpi slt, %sum, %one : index
        return %sum, %half, %wide, %less : index, index, i64, i1";
    let at = |width| describe(run(&parse(&with_index_width(width, &function("", body))), &[]));
    assert_eq!(at(32), "-2147483648 1073741824 2147483648 1");
    assert_eq!(at(64), "2147483648 1073741824 2147483648 0");
}

#[test]
fn what_llvm_24_adds() {
    check("f16", ["2048.0", "0.5"], "addf %a, %b upward", "2050.0");
    check("f16", ["1.0", "1.0"], "subf %a, %b downward", "-0.0");
    check("f16", ["0x7C01", "-1.0"], "maximumnumf %a, %b", "-1.0");
    check("f16", ["0.0", "-0.0"], "minimumnumf %a, %b", "-0.0");
    check("f16", ["0x8001", "0.0"], "flush_denormals %a", "-0.0");
    check("f16", ["257.0", "0.0"], "convertf %a upward : f16 to bf16", "258.0");
    check("i8", ["-1", "0"], "extui %a nneg : i8 to i16", "poison");
    check("i8", ["5", "0"], "uitofp %a nneg : i8 to f32", "5.0");
    let body = "%a = arith.constant 1 : i8  %b = arith.constant -1 : i8
                %r:2 = arith.subui_extended %a, %b : i8, i1  return %r#0, %r#1 : i8, i1";
    assert_eq!(describe(run(&parse(&function("", body)), &[])), "2 1");
}
