//! How older MLIR spelled the ops.

use foldir_ir::History;

pub(crate) const HISTORY: History = History {
    inherits_from_std: true,
    renamed: &[
        ("constant", "arith.constant"),
        ("fpext", "arith.extf"),
        ("fptrunc", "arith.truncf"),
        ("sexti", "arith.extsi"),
        ("shift_left", "arith.shli"),
        ("zexti", "arith.extui"),
        ("arith.addui_carry", "arith.addui_extended"),
        ("arith.maxf", "arith.maximumf"),
        ("arith.minf", "arith.minimumf"),
    ],
    changed: &[],
};
