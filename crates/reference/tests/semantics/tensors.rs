//! TOSA's reductions, windows and products, on dense and on splat operands.

use foldir_ir::Type;
use foldir_ir::numeric::{Fault, Int, Tensor};
use foldir_passes::Interpreter;
use foldir_reference::{Stop, Value, refines, run};

use crate::samples;

const FLOATS: [&str; 9] =
    ["f4E2M1FN", "f8E4M3FNUZ", "tf32", "f8E4M3FN", "f8E5M2", "bf16", "f16", "f32", "f64"];

/// Runs `body`, which makes `%r` from the arguments, on several operands. Some must be defined.
fn check(arguments: &str, result: &str, body: &str) {
    let module = crate::parse(&format!(
        "func.func @f({arguments}) -> {result} {{ {body} \n return %r : {result} }}"
    ));
    let function = module.op().region(0).entry().and_then(|block| block.first_op()).unwrap();
    let types: Vec<_> = function.region(0).entry().unwrap().arguments().map(|x| x.ty()).collect();
    let mut defined = 0;
    for round in 0..12 {
        let operands: Vec<_> = (0..).zip(&types).map(|(i, &ty)| operand(ty, round, i)).collect();
        let values: Vec<_> = operands.iter().map(Value::from).collect();
        let actual = Interpreter::new(&module).call("f", operands).map_err(|trap| trap.fault);
        let actual = actual.map(|results| results.iter().map(Value::from).collect::<Vec<_>>());
        match (actual, run(&module, "f", &values)) {
            (Ok(actual), Ok(expected)) if refines(&actual, &expected) => defined += 1,
            (Err(Fault::Undefined(_)), Err(Stop::Undefined(_))) => {}
            (actual, expected) => panic!("{module}{values:?}\ngives {actual:?},\nnot {expected:?}"),
        }
    }
    assert!(defined > 0, "{module}is never defined");
}

/// Rounds take turns at a splat, at extreme values and at values of everyday size.
fn operand(ty: Type, round: usize, position: usize) -> Tensor {
    let (element, shape) = (ty.storage().unwrap(), ty.extents().unwrap());
    let mut pool = samples::some(element, 64);
    if round % 4 != 1 {
        pool.retain(|bits: &Int| match ty.element().float_format() {
            Some(format) => format.to_f64(bits).abs() < 64.0,
            None => bits.significant_bits() <= 8,
        });
    }
    let pick = |nth: usize| pool[(nth * nth / 3 + 7 * round + 13 * position) % pool.len()].clone();
    match round % 4 {
        0 => Tensor::splat(element, &shape, pick(round)),
        _ => Tensor::from_ints(element, &shape, (0..shape.iter().product()).map(pick)).unwrap(),
    }
}

/// `%zp`, a zero point that the type allows.
fn zero_point(ty: &str) -> String {
    let value = match ty {
        "i8" => "-3",
        _ if ty.starts_with('i') => "0",
        _ => "0.0",
    };
    format!(
        "%zp = \"tosa.const\"() {{values = dense<{value}> : tensor<1x{ty}>}} : () -> tensor<1x{ty}>\n"
    )
}

#[test]
fn reductions() {
    for ty in FLOATS.into_iter().chain(["i8", "i32"]) {
        let input = format!("tensor<5x9x{ty}>");
        for (axis, kept, dropped) in [(0, "1x9", "9"), (1, "5x1", "5")] {
            let reduce = |name: &str, mode: &str, result: &str| {
                let body = format!(
                    "%r = tosa.{name} %x {{axis = {axis} : i32{mode}}} : ({input}) -> {result}"
                );
                check(&format!("%x: {input}"), result, &body);
            };
            let result = format!("tensor<{kept}x{ty}>");
            reduce("reduce_sum", "", &result);
            reduce("reduce_product", "", &result);
            for mode in ["", ", nan_mode = IGNORE"] {
                reduce("reduce_max", mode, &result);
                reduce("reduce_min", mode, &result);
                reduce("argmax", mode, &format!("tensor<{dropped}xi32>"));
            }
        }
    }
}

#[test]
fn convolutions_and_matrix_products() {
    let types = [
        ("i8", "i32", "i32"),
        ("f8E4M3FN", "f16", "f16"),
        ("f16", "f16", "f16"),
        ("f16", "f32", "f16"),
        ("bf16", "f32", "bf16"),
        ("f32", "f32", "f32"),
    ];
    let window = "pad = array<i64: 1, 0, 0, 1>, dilation = array<i64: 1, 2>";
    let forms = [
        ("conv2d", "4x3x2x2", window, "1x2x4x4"),
        ("depthwise_conv2d", "3x2x2x2", window, "1x2x4x4"),
        ("transpose_conv2d", "4x3x2x2", "out_pad = array<i64: -1, 0, 1, 0>", "1x8x7x4"),
    ];
    for (ty, accumulator, out) in types {
        let (zp, zps) = (zero_point(ty), format!("tensor<1x{ty}>, tensor<1x{ty}>"));
        for (name, weights, window, result) in forms {
            let (x, w) = (format!("tensor<1x4x5x2x{ty}>"), format!("tensor<{weights}x{ty}>"));
            let (bias, result) = (format!("tensor<4x{out}>"), format!("tensor<{result}x{out}>"));
            let body = format!(
                "{zp} %r = tosa.{name} %x, %w, %b, %zp, %zp
                 {{{window}, stride = array<i64: 2, 1>, acc_type = {accumulator}}}
                 : ({x}, {w}, {bias}, {zps}) -> {result}"
            );
            check(&format!("%x: {x}, %w: {w}, %b: {bias}"), &result, &body);
        }
        let (a, b) = (format!("tensor<2x3x7x{ty}>"), format!("tensor<2x7x5x{ty}>"));
        let result = format!("tensor<2x3x5x{accumulator}>");
        let body =
            format!("{zp} %r = tosa.matmul %a, %b, %zp, %zp : ({a}, {b}, {zps}) -> {result}");
        check(&format!("%a: {a}, %b: {b}"), &result, &body);
    }
}

#[test]
fn pools() {
    let window =
        "kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 1, 0, 0, 1>";
    let types = [
        ("i8", "i32"),
        ("i16", "i32"),
        ("f8E5M2", "f16"),
        ("f16", "f16"),
        ("bf16", "f32"),
        ("f32", "f32"),
    ];
    for (ty, accumulator) in types {
        let (x, result) = (format!("tensor<1x4x5x2x{ty}>"), format!("tensor<1x2x5x2x{ty}>"));
        let average = format!(
            "{} %r = tosa.avg_pool2d %x, %zp, %zp {{{window}, acc_type = {accumulator}}}
             : ({x}, tensor<1x{ty}>, tensor<1x{ty}>) -> {result}",
            zero_point(ty)
        );
        check(&format!("%x: {x}"), &result, &average);
        for mode in ["", ", nan_mode = IGNORE"] {
            let body = format!("%r = tosa.max_pool2d %x {{{window}{mode}}} : ({x}) -> {result}");
            check(&format!("%x: {x}"), &result, &body);
        }
    }
}

#[test]
fn resizing() {
    let shape = |name: &str, values: &[i64]| {
        let rank = values.len();
        format!(
            "%{name} = tosa.const_shape {{values = dense<{values:?}> : tensor<{rank}xindex>}}
             : () -> !tosa.shape<{rank}>\n"
        )
    };
    let shapes =
        shape("scale", &[7, 3, 6, 2]) + &shape("offset", &[-1, -2]) + &shape("border", &[0, 2]);
    for (ty, wide) in
        [("i8", "i32"), ("i16", "i48"), ("bf16", "bf16"), ("f16", "f16"), ("f32", "f32")]
    {
        for (mode, out) in [("NEAREST_NEIGHBOR", ty), ("BILINEAR", wide)] {
            let (x, result) = (format!("tensor<1x3x3x2x{ty}>"), format!("tensor<1x6x9x2x{out}>"));
            let body = format!(
                "{shapes} %r = tosa.resize %x, %scale, %offset, %border {{mode = {mode}}}
                 : ({x}, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> {result}"
            );
            check(&format!("%x: {x}"), &result, &body);
        }
    }
}

#[test]
fn fourier_transforms() {
    let (x, half) = ("tensor<1x4x8xf32>", "tensor<1x4x5xf32>");
    for results in ["%r, %other", "%other, %r"] {
        for inverse in [false, true] {
            let body = format!(
                "{results} = tosa.fft2d %a, %b {{inverse = {inverse}}} : ({x}, {x}) -> ({x}, {x})"
            );
            check(&format!("%a: {x}, %b: {x}"), x, &body);
        }
        let body = format!("{results} = tosa.rfft2d %a : ({x}) -> ({half}, {half})");
        check(&format!("%a: {x}"), half, &body);
    }
}
