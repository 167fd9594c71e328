//! The kinds of attribute that the ops take.

use foldir_ir::{Attribute, Elements, attribute_kind};

attribute_kind! {
    /// Dense integers.
    pub IntElements: &'a Elements {
        summary: "dense integer elements",
        read: |attribute| attribute.as_elements().filter(|elements| {
            elements.ty().element().is_int() && elements.to_tensor().is_some()
        }),
        write: |elements| elements.clone().into(),
    }

    /// How iterations map to hardware, in the attributes of other dialects.
    pub DeviceMapping: &'a [Attribute] {
        summary: "an array of device mappings",
        read: |attribute| attribute.as_array().filter(|items| {
            items.iter().all(|item| matches!(item, Attribute::Opaque(..) | Attribute::Dialect(_)))
        }),
        write: |items| Attribute::Array(items.into()),
    }
}
