//! Types.

use super::Printer;
use super::aliases::AliasKind;
use crate::{Attribute, DYNAMIC, Signedness, Type, TypeKind};

impl Printer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty.spelling().get() {
            Some(Some(spelling)) => self.bytes(spelling),
            _ => self.unremembered_type(ty),
        }
    }

    fn unremembered_type(&mut self, ty: Type) {
        if AliasKind::of_type(ty).is_some() && self.alias(|| Attribute::Type(ty)) {
            return;
        }
        let start = self.chunk.text.len();
        self.type_in_full(ty);
        let spelling = &self.chunk.text[start..];
        ty.spelling().get_or_init(|| is_spelled_alike_everywhere(ty).then(|| spelling.into()));
    }

    pub(super) fn type_in_full(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Int { width, signedness } => {
                self.text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer(*width);
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Token => self.text("token"),
            TypeKind::Complex(part) => self.list("complex<", ">", [*part], Self::ty),
            TypeKind::Tuple(members) => self.list("tuple<", ">", members.iter().copied(), Self::ty),
            TypeKind::Function { inputs, results } => {
                self.signature(inputs.iter().copied(), results.iter().copied());
            }
            TypeKind::Dialect(dialect) => {
                self.text("!");
                self.parametric(dialect);
            }
            TypeKind::Opaque(text) => {
                self.text("!");
                self.opaque(text);
            }
            _ => self.shaped_type(ty),
        }
    }

    fn shaped_type(&mut self, ty: Type) {
        let (keyword, scalable, layout, space) = match ty.kind() {
            TypeKind::Vector { scalable, .. } => ("vector<", &**scalable, None, None),
            TypeKind::MemRef { layout, space, .. } => {
                ("memref<", &[][..], layout.as_ref(), space.as_ref())
            }
            TypeKind::UnrankedMemRef { space, .. } => ("memref<", &[][..], None, space.as_ref()),
            _ => ("tensor<", &[][..], ty.encoding(), None),
        };
        self.text(keyword);
        if ty.shape().is_none() {
            self.text("*x");
        }
        for (axis, &extent) in ty.shape().unwrap_or_default().iter().enumerate() {
            if scalable.binary_search(&axis).is_ok() {
                self.integer_list(&[extent]);
            } else {
                self.extent(extent);
            }
            self.text("x");
        }
        self.ty(ty.element());
        if let Some(layout) = layout {
            self.text(", ");
            self.attribute(layout);
        }
        if let Some(space) = space {
            self.text(", ");
            self.attribute_without_default_type(space);
        }
        self.text(">");
    }

    /// A number, or `?` for [`DYNAMIC`].
    pub(super) fn extent(&mut self, extent: i64) {
        if extent == DYNAMIC { self.text("?") } else { self.integer(extent) }
    }

    /// Writes types with commas between them.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, Self::ty);
    }

    /// `(inputs) -> results`
    pub fn signature(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type, IntoIter: ExactSizeIterator>,
    ) {
        self.list("(", ")", inputs, Self::ty);
        self.arrow_types(results);
    }

    /// ` -> type` or ` -> (types)`
    pub fn arrow_types(
        &mut self,
        types: impl IntoIterator<Item = Type, IntoIter: ExactSizeIterator>,
    ) {
        let mut types = types.into_iter().peekable();
        let is_bare = types.len() == 1 && types.peek().is_some_and(|ty| ty.signature().is_none());
        let (open, close) = if is_bare { (" -> ", "") } else { (" -> (", ")") };
        self.list(open, close, types, Self::ty);
    }
}

/// Whether no alias or option can show in `ty`.
fn is_spelled_alike_everywhere(ty: Type) -> bool {
    use Attribute::{Float, Int, Type as TypeAttribute};
    match ty.kind() {
        TypeKind::Int { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::Complex(_) => true,
        TypeKind::Tensor { encoding: None, .. }
        | TypeKind::UnrankedTensor(_)
        | TypeKind::Vector { .. } => is_spelled_alike_everywhere(ty.element()),
        TypeKind::Dialect(dialect) => dialect.parameters.iter().all(|parameter| match parameter {
            TypeAttribute(ty) => is_spelled_alike_everywhere(*ty),
            _ => matches!(parameter, Int(..) | Float(..)),
        }),
        _ => false,
    }
}
