//! Types: interned, and so copied and compared as one pointer.

mod well_formed;

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use foldir_numeric::{Element, FloatFormat};
use smallvec::SmallVec;

use crate::intern::Interner;
use crate::{Attribute, Parametric, ParametricDef, Text};

/// The extent, offset or stride that is known only at run time: `?` in a type.
pub const DYNAMIC: i64 = i64::MIN;

/// The extents of a shaped type, each one static or [`DYNAMIC`].
pub type Shape = SmallVec<[i64; 6]>;

/// Whether two extents could be equal at run time.
pub fn extents_agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether two shapes could be equal at run time.
pub fn shapes_agree(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| extents_agree(a, b))
}

/// Whether an integer type fixes how its values are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The structure of a [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are named as in MLIR")]
pub enum TypeKind {
    /// `i32`, `si32` or `ui32`
    Int { width: u32, signedness: Signedness },
    /// `index`
    Index,
    /// `f32` and the other float formats
    Float(FloatFormat),
    /// `none`
    None,
    /// `token`, which only ops that are made for it may give or take
    Token,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(Box<[Type]>),
    /// `(i32) -> f32`
    Function { inputs: SmallVec<[Type; 4]>, results: SmallVec<[Type; 4]> },
    /// `tensor<2x?xf32>`
    Tensor { shape: Shape, element: Type, encoding: Option<Attribute> },
    /// `tensor<*xf32>`
    UnrankedTensor(Type),
    /// `vector<2x[4]xf32>`; `scalable` lists the bracketed dimensions in rising order.
    Vector { shape: Shape, scalable: Box<[usize]>, element: Type },
    /// `memref<2x?xf32>`; the identity layout and the default memory space are `None`.
    MemRef { shape: Shape, element: Type, layout: Option<Attribute>, space: Option<Attribute> },
    /// `memref<*xf32>`
    UnrankedMemRef { element: Type, space: Option<Attribute> },
    /// A type that a registered dialect defines.
    Dialect(Parametric),
    /// A type of an unknown dialect, as the text that follows its `!`.
    Opaque(Text),
}

struct TypeData {
    kind: TypeKind,
    spelling: OnceLock<Option<Box<[u8]>>>,
}

impl TypeData {
    const fn new(kind: TypeKind) -> Self {
        Self { kind, spelling: OnceLock::new() }
    }
}

/// The type of a value.
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);

macro_rules! common_types {
    ($($name:ident = $text:literal: [$($kind:tt)*],)*) => {
        impl Type {
            $(
                #[doc = concat!("`", $text, "`")]
                pub const $name: Self = {
                    static DATA: TypeData = TypeData::new($($kind)*);
                    Self(&DATA)
                };
            )*

            /// The type with this structure.
            pub fn new(kind: TypeKind) -> Self {
                static TYPES: Interner<TypeData> = Interner::new();
                match kind {
                    $($($kind)* => Self::$name,)*
                    _ => {
                        let make = || TypeData::new(kind.clone());
                        Self(TYPES.intern(&kind, |data| data.kind == kind, make))
                    }
                }
            }
        }
    };
}

common_types! {
    BOOL = "i1": [TypeKind::Int { width: 1, signedness: Signedness::Signless }],
    I8 = "i8": [TypeKind::Int { width: 8, signedness: Signedness::Signless }],
    I16 = "i16": [TypeKind::Int { width: 16, signedness: Signedness::Signless }],
    I32 = "i32": [TypeKind::Int { width: 32, signedness: Signedness::Signless }],
    I64 = "i64": [TypeKind::Int { width: 64, signedness: Signedness::Signless }],
    F32 = "f32": [TypeKind::Float(FloatFormat::F32)],
    F64 = "f64": [TypeKind::Float(FloatFormat::F64)],
    INDEX = "index": [TypeKind::Index],
    NONE = "none": [TypeKind::None],
    TOKEN = "token": [TypeKind::Token],
}

impl Type {
    /// The signless integer type of `width` bits.
    pub fn int(width: u32) -> Self {
        Self::new(TypeKind::Int { width, signedness: Signedness::Signless })
    }

    /// The float type of `format`.
    pub fn float(format: FloatFormat) -> Self {
        Self::new(TypeKind::Float(format))
    }

    /// A ranked tensor type without an encoding. An extent of [`DYNAMIC`] is a `?`.
    pub fn tensor(shape: &[i64], element: Self) -> Self {
        Self::new(TypeKind::Tensor { shape: shape.into(), element, encoding: None })
    }

    /// A function type.
    pub fn function(inputs: &[Self], results: &[Self]) -> Self {
        Self::new(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The dialect type that `def` describes, with these parameters.
    pub fn dialect(def: &'static ParametricDef, parameters: &[Attribute]) -> Self {
        Self::new(TypeKind::Dialect(Parametric { def, parameters: parameters.into() }))
    }

    /// The type's structure.
    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    /// The printer's note of how this type is spelled; `None` if that depends on the file.
    pub(crate) fn spelling(self) -> &'static OnceLock<Option<Box<[u8]>>> {
        &self.0.spelling
    }

    /// The parameters of this type, if it is the dialect type that `def` describes.
    pub fn parameters_of(self, def: &'static ParametricDef) -> Option<&'static [Attribute]> {
        match self.kind() {
            TypeKind::Dialect(ty) if ty.def == def => Some(&ty.parameters),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(&'static [Self], &'static [Self])> {
        match self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The signedness of an integer type; `index` has none.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        match self.kind() {
            TypeKind::Int { signedness, .. } => Some(*signedness),
            _ => None,
        }
    }

    /// Whether this is an integer type of any signedness, `index` aside.
    #[inline]
    pub fn is_int(self) -> bool {
        self.signedness().is_some()
    }

    /// Whether this is a signless integer type, `index` aside.
    #[inline]
    pub fn is_signless_int(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether this is an unsigned integer type.
    pub fn is_unsigned(self) -> bool {
        self.signedness() == Some(Signedness::Unsigned)
    }

    /// The format of a float type.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        match self.kind() {
            TypeKind::Float(format) => Some(*format),
            _ => None,
        }
    }

    /// Whether this is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_format().is_some()
    }

    /// The bits in an integer or float type; `index` has no fixed width.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Int { width, .. } => Some(*width),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// How constants hold this type's elements, or a scalar of it. `index` takes 64 bits, and a
    /// complex number of integers, which no op computes with, is one that spans both of its parts.
    #[inline]
    pub fn storage(self) -> Option<Element> {
        match self.element().kind() {
            TypeKind::Int { width, .. } => Some(Element::Int(*width)),
            TypeKind::Index => Some(Element::Int(64)),
            TypeKind::Float(format) => Some(Element::Float(*format)),
            TypeKind::Complex(part) => Some(match part.float_format() {
                Some(format) => Element::Complex(format),
                None => Element::Int(part.width()?.next_multiple_of(8) * 2),
            }),
            TypeKind::Dialect(ty) => (ty.def.storage?)(&ty.parameters)?.storage(),
            _ => None,
        }
    }

    /// Whether this type, or its elements, are numbers that a dense constant can list. Those of a
    /// dialect's type are not, even if it has a [storage](Self::storage).
    #[inline]
    pub fn has_builtin_numbers(self) -> bool {
        use TypeKind::{Complex, Float, Index, Int};
        matches!(self.element().kind(), Int { .. } | Index | Float(_) | Complex(_))
    }

    /// Whether this is a tensor type, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor(_))
    }

    /// Whether this is a ranked tensor type.
    #[inline]
    pub fn is_ranked_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Whether this is a vector type.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether this is a vector type with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { scalable, .. } if !scalable.is_empty())
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether this is a tensor, vector or memref type.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.element() != self
    }

    /// The element type of a shaped type, and any other type itself.
    #[inline]
    pub fn element(self) -> Self {
        match self.kind() {
            TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => *element,
            _ => self,
        }
    }

    /// The extents of a ranked, shaped type.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match self.kind() {
            TypeKind::Tensor { shape, .. }
            | TypeKind::Vector { shape, .. }
            | TypeKind::MemRef { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// The number of dimensions of a ranked, shaped type.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// Whether this is a ranked, shaped type without a `?`.
    #[inline]
    pub fn has_static_shape(self) -> bool {
        self.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// The shape that every value of this type has, in the form that a `Tensor` takes: empty for
    /// a scalar, and `None` if the type leaves it open.
    #[inline]
    pub fn extents(self) -> Option<SmallVec<[usize; 6]>> {
        if !self.is_shaped() {
            return Some(SmallVec::new());
        }
        self.shape()?.iter().map(|&extent| usize::try_from(extent).ok()).collect()
    }

    /// The number of elements in a static shape, unless that overflows.
    pub fn element_count(self) -> Option<u64> {
        let shape = self.shape().filter(|shape| !shape.contains(&DYNAMIC))?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1u64, |count, &extent| count.checked_mul(extent.try_into().ok()?))
    }

    /// Whether a value with these extents belongs to this type.
    pub fn admits(self, extents: &[usize]) -> bool {
        let fits = |(&declared, &actual): (&i64, &usize)| {
            i64::try_from(actual).is_ok_and(|actual| extents_agree(declared, actual))
        };
        match self.shape() {
            Some(shape) => shape.len() == extents.len() && shape.iter().zip(extents).all(fits),
            None if matches!(self.kind(), TypeKind::Dialect(_) | TypeKind::Function { .. }) => true,
            None => self.is_shaped() || extents.is_empty(),
        }
    }

    /// Whether both types are scalars, or both are shaped and could have one shape at run time.
    pub fn shape_agrees_with(self, other: Self) -> bool {
        match (self.shape(), other.shape()) {
            (Some(a), Some(b)) => shapes_agree(a, b),
            _ => self.is_shaped() == other.is_shaped(),
        }
    }

    /// The encoding of a ranked tensor type.
    pub fn encoding(self) -> Option<&'static Attribute> {
        match self.kind() {
            TypeKind::Tensor { encoding, .. } => encoding.as_ref(),
            _ => None,
        }
    }

    /// This shaped type with other elements. For a scalar type, that is `element` itself.
    pub fn with_element(self, element: Self) -> Self {
        if !self.is_shaped() {
            return element;
        }
        if self.element() == element {
            return self;
        }
        let mut kind = self.kind().clone();
        if let TypeKind::Tensor { element: slot, .. }
        | TypeKind::UnrankedTensor(slot)
        | TypeKind::Vector { element: slot, .. }
        | TypeKind::MemRef { element: slot, .. }
        | TypeKind::UnrankedMemRef { element: slot, .. } = &mut kind
        {
            *slot = element;
        }
        Self::new(kind)
    }

    /// The ranked tensor type of `shape`, with this type's elements and encoding.
    pub fn with_shape(self, shape: &[i64]) -> Self {
        if self.is_ranked_tensor() && self.shape() == Some(shape) {
            return self;
        }
        let (element, encoding) = (self.element(), self.encoding().cloned());
        Self::new(TypeKind::Tensor { shape: shape.into(), element, encoding })
    }

    /// Like [`Type::with_shape`], from the extents of a `Tensor`.
    pub fn with_extents(self, extents: &[usize]) -> Option<Self> {
        let shape: Option<Shape> = extents.iter().map(|&extent| extent.try_into().ok()).collect();
        Some(self.with_shape(&shape?))
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
