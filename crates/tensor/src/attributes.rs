//! The kinds of attribute that the ops take.

use foldir_ir::{Attribute, Type, attribute_kind};

/// The dimensions of a tensor in groups: an array of arrays of `i64`.
pub type Groups<'a> = &'a [Attribute];

attribute_kind! {
    /// Which dimensions of an expanded tensor make up each dimension of the collapsed one.
    pub Reassociation: Groups<'a> {
        summary: "an array of arrays of i64",
        read: |attribute| attribute.as_array().filter(|groups| groups.iter().all(is_group)),
        write: |groups| Attribute::Array(groups.into()),
    }
}

fn is_group(group: &Attribute) -> bool {
    let is_dimension = |dim: &Attribute| matches!(dim, Attribute::Int(ty, _) if *ty == Type::I64);
    group.as_array().is_some_and(|dims| dims.iter().all(is_dimension))
}
