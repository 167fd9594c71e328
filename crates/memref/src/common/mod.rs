//! What several families of ops share.

pub(crate) mod checks;
pub(crate) mod strides;
pub(crate) mod syntax;
