//! The ops and attributes that LLVM 24 added, with answers worked out by hand. The reference needs
//! no declaration of an op, so these are read as ops of unknown dialects.

use foldir_ir::{Module, Registry};
use foldir_reference::{Stop, Value, run};

/// The result of `op` on constant `operands`. Each is a literal, a colon and a type.
fn outcome(op: &str, attributes: &str, operands: &[&str], ty: &str) -> Result<Vec<Value>, Stop> {
    let (mut body, mut names, mut types) = (String::new(), Vec::new(), Vec::new());
    for (i, operand) in operands.iter().enumerate() {
        let ty = type_of(operand);
        body += &format!("%x{i} = \"arith.constant\"() {{value = {operand}}} : () -> {ty}\n");
        names.push(format!("%x{i}"));
        types.push(ty);
    }
    let (names, types, count) = (names.join(", "), types.join(", "), ty.split(", ").count());
    let results = (0..count).map(|i| format!("%r{i}")).collect::<Vec<_>>().join(", ");
    let text = format!(
        "func.func @f() -> ({ty}) {{
           {body}
           {results} = \"{op}\"({names}) {{{attributes}}} : ({types}) -> ({ty})
           return {results} : {ty}
         }}"
    );
    let registry = Registry::new(&[]).with_foreign(&["arith", "tosa"]);
    run(&Module::parse(&text, &registry).unwrap_or_else(|error| panic!("{error}")), "f", &[])
}

fn type_of(constant: &str) -> &str {
    constant.rsplit(" : ").next().unwrap()
}

fn constant(text: &str) -> Value {
    outcome("arith.constant", &format!("value = {text}"), &[], type_of(text)).unwrap().remove(0)
}

#[track_caller]
fn gives(op: &str, attributes: &str, operands: &[&str], expected: &str) {
    assert_eq!(outcome(op, attributes, operands, type_of(expected)), Ok(vec![constant(expected)]));
}

#[test]
fn arith() {
    gives("arith.convertf", "", &["257.0 : f16"], "256.0 : bf16");
    gives("arith.convertf", "roundingmode = 2 : i32", &["257.0 : f16"], "258.0 : bf16");
    gives("arith.flush_denormals", "", &["0x83FF : f16"], "-0.0 : f16");
    gives("arith.flush_denormals", "", &["0x0400 : f16"], "0x0400 : f16");
    gives("arith.maximumnumf", "", &["-0.0 : f32", "0.0 : f32"], "0.0 : f32");
    gives("arith.minimumnumf", "", &["0.0 : f32", "-0.0 : f32"], "-0.0 : f32");
    gives("arith.minimumnumf", "", &["0x7F800001 : f32", "2.0 : f32"], "2.0 : f32");
    gives("arith.addf", "roundingmode = 2 : i32", &["2048.0 : f16", "0.5 : f16"], "2050.0 : f16");
    gives("arith.subf", "roundingmode = 1 : i32", &["1.0 : f32", "1.0 : f32"], "-0.0 : f32");
    gives("arith.divf", "roundingmode = 3 : i32", &["1.0 : f32", "3.0 : f32"], "0x3EAAAAAA : f32");

    let difference = outcome("arith.subui_extended", "", &["1 : i8", "2 : i8"], "i8, i1");
    assert_eq!(difference, Ok(vec![constant("-1 : i8"), constant("1 : i1")]));
    for (op, ty) in
        [("arith.extui", "i16"), ("arith.index_castui", "index"), ("arith.uitofp", "f32")]
    {
        let is_poison =
            |x| outcome(op, "nonNeg", &[x], ty).unwrap()[0].to_tensor().unwrap().has_poison();
        assert!(is_poison("-128 : i8") && !is_poison("127 : i8"));
    }
}

#[test]
fn tosa() {
    let rows = "dense<[[[3, 1], [2, 2], [0, 5]]]> : tensor<1x3x2xi32>";
    let zero = "dense<0> : tensor<1xi32>";
    gives("tosa.argmin", "axis = 2", &[rows], "dense<[[1, 0, 0]]> : tensor<1x3xi32>");
    gives(
        "tosa.cast",
        "input_unsigned = true",
        &["dense<-1> : tensor<i8>"],
        "dense<255> : tensor<i32>",
    );
    gives(
        "tosa.matmul_t",
        "",
        &[rows, "dense<[[1, 10]]> : tensor<1x2xi32>", zero, zero],
        "dense<[[[13], [22], [50]]]> : tensor<1x3x1xi32>",
    );
    gives(
        "tosa.row_gather",
        "",
        &[rows, "dense<[[1, 0]]> : tensor<1x2xi32>", "dense<2> : tensor<1xi32>"],
        "dense<[[[2, 2], [0, 5], [3, 1], [2, 2]]]> : tensor<1x4x2xi32>",
    );

    let image = "dense<[[[[4], [2], [7]]]]> : tensor<1x1x3x1xi32>";
    let (kernel, stride) = ("dense<[1, 2]> : tensor<2xindex>", "dense<1> : tensor<2xindex>");
    let pad = "dense<[0, 0, 1, 0]> : tensor<4xindex>";
    gives(
        "tosa.max_pool2d_adaptive",
        "",
        &[image, kernel, stride, pad],
        "dense<[[[[4], [4], [7]]]]> : tensor<1x1x3x1xi32>",
    );
    gives(
        "tosa.avg_pool2d_adaptive",
        "acc_type = i32",
        &[image, zero, zero, kernel, stride, pad],
        "dense<[[[[4], [3], [5]]]]> : tensor<1x1x3x1xi32>",
    );
}
