//! The ops and types of TOSA 1.0, in its two profiles and their extensions.

use std::fmt::Write;

use foldir_ir::builtin::ModuleOp;
use foldir_ir::func::{Func, Return};
use foldir_ir::{Attribute, Op, Type};

use crate::common::checks::is_tosa;
use crate::types::stored_element;
use crate::{Select, shape_rank};

const FLOATS: &str = "f16 bf16 f32";
const INTEGERS: &str = "i8 i16 i32";
const FP8: &str = "f8E4M3FN f8E5M2";

/// Ops, and the elements that they may have. `a*b>c` takes `a` and weights of `b`, and gives `c`;
/// a lone type is both taken and given; after a `+` comes the type that it sums in.
const ALLOWED: &[(&str, &[&str])] = &[
    ("ceil cos erf exp floor log pow reciprocal reduce_product rsqrt sigmoid sin tanh", &[FLOATS]),
    ("abs add maximum minimum reduce_sum sub", &[FLOATS, "i32"]),
    ("negate reduce_max reduce_min", &[FLOATS, INTEGERS]),
    ("clz intdiv", &["i32"]),
    ("bitwise_and bitwise_not bitwise_or bitwise_xor", &[INTEGERS]),
    ("arithmetic_right_shift logical_left_shift logical_right_shift", &[INTEGERS]),
    ("logical_and logical_not logical_or logical_xor reduce_all reduce_any", &["i1"]),
    ("equal greater greater_equal", &["i32>i1 f16>i1 bf16>i1 f32>i1"]),
    ("mul", &[FLOATS, "i8>i32 i16>i32 i32"]),
    ("clamp", &[FLOATS, "i8 i16"]),
    ("select", &[FLOATS, INTEGERS, "i1"]),
    ("table", &["i8 i16>i32"]),
    ("concat pad reshape reverse slice tile transpose", &[FLOATS, FP8, INTEGERS, "i1"]),
    ("const identity", &[FLOATS, FP8, INTEGERS, "i1 i4 i48"]),
    ("gather scatter", &[FLOATS, FP8, INTEGERS]),
    ("argmax", &["i8>i32 i16>i32 f16>i32 bf16>i32 f32>i32 f8E4M3FN>i32 f8E5M2>i32"]),
    ("max_pool2d", &[FLOATS, FP8, "i8 i16"]),
    ("avg_pool2d", &["i8+i32 i16+i32 f16+f16 f16+f32 bf16+f32 f32+f32 f8E4M3FN+f16 f8E5M2+f16"]),
    (
        "conv2d conv3d depthwise_conv2d transpose_conv2d",
        &[
            "i8>i32+i32 i8*i4>i32+i32 i16*i8>i48+i48 f16+f16 f16+f32 bf16+f32 f32+f32",
            "f8E4M3FN>f16+f16 f8E5M2>f16+f16",
        ],
    ),
    ("matmul", &["i8>i32 i16>i48 f16 f16>f32 bf16>f32 f32 f8E4M3FN>f16 f8E5M2>f16"]),
    ("fft2d rfft2d", &["f32"]),
    ("resize", &[FLOATS, "i8 i8>i32 i16 i16>i48"]),
    ("rescale", &[INTEGERS, "i8>i16 i8>i32 i16>i8 i16>i32 i32>i8 i32>i16 i48>i8 i48>i16 i48>i32"]),
    (
        "cast",
        &[
            "i1>i8 i1>i16 i1>i32 i8>i1 i16>i1 i32>i1 i8>i16 i8>i32 i16>i8 i16>i32 i32>i8 i32>i16",
            "i8>f16 i8>bf16 i8>f32 i16>f16 i16>bf16 i16>f32 i32>f16 i32>bf16 i32>f32",
            "f16>i8 f16>i16 f16>i32 bf16>i8 bf16>i16 bf16>i32 f32>i8 f32>i16 f32>i32",
            "f16>f32 bf16>f32 f32>f16 f32>bf16",
            "f16>f8E4M3FN bf16>f8E4M3FN f32>f8E4M3FN f8E4M3FN>f16 f8E4M3FN>bf16 f8E4M3FN>f32",
            "f16>f8E5M2 bf16>f8E5M2 f32>f8E5M2 f8E5M2>f16 f8E5M2>bf16 f8E5M2>f32",
        ],
    ),
    ("variable_read variable_write", &["i8 f16 f32"]),
];

/// The ops that may have any of the elements that a constant may.
const UNTYPED: &str = "cond_if const_shape custom variable while_loop yield";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

fn short_name(op: Op<'_>) -> &'static str {
    op.name().trim_start_matches("tosa.")
}

fn allowed_for(name: &str) -> Option<&'static [&'static str]> {
    ALLOWED.iter().find(|(names, _)| lists(names, name)).map(|&(_, types)| types)
}

/// The number that stands for the elements of `ty`. Only a rescale tells unsigned ones apart.
fn number(op: Op<'_>, ty: Type) -> Type {
    let (stored, is_plain) =
        (stored_element(ty), ty.element().is_int() && short_name(op) != "rescale");
    stored.width().filter(|_| stored.is_int() && !is_plain).map_or(stored, Type::int)
}

/// The op's elements, as [`ALLOWED`] writes them.
fn elements(op: Op<'_>) -> String {
    let mut operands = op.operands().skip(op.is::<Select>().into()).map(|own| number(op, own.ty()));
    let (input, result) = (operands.next(), op.results().next().map(|own| number(op, own.ty())));
    let Some(first) = input.or(result) else { return String::new() };
    let has_weights = short_name(op).contains("conv") || short_name(op) == "matmul";
    let weights = operands.next().filter(|&own| own != first && has_weights);
    let sums = match op.attribute("acc_type") {
        Some(&Attribute::Type(ty)) => Some(ty),
        _ => None,
    };
    let mut text = first.to_string();
    for (sign, ty) in [('*', weights), ('>', result.filter(|&own| own != first)), ('+', sums)] {
        ty.into_iter().for_each(|ty| _ = write!(text, "{sign}{ty}"));
    }
    text
}

pub(super) fn has_allowed_types(op: Op<'_>) -> bool {
    let elements = elements(op);
    allowed_for(short_name(op)).is_some_and(|all| all.iter().any(|own| lists(own, &elements)))
}

fn is_frame(op: Op<'_>) -> bool {
    op.is::<ModuleOp>() || op.is::<Func>() || op.is::<Return>()
}

/// The types that `op` takes and gives, but for those of shapes.
fn types_of(op: Op<'_>) -> Vec<Type> {
    let (inputs, results) = op.to::<Func>().map(Func::signature).unwrap_or_default();
    let own = op.operands().chain(op.results()).map(|value| value.ty());
    let all = own.chain(inputs.iter().chain(results).copied());
    all.filter(|&ty| shape_rank(ty).is_none()).collect()
}

/// The [`objection`] to `op` that would stand whatever its elements were.
pub fn objection_to_kind(op: Op<'_>) -> Option<String> {
    if let Some(ty) = types_of(op).iter().find(|ty| ty.is_tensor() && !ty.has_static_shape()) {
        return Some(format!(
            "has the type {ty}, but TOSA 1.0 needs static shapes: pin them with --shape"
        ));
    }
    let is_listed = lists(UNTYPED, short_name(op)) || allowed_for(short_name(op)).is_some();
    (!(is_frame(op) || (is_tosa(op) && is_listed))).then(|| "is not an op of TOSA 1.0".into())
}

/// Why TOSA 1.0 does not allow `op`, if it does not. Its levels, which bound sizes, are not checked.
pub fn objection(op: Op<'_>) -> Option<String> {
    objection_to_kind(op).or_else(|| objection_to_elements(op))
}

fn objection_to_elements(op: Op<'_>) -> Option<String> {
    let types = types_of(op);
    if allowed_for(short_name(op)).is_some() && !has_allowed_types(op) {
        let elements: Vec<_> = types.iter().map(|ty| ty.element().to_string()).collect();
        return Some(format!("is not in TOSA 1.0 for the elements {}", elements.join(", ")));
    }
    let is_allowed = |ty: Type| {
        let element = number(op, ty).to_string();
        let is_unsigned = is_frame(op) && lists("ui8 ui16", &element);
        let is_stored =
            allowed_for("const").is_some_and(|all| all.iter().any(|own| lists(own, &element)));
        ty.is_tensor() && (is_stored || is_unsigned)
    };
    let odd = types.into_iter().find(|&ty| !is_allowed(ty))?;
    Some(format!("has the type {odd}, which TOSA 1.0 lacks"))
}
