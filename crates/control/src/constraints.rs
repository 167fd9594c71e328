//! What the operands and attributes of control-flow ops may be.

use foldir_ir::{Attribute, Elements, Type, TypeConstraint, attribute_kind};
use foldir_numeric::{Fault, Int, Tensor};

pub(crate) const INTEGER: TypeConstraint = TypeConstraint::new("an integer", Type::is_int);

pub(crate) const COUNTER: TypeConstraint =
    TypeConstraint::new("a signless integer or index", |ty| {
        ty == Type::INDEX || ty.is_signless_int()
    });

pub(crate) const RANKED_TENSOR: TypeConstraint =
    TypeConstraint::new("a ranked tensor", Type::is_ranked_tensor);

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

/// The scalar that decides where control goes, which must not be poison.
pub(crate) fn decider(value: &Tensor) -> Result<Int, Fault> {
    if value.has_poison() {
        return Err(Fault::undefined("control flow depends on poison"));
    }
    Ok(value.get(0))
}
