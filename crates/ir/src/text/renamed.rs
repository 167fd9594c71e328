//! Spellings that MLIR has dropped, so that an error about one can give today's.

/// Ops, by their old name.
const OPS: &[(&str, &str)] = &[
    ("br", "cf.br"),
    ("call", "func.call"),
    ("call_indirect", "func.call_indirect"),
    ("cond_br", "cf.cond_br"),
    ("constant", "arith.constant"),
    ("dim", "tensor.dim"),
    ("extract_element", "tensor.extract"),
    ("fpext", "arith.extf"),
    ("fptrunc", "arith.truncf"),
    ("func", "func.func"),
    ("return", "func.return"),
    ("sexti", "arith.extsi"),
    ("shift_left", "arith.shli"),
    ("splat", "tensor.splat"),
    ("subtensor", "tensor.extract_slice"),
    ("subtensor_insert", "tensor.insert_slice"),
    ("tensor_cast", "tensor.cast"),
    ("tensor_from_elements", "tensor.from_elements"),
    ("zexti", "arith.extui"),
    ("arith.addui_carry", "arith.addui_extended"),
    ("arith.maxf", "arith.maximumf"),
    ("arith.minf", "arith.minimumf"),
    ("linalg.init_tensor", "tensor.empty"),
    ("linalg.pad_tensor", "tensor.pad"),
    ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
    ("linalg.tensor_expand_shape", "tensor.expand_shape"),
    ("scf.foreach_thread", "scf.forall"),
    ("tensor.pack", "linalg.pack"),
    ("tensor.unpack", "linalg.unpack"),
    ("tosa.div", "tosa.intdiv"),
    ("tosa.fully_connected", "tosa.conv2d"),
    ("tosa.int_div", "tosa.intdiv"),
    ("tosa.reduce_prod", "tosa.reduce_product"),
    ("tosa.variable.read", "tosa.variable_read"),
    ("tosa.variable.write", "tosa.variable_write"),
    ("vector.splat", "vector.broadcast"),
];

/// The dialects that took over ops from `std` under the same name.
const HEIRS: [&str; 3] = ["arith", "cf", "tensor"];

/// What has changed about the operands and attributes of these ops.
const SIGNATURES: &[(&[&str], &str)] = &[
    (&["tosa.const", "tosa.const_shape"], "'value' is now called 'values'"),
    (&["tosa.clamp"], "'min_int', 'min_fp' and their kin are now 'min_val' and 'max_val'"),
    (&["tosa.mul"], "'shift' is now an operand"),
    (&["tosa.pad"], "'pad_const' must now be given"),
    (&["tosa.rescale"], "'multiplier', 'shift' and the zero points are now operands"),
    (&["tosa.reshape"], "'new_shape' is now an operand, from tosa.const_shape"),
    (&["tosa.resize"], "'scale', 'offset' and 'border' are now operands, from tosa.const_shape"),
    (&["tosa.slice"], "'start' and 'size' are now operands, from tosa.const_shape"),
    (&["tosa.tile"], "'multiples' is now an operand, from tosa.const_shape"),
    (&["tosa.transpose"], "'perms' is now an attribute"),
    (
        &["tosa.avg_pool2d", "tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d"],
        "'acc_type' must now be given, and the zero points are operands",
    ),
    (&["tosa.matmul", "tosa.negate", "tosa.transpose_conv2d"], "the zero points are now operands"),
];

/// An error message for the unknown op called `name`, if that is an old spelling.
pub(crate) fn advice_on_op(name: &[u8], registry: &crate::Registry) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    let bare = name.strip_prefix("std.").or(name.strip_prefix("builtin.")).unwrap_or(name);
    let listed = OPS.iter().find(|(old, _)| *old == bare).map(|(_, new)| *new);
    let moved = |dialect: &&str| registry.op(format!("{dialect}.{bare}").as_bytes());
    let today = listed.or_else(|| Some(HEIRS.iter().find_map(moved)?.name))?;
    Some(format!("there is no op called '{name}' here; today's MLIR has '{today}'"))
}

/// `message`, about an op called `name` that lacks or has too much of something, with a word on
/// how that op has changed.
#[cold]
pub(crate) fn with_advice(name: &str, message: String) -> String {
    match SIGNATURES.iter().find(|(ops, _)| ops.contains(&name)) {
        Some((_, change)) => format!("{message}; if this is older MLIR, note that {change}"),
        None => message,
    }
}
