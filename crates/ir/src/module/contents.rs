//! Checks of every type and attribute that a body holds, however deeply they are nested.

use crate::{Attribute, Block, Body, Diagnostic, Op, Region, Type, TypeKind, Verified};

/// A type or attribute, apart from those nested in it.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Type(Type),
    Attribute(&'a Attribute),
}

impl Content<'_> {
    /// Runs `check` on this, and then on all that is nested in it.
    fn check_all(self, check: &impl Fn(Content<'_>) -> Verified) -> Verified {
        let ty = |&ty: &Type| Content::Type(ty).check_all(check);
        let attribute = |attribute: &Attribute| Content::Attribute(attribute).check_all(check);
        check(self)?;
        match self {
            Self::Type(outer) => match outer.kind() {
                TypeKind::Complex(part) => ty(part),
                TypeKind::Tuple(types) => types.iter().try_for_each(ty),
                TypeKind::Function { inputs, results } => {
                    inputs.iter().chain(results).try_for_each(ty)
                }
                TypeKind::MemRef { element, space, .. }
                | TypeKind::UnrankedMemRef { element, space } => {
                    ty(element)?;
                    space.iter().try_for_each(attribute)
                }
                _ if outer.is_shaped() => {
                    ty(&outer.element())?;
                    outer.encoding().map_or(Ok(()), attribute)
                }
                TypeKind::Dialect(own) => own.parameters.iter().try_for_each(attribute),
                _ => Ok(()),
            },
            Self::Attribute(outer) => match outer {
                Attribute::Type(inner) => ty(inner),
                Attribute::Array(items) => items.iter().try_for_each(attribute),
                Attribute::Dictionary(all) => all.iter().try_for_each(|(_, item)| attribute(item)),
                Attribute::Distinct(distinct) => attribute(&distinct.contents),
                Attribute::Dialect(own) => own.parameters.iter().try_for_each(attribute),
                Attribute::DenseArray(array) => ty(&array.element),
                _ => outer.ty().iter().try_for_each(ty),
            },
        }
    }
}

impl Body {
    /// Runs `check` on each type and attribute, here and in nested bodies, and gives its first error.
    pub(crate) fn check_contents(
        &self,
        check: impl Fn(Content<'_>) -> Verified,
    ) -> Result<(), Diagnostic> {
        let mut outcome = Ok(());
        self.walk_all(&mut |op| {
            if outcome.is_ok() {
                outcome = check_op(op, &check).map_err(|message| op.error(message));
            }
        });
        outcome
    }
}

fn check_op(op: Op<'_>, check: &impl Fn(Content<'_>) -> Verified) -> Verified {
    let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
    let types = op.results().chain(arguments).map(|value| Content::Type(value.ty()));
    let attributes = op.attribute_values().map(Content::Attribute);
    types.chain(attributes).try_for_each(|content| content.check_all(check))
}
