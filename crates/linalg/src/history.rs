//! How older MLIR spelled the ops.

use foldir_ir::History;

pub(crate) const HISTORY: History = History {
    renamed: &[
        ("linalg.batch_matmul_transpose_a", "linalg.batch_matmul"),
        ("linalg.batch_matmul_transpose_b", "linalg.batch_matmul"),
        ("linalg.elemwise_binary", "linalg.elementwise"),
        ("linalg.elemwise_unary", "linalg.elementwise"),
        ("linalg.indexed_generic", "linalg.generic"),
        ("linalg.matmul_transpose_a", "linalg.matmul"),
        ("linalg.matmul_transpose_b", "linalg.matmul"),
        ("linalg.matmul_unsigned", "linalg.matmul"),
    ],
    ..History::NONE
};
