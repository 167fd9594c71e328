//! Types.

use foldir_numeric::FloatFormat;
use smallvec::SmallVec;

use super::{Alias, Parsed, Parser, shown};
use crate::text::is_identifier_byte;
use crate::{Attribute, DYNAMIC, Shape, Signedness, Type, TypeKind, Version};

/// The longest spelling of a type that is worth remembering.
const MAX_REMEMBERED_SPELLING: usize = 160;
/// How many `>` are tried as its end.
const MAX_REMEMBERED_BRACKETS: usize = 4;

/// A short list of types.
pub type Types = SmallVec<[Type; 6]>;

impl<'s> Parser<'s> {
    /// A type.
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        if !matches!(self.peek(), b't' | b'v' | b'm' | b'!') {
            return self.common_type().map_or_else(|| self.unremembered_type(), Ok);
        }
        // A model repeats a few shaped types many times over, and most end at the first `>`.
        let near = &self.rest()[..self.rest().len().min(MAX_REMEMBERED_SPELLING)];
        for end in memchr::memchr_iter(b'>', near).take(MAX_REMEMBERED_BRACKETS) {
            if let Some(known) = self.types_by_spelling.get(&near[..=end]).cloned() {
                self.advance(end + 1);
                return self.expand(known);
            }
        }
        let start = self.at;
        let read @ Alias { value, .. } = self.measured(Self::unremembered_type)?;
        let spelling = self.text[start..self.at].trim_ascii_end();
        // A comment after the type could end in `>` too.
        if spelling.len() <= near.len() && spelling.ends_with(b">") && !spelling.contains(&b'/') {
            self.types_by_spelling.insert(spelling, read);
        }
        Ok(value)
    }

    #[inline]
    fn common_type(&mut self) -> Option<Type> {
        let (ty, len) = match self.rest() {
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'f', b'3', b'2', ..] => (Type::F32, 3),
            [b'i', b'n', b'd', b'e', b'x', ..] => (Type::INDEX, 5),
            _ => return None,
        };
        (!is_identifier_byte(self.byte_at(self.at + len))).then(|| self.advance(len))?;
        Some(ty)
    }

    fn unremembered_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        let kind = match self.peek_keyword() {
            [] if self.peek() == b'(' => return self.nested(Self::function_type),
            [] if self.peek() == b'!' => return self.nested(Self::dialect_type),
            word => match scalar_type(word) {
                Some(kind) => {
                    self.advance(word.len());
                    self.tell_since(Version::first_with(&kind), start);
                    kind
                }
                None => self.nested(|parser| parser.composite_type(word))?,
            },
        };
        kind.check().map_err(|why| self.error_at(start, why))?;
        Ok(Type::new(kind))
    }

    /// Whether a type comes next.
    pub fn is_at_type(&self) -> bool {
        let word = self.peek_keyword();
        matches!(self.peek(), b'(' | b'!')
            || matches!(word, b"tensor" | b"vector" | b"memref" | b"complex" | b"tuple")
            || scalar_type(word).is_some()
    }

    fn composite_type(&mut self, word: &[u8]) -> Parsed<TypeKind> {
        let read: fn(&mut Self) -> Parsed<TypeKind> = match word {
            b"tensor" => Self::tensor_type,
            b"vector" => Self::vector_type,
            b"memref" => Self::memref_type,
            b"complex" => |parser| parser.ty().map(TypeKind::Complex),
            b"tuple" => |parser| {
                let members = if parser.is_at(">") { Types::new() } else { parser.types()? };
                Ok(TypeKind::Tuple(members.into_boxed_slice()))
            },
            _ => return Err(self.expected("a type")),
        };
        self.advance(word.len());
        self.enclosed("<", ">", read)
    }

    /// A static extent. It is always decimal: `0x4` is two extents.
    fn extent(&mut self) -> Parsed<i64> {
        let (start, end) = (self.at, self.end_of(self.at, |byte| byte.is_ascii_digit()));
        let digits = str::from_utf8(self.take_until(end)).unwrap_or_default();
        digits.parse().map_err(|_| self.error_at(start, "expected an extent that fits 63 bits"))
    }

    /// The `x` after an extent, which may run into what follows it.
    fn times(&mut self) -> Parsed {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after an extent"));
        }
        self.advance(1);
        Ok(())
    }

    /// `2x?x`, or `*x` for no shape at all.
    fn dimensions(&mut self) -> Parsed<Option<Shape>> {
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Shape::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            shape.push(if self.eat("?") { DYNAMIC } else { self.extent()? });
            self.times()?;
        }
        Ok(Some(shape))
    }

    fn tensor_type(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.dimensions()?, self.ty()?);
        let Some(shape) = shape else { return Ok(TypeKind::UnrankedTensor(element)) };
        let encoding = if self.eat(",") { Some(self.attribute()?) } else { None };
        Ok(TypeKind::Tensor { shape, element, encoding })
    }

    fn vector_type(&mut self) -> Parsed<TypeKind> {
        let (mut shape, mut scalable) = (Shape::new(), Vec::new());
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let is_scalable = self.is_at("[");
            scalable.extend(is_scalable.then_some(shape.len()));
            shape.push(if is_scalable {
                self.enclosed("[", "]", Self::extent)
            } else {
                self.extent()
            }?);
            self.times()?;
        }
        Ok(TypeKind::Vector { shape, scalable: scalable.into(), element: self.ty()? })
    }

    fn memref_type(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.dimensions()?, self.ty()?);
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            let start = self.at;
            let attribute = self.attribute()?;
            let is_layout = match attribute {
                Attribute::AffineMap(_) | Attribute::Strided(_) => true,
                // Only a space after it tells that an unknown dialect's attribute is a layout.
                Attribute::Opaque(..) => layout.is_none() && self.is_at(","),
                _ => false,
            };
            let takes_layout = shape.is_some() && !matches!(layout, Some(Attribute::Opaque(..)));
            if space.is_some() || (is_layout && !takes_layout) {
                return Err(
                    self.error_at(start, "a memref has a layout, if ranked, then a memory space")
                );
            }
            *if is_layout { &mut layout } else { &mut space } = Some(attribute);
        }
        Ok(TypeKind::memref(shape, element, layout, space))
    }

    /// `(inputs) -> results`
    pub fn function_type(&mut self) -> Parsed<Type> {
        let (inputs, results) = self.signature()?;
        Ok(Type::function(&inputs, &results))
    }

    /// `(inputs) -> results`, or an alias of such a type, as two lists.
    #[inline]
    pub fn signature(&mut self) -> Parsed<(Types, Types)> {
        if self.peek() == b'!' {
            let start = self.at;
            let lists =
                self.ty()?.signature().map(|(inputs, results)| (inputs.into(), results.into()));
            return lists.ok_or_else(|| self.error_at(start, "expected a function type"));
        }
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    #[inline]
    fn result_types(&mut self) -> Parsed<Types> {
        if self.is_at("(") {
            self.list("(", ")", Self::ty)
        } else {
            Ok(Types::from_slice(&[self.ty()?]))
        }
    }

    /// `-> type` or `-> (types)`, if an arrow comes next.
    pub fn arrow_types(&mut self) -> Parsed<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `: type`
    #[inline]
    pub fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        self.ty()
    }

    fn dialect_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        if let Some(name) = self.alias_name()? {
            return match self.type_aliases.get(name) {
                Some(alias) => self.expand(alias.clone()),
                None => Err(self.error_at(start, format_args!("{} is not defined", shown(name)))),
            };
        }
        let registry = self.registry;
        let declared = self.declared_symbol(|parser, name| {
            let def = registry.type_def(name)?;
            Some(parser.parametric(def).map(|ty| Type::new(TypeKind::Dialect(ty))))
        })?;
        match declared {
            Some(ty) => Ok(ty),
            None => Ok(Type::new(TypeKind::Opaque(self.opaque_symbol("type")?))),
        }
    }
}

#[inline]
fn scalar_type(word: &[u8]) -> Option<TypeKind> {
    let (signedness, digits) = match word {
        b"index" => return Some(TypeKind::Index),
        b"none" => return Some(TypeKind::None),
        b"token" => return Some(TypeKind::Token),
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return FloatFormat::from_name(str::from_utf8(word).ok()?).map(TypeKind::Float),
    };
    let add_digit = |width: u32, &byte: &u8| {
        Some(width.saturating_mul(10).saturating_add(char::from(byte).to_digit(10)?))
    };
    let width = digits.iter().try_fold(0, add_digit).filter(|_| !digits.is_empty())?;
    Some(TypeKind::Int { width, signedness })
}
