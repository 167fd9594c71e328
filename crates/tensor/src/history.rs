//! How older MLIR spelled the ops.

use foldir_ir::History;

pub(crate) const HISTORY: History = History {
    inherits_from_std: true,
    renamed: &[
        ("dim", "tensor.dim"),
        ("extract_element", "tensor.extract"),
        ("splat", "tensor.splat"),
        ("subtensor", "tensor.extract_slice"),
        ("subtensor_insert", "tensor.insert_slice"),
        ("tensor_cast", "tensor.cast"),
        ("tensor_from_elements", "tensor.from_elements"),
        ("linalg.init_tensor", "tensor.empty"),
        ("linalg.pad_tensor", "tensor.pad"),
        ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
        ("linalg.tensor_expand_shape", "tensor.expand_shape"),
        ("tensor.pack", "linalg.pack"),
        ("tensor.unpack", "linalg.unpack"),
    ],
    changed: &[],
};
