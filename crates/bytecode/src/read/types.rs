//! The builtin types.

use foldir_ir::{Attribute, Shape, Signedness, Type, TypeKind};
use foldir_numeric::FloatFormat;

use super::{Cursor, Read, Reader};
use crate::format::ty::*;

impl Reader<'_> {
    pub(super) fn builtin_type(&mut self, input: &mut Cursor) -> Read<Option<Type>> {
        let code = input.varint()?;
        let has_attribute =
            matches!(code, MEMREF_IN_SPACE | UNRANKED_MEMREF_IN_SPACE | ENCODED_TENSOR);
        let attribute = has_attribute.then(|| self.entry(input)).transpose()?;
        let kind = match code {
            INTEGER => {
                use Signedness::{Signed, Signless, Unsigned};
                let both: u32 = input.number()?;
                let signedness = *input.pick(&[Signless, Signed, Unsigned], (both & 3).into())?;
                TypeKind::Int { width: both >> 2, signedness }
            }
            INDEX => TypeKind::Index,
            NONE => TypeKind::None,
            TOKEN => TypeKind::Token,
            FUNCTION => TypeKind::Function {
                inputs: self.type_list(input)?,
                results: self.type_list(input)?,
            },
            TUPLE => TypeKind::Tuple(self.type_list(input)?),
            COMPLEX => TypeKind::Complex(self.entry(input)?),
            TENSOR | ENCODED_TENSOR => {
                let (shape, element) = (input.list(Cursor::signed)?, self.entry(input)?);
                TypeKind::Tensor { shape, element, encoding: attribute }
            }
            UNRANKED_TENSOR => TypeKind::UnrankedTensor(self.entry(input)?),
            MEMREF | MEMREF_IN_SPACE => {
                let (shape, element) = (input.list(Cursor::signed)?, self.entry(input)?);
                use Attribute::{AffineMap, Opaque, Strided};
                let is_layout = |own: &_| matches!(own, AffineMap(_) | Strided(_) | Opaque(..));
                let layout = self.part_of(input, |own| Some(own.into_owned()).filter(is_layout))?;
                TypeKind::memref(Some(shape), element, Some(layout), attribute)
            }
            UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => {
                TypeKind::memref(None, self.entry(input)?, None, attribute)
            }
            VECTOR | SCALABLE_VECTOR => {
                let flags = if code == VECTOR { &[] } else { input.blob()?.rest() };
                let shape: Shape = input.list(Cursor::signed)?;
                input.check(flags.len() <= shape.len(), "a vector has too many scalable flags")?;
                let scalable = (0..flags.len()).filter(|&axis| flags[axis] != 0).collect();
                TypeKind::Vector { shape, scalable, element: self.entry(input)? }
            }
            _ => match float_format(code) {
                Some(format) => TypeKind::Float(format),
                None => return Ok(None),
            },
        };
        kind.check()?;
        Ok(Some(Type::new(kind)))
    }

    pub(super) fn type_list<C: FromIterator<Type>>(&mut self, input: &mut Cursor) -> Read<C> {
        input.list(|input| self.entry(input))
    }
}

fn float_format(code: u64) -> Option<FloatFormat> {
    let mut named = FLOATS.into_iter().flat_map(|(first, names)| (first..).zip(names));
    FloatFormat::from_name(named.find(|&(own, _)| own == code)?.1)
}
