//! Types. The two kinds that a module may have thousands of are binary, and the rest go as text.

use foldir_ir::{Type, TypeKind};

use super::Writer;
use super::output::Output;
use crate::format::ty::{ENCODED_TENSOR, FUNCTION, TENSOR};

impl Writer<'_> {
    /// The number of `ty`, which is encoded when it first comes.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> u64 {
        self.type_numbers.get(&ty).copied().unwrap_or_else(|| self.add_type(ty))
    }

    fn add_type(&mut self, ty: Type) -> u64 {
        let mut entry = Output::default();
        match ty.kind() {
            TypeKind::Function { inputs, results } => {
                entry.varint(FUNCTION);
                entry.list(inputs.iter().map(|&input| self.ty(input)));
                entry.list(results.iter().map(|&result| self.ty(result)));
            }
            TypeKind::Tensor { shape, element, encoding } => {
                // As text, an encoding would lose its resources and identities.
                entry.varint(if encoding.is_some() { ENCODED_TENSOR } else { TENSOR });
                encoding.iter().for_each(|encoding| entry.varint(self.attribute(encoding)));
                entry.count(shape.len());
                shape.iter().for_each(|&extent| entry.signed(extent));
                entry.varint(self.ty(*element));
            }
            _ => {}
        }
        let number = match entry.len() {
            0 => self.types.add_text(&self.identities.text_of(ty)),
            _ => self.types.add(true, |data| data.bytes(entry.own_bytes())),
        };
        self.type_numbers.insert(ty, number);
        number
    }
}
