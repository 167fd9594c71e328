//! The enumerations and kinds of attribute that the ops take.

pub(crate) mod target;

use foldir_ir::{Attribute, Elements, ElementsData, I64Array, Type, attribute_kind, enumeration};
use foldir_numeric::{FloatFormat, NanMode};

enumeration! {
    /// What a NaN does to a minimum or a maximum.
    #[derive(Default)]
    NanPropagation: Dialect("tosa.nan_mode") {
        /// It is the result.
        #[default]
        Propagate = ("PROPAGATE", 1),
        /// It is passed over, unless there is nothing else.
        Ignore = ("IGNORE", 2),
    }
}

impl From<NanPropagation> for NanMode {
    fn from(mode: NanPropagation) -> Self {
        match mode {
            NanPropagation::Propagate => Self::Propagate,
            NanPropagation::Ignore => Self::Ignore,
        }
    }
}

enumeration! {
    /// How a scaled integer is rounded.
    RoundingMode: Dialect("tosa.rounding_mode") {
        /// Once, with halves going up.
        Single = ("SINGLE_ROUND", 1),
        /// In any way that stays within the specification's bound.
        Inexact = ("INEXACT_ROUND", 2),
        /// First at bit 31, and then at the shift.
        Double = ("DOUBLE_ROUND", 3),
    }
}

enumeration! {
    /// How an image is sampled between its pixels.
    ResizeMode: Dialect("tosa.resize_mode") {
        /// The nearest pixel.
        NearestNeighbor = ("NEAREST_NEIGHBOR", 1),
        /// The four pixels around, weighted by distance.
        Bilinear = ("BILINEAR", 2),
    }
}

enumeration! {
    /// How many elements share a scale.
    BlockSize: Dialect("tosa.block_size"), new_in_24: [1] {
        /// One: there are no scales.
        One = ("BLOCK_SIZE_1", 1),
        /// Thirty-two.
        ThirtyTwo = ("BLOCK_SIZE_32", 32),
    }
}

attribute_kind! {
    /// `array<i64: …>` of two elements.
    pub I64x2: [i64; 2] {
        summary: "an i64 dense array of 2 elements",
        read: |attribute| i64_array(attribute),
        write: |values| Attribute::dense_array(Type::I64, &values),
        syntax: I64Array::SYNTAX,
    }

    /// `array<i64: …>` of three elements.
    pub I64x3: [i64; 3] {
        summary: "an i64 dense array of 3 elements",
        read: |attribute| i64_array(attribute),
        write: |values| Attribute::dense_array(Type::I64, &values),
        syntax: I64Array::SYNTAX,
    }

    /// `array<i64: …>` of four elements.
    pub I64x4: [i64; 4] {
        summary: "an i64 dense array of 4 elements",
        read: |attribute| i64_array(attribute),
        write: |values| Attribute::dense_array(Type::I64, &values),
        syntax: I64Array::SYNTAX,
    }

    /// `array<i64: …>` of six elements.
    pub I64x6: [i64; 6] {
        summary: "an i64 dense array of 6 elements",
        read: |attribute| i64_array(attribute),
        write: |values| Attribute::dense_array(Type::I64, &values),
        syntax: I64Array::SYNTAX,
    }

    /// The type in which a sum is taken.
    pub Accumulator: Type {
        summary: "the type i32, i48, i64, bf16, f16 or f32",
        read: |attribute| match attribute {
            Attribute::Type(ty) if is_accumulator(*ty) => Some(*ty),
            _ => None,
        },
        write: |ty| Attribute::Type(ty),
    }

    /// An integer or a float of any type.
    pub Number: &'a Attribute {
        summary: "an integer or a float",
        read: |attribute| {
            matches!(attribute, Attribute::Int(..) | Attribute::Float(..)).then_some(attribute)
        },
        write: |number| number.clone(),
    }

    /// `dense<…>` with `index` elements.
    pub IndexElements: &'a Elements {
        summary: "dense elements of type index",
        read: |attribute| attribute.as_elements().filter(|elements| is_dense_indices(elements)),
        write: |elements| elements.clone().into(),
    }
}

fn i64_array<const LEN: usize>(attribute: &Attribute) -> Option<[i64; LEN]> {
    attribute.as_dense_array(Type::I64)?.try_into().ok()
}

fn is_accumulator(ty: Type) -> bool {
    matches!(ty.float_format(), Some(FloatFormat::BF16 | FloatFormat::F16 | FloatFormat::F32))
        || (ty.is_signless_int() && matches!(ty.width(), Some(32 | 48 | 64)))
}

fn is_dense_indices(elements: &Elements) -> bool {
    elements.ty().element() == Type::INDEX && matches!(elements.data(), ElementsData::Dense(_))
}
