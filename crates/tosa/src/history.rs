//! How older MLIR spelled the ops.

use foldir_ir::History;

pub(crate) const HISTORY: History = History {
    inherits_from_std: false,
    renamed: &[
        ("tosa.div", "tosa.intdiv"),
        ("tosa.fully_connected", "tosa.conv2d"),
        ("tosa.int_div", "tosa.intdiv"),
        ("tosa.reduce_prod", "tosa.reduce_product"),
        ("tosa.variable.read", "tosa.variable_read"),
        ("tosa.variable.write", "tosa.variable_write"),
    ],
    changed: &[
        (&["tosa.const", "tosa.const_shape"], "'value' is now called 'values'"),
        (&["tosa.clamp"], "'min_int', 'min_fp' and their kin are now 'min_val' and 'max_val'"),
        (&["tosa.mul"], "'shift' is now an operand"),
        (&["tosa.pad"], "'pad_const' must now be given"),
        (&["tosa.rescale"], "'multiplier', 'shift' and the zero points are now operands"),
        (&["tosa.reshape"], "'new_shape' is now an operand, from tosa.const_shape"),
        (
            &["tosa.resize"],
            "'scale', 'offset' and 'border' are now operands, from tosa.const_shape",
        ),
        (&["tosa.slice"], "'start' and 'size' are now operands, from tosa.const_shape"),
        (&["tosa.tile"], "'multiples' is now an operand, from tosa.const_shape"),
        (&["tosa.transpose"], "'perms' is now an attribute"),
        (
            &["tosa.avg_pool2d", "tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d"],
            "'acc_type' must now be given, and the zero points are operands",
        ),
        (
            &["tosa.matmul", "tosa.negate", "tosa.transpose_conv2d"],
            "the zero points are now operands",
        ),
    ],
};
