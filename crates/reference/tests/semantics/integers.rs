//! Every integer op on all operands of up to 8 bits, and on samples of wider ones.

use crate::sweep::Sweep;

const OVERFLOW_FLAGS: [&str; 4] = [
    "",
    "overflowFlags = #arith.overflow<nsw>",
    "overflowFlags = #arith.overflow<nuw>",
    "overflowFlags = #arith.overflow<nsw, nuw>",
];

fn binary(dialect: &str, name: &str, ty: &str) -> Sweep {
    Sweep::new(&format!("{dialect}.{name}"), &[ty, ty], &[ty])
}

fn arith_binary_ops(ty: &str) {
    for name in ["addi", "subi", "muli", "shli"] {
        OVERFLOW_FLAGS.iter().for_each(|flags| binary("arith", name, ty).with(flags).check());
    }
    for name in ["divsi", "divui", "shrsi", "shrui"] {
        ["", "isExact"].iter().for_each(|flag| binary("arith", name, ty).with(flag).check());
    }
    let plain = "ceildivsi ceildivui floordivsi remsi remui andi ori xori maxsi maxui minsi minui";
    plain.split(' ').for_each(|name| binary("arith", name, ty).check());
    for predicate in 0..10 {
        let predicate = format!("predicate = {predicate}");
        Sweep::new("arith.cmpi", &[ty, ty], &["i1"]).with(&predicate).check();
    }
    for (name, second) in [("addui", "i1"), ("mulsi", ty), ("mului", ty)] {
        Sweep::new(&format!("arith.{name}_extended"), &[ty, ty], &[ty, second]).check();
    }
}

#[test]
fn arith_binary_ops_at_i1_and_i4() {
    arith_binary_ops("i1");
    arith_binary_ops("i4");
    Sweep::new("arith.select", &["i1", "i4", "i4"], &["i4"]).check();
}

#[test]
fn arith_binary_ops_at_i8() {
    arith_binary_ops("i8");
}

#[test]
fn arith_binary_ops_on_wide_samples() {
    ["i16", "i24", "i32", "i64", "index", "i65"].into_iter().for_each(arith_binary_ops);
}

#[test]
fn arith_casts() {
    for from in ["i1", "i4", "i8"] {
        for to in ["i9", "i16", "i32", "i64", "i65"] {
            Sweep::new("arith.extsi", &[from], &[to]).check();
            Sweep::new("arith.extui", &[from], &[to]).check();
        }
        Sweep::new("arith.index_cast", &[from], &["index"]).check();
        Sweep::new("arith.index_castui", &[from], &["index"]).check();
    }
    for (from, to) in
        [("i4", "i1"), ("i4", "i3"), ("i8", "i1"), ("i8", "i4"), ("i32", "i8"), ("i64", "i32")]
    {
        for flags in OVERFLOW_FLAGS {
            Sweep::new("arith.trunci", &[from], &[to]).with(flags).check();
        }
    }
}

fn tosa_binary_ops(ty: &str) {
    let plain = "add sub maximum minimum bitwise_and bitwise_or bitwise_xor logical_left_shift \
                 logical_right_shift";
    plain.split(' ').for_each(|name| binary("tosa", name, ty).check());
    for round in ["round = false", "round = true"] {
        binary("tosa", "arithmetic_right_shift", ty).with(round).check();
    }
    for name in ["tosa.equal", "tosa.greater", "tosa.greater_equal"] {
        Sweep::new(name, &[ty, ty], &["i1"]).check();
    }
    for product in [ty, if ty == "i64" { ty } else { "i32" }] {
        Sweep::new("tosa.mul", &[ty, ty], &[product]).and(0, "i8").check();
    }
}

#[test]
fn tosa_binary_ops_at_i1_and_i4() {
    for name in ["logical_and", "logical_or", "logical_xor"] {
        binary("tosa", name, "i1").check();
    }
    tosa_binary_ops("i4");
    Sweep::new("tosa.select", &["i1", "i4", "i4"], &["i4"]).check();
}

#[test]
fn tosa_binary_ops_at_i8() {
    tosa_binary_ops("i8");
}

#[test]
fn tosa_binary_ops_on_wide_samples() {
    ["i16", "i32", "i64"].into_iter().for_each(tosa_binary_ops);
    ["i32", "i64"].iter().for_each(|ty| binary("tosa", "intdiv", ty).check());
    for shift in [1, 15, 31, 32, 63] {
        binary("tosa", "mul", "i32").and(shift, "i8").check();
    }
}

#[test]
fn tosa_unary_ops() {
    Sweep::new("tosa.logical_not", &["i1"], &["i1"]).check();
    for ty in ["i4", "i8", "i32", "i64"] {
        for name in ["tosa.abs", "tosa.bitwise_not", "tosa.clz"] {
            Sweep::new(name, &[ty], &[ty]).check();
        }
        Sweep::new("tosa.negate", &[ty], &[ty]).and(0, ty).and(0, ty).check();
        let range = format!("min_val = -3 : {ty}, max_val = 5 : {ty}");
        Sweep::new("tosa.clamp", &[ty], &[ty]).with(&range).check();
    }
    for (input_zp, output_zp) in [(-128, 127), (127, -128), (5, 9)] {
        Sweep::new("tosa.negate", &["i8"], &["i8"])
            .and(input_zp, "i8")
            .and(output_zp, "i8")
            .check();
    }
    Sweep::new("tosa.clamp", &["ui8"], &["ui8"])
        .with("min_val = 9 : ui8, max_val = 200 : ui8")
        .check();
    for from in ["i1", "i4", "i8", "ui8", "i32", "i64"] {
        for to in ["i1", "i4", "i8", "ui8", "i16", "i32", "i64", "f8E4M3FN", "bf16", "f16", "f32"] {
            Sweep::new("tosa.cast", &[from], &[to]).check();
        }
    }
}

#[test]
fn tosa_tables() {
    let entries = |count: i64, bound: i64| {
        format!("{:?}", (0..count).map(|i| i * i * 37 % bound - bound / 2).collect::<Vec<_>>())
    };
    Sweep::new("tosa.table", &["i8"], &["i8"])
        .and_tensor(entries(256, 251), "tensor<256xi8>")
        .check();
    Sweep::new("tosa.table", &["i16"], &["i32"])
        .and_tensor(entries(513, 32749), "tensor<513xi16>")
        .check();
}

#[test]
fn tosa_rescale() {
    let scales = [
        ("i32", 1 << 30, 31, "SINGLE_ROUND"),
        ("i32", 1_518_500_250, 33, "DOUBLE_ROUND"),
        ("i32", 77, 7, "DOUBLE_ROUND"),
        ("i16", 23_170, 14, "SINGLE_ROUND"),
    ];
    for (scale_type, multiplier, shift, mode) in scales {
        for (input_unsigned, output_unsigned) in [(false, false), (true, false), (false, true)] {
            let attributes = format!(
                "scale32 = {}, rounding_mode = #tosa.rounding_mode<{mode}>, per_channel = false, \
                 input_unsigned = {input_unsigned}, output_unsigned = {output_unsigned}",
                scale_type == "i32"
            );
            let op = Sweep::new("tosa.rescale", &["i8"], &["i8"]).with(&attributes);
            op.and(multiplier, scale_type).and(shift, "i8").and(-7, "i8").and(-100, "i8").check();
        }
    }
}
