//! The attributes that the ops take.

use foldir_ir::{
    AffineMap, AnyMap, Attribute, AttributeKind, Elements, ElementsData, Type, attribute_kind,
    enumeration,
};
use foldir_numeric::Tensor;

enumeration! {
    /// What a loop of a `linalg.generic` does.
    IteratorType: Dialect("linalg.iterator_type") {
        /// Its trips are independent.
        Parallel = ("parallel", 0),
        /// Its trips add to the same element of the output.
        Reduction = ("reduction", 1),
    }
}

enumeration! {
    /// How integers are read when an input is converted to the type of the output.
    TypeFn: Dialect("linalg.type_fn") {
        /// As signed.
        CastSigned = ("cast_signed", 0),
        /// As unsigned.
        CastUnsigned = ("cast_unsigned", 1),
    }
}

enumeration! {
    /// A function of one, two or three elements.
    ElementwiseKind: Dialect("linalg.elementwise_kind"),
        new_in_24: [13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24] {
        /// The natural exponential.
        Exp = ("exp", 0),
        /// The natural logarithm.
        Log = ("log", 1),
        /// The magnitude.
        Abs = ("abs", 2),
        /// The value rounded up.
        Ceil = ("ceil", 3),
        /// The value rounded down.
        Floor = ("floor", 4),
        /// The value with its sign flipped.
        NegF = ("negf", 5),
        /// One over the value.
        Reciprocal = ("reciprocal", 6),
        /// The nearest whole number, with ties away from zero.
        Round = ("round", 7),
        /// The square root.
        Sqrt = ("sqrt", 8),
        /// One over the square root.
        Rsqrt = ("rsqrt", 9),
        /// The value times itself.
        Square = ("square", 10),
        /// The hyperbolic tangent.
        Tanh = ("tanh", 11),
        /// The error function.
        Erf = ("erf", 12),
        /// The sine.
        Sin = ("sin", 13),
        /// The cosine.
        Cos = ("cos", 14),
        /// The tangent.
        Tan = ("tan", 15),
        /// The inverse cosine.
        Acos = ("acos", 16),
        /// The inverse hyperbolic cosine.
        Acosh = ("acosh", 17),
        /// The inverse sine.
        Asin = ("asin", 18),
        /// The inverse hyperbolic sine.
        Asinh = ("asinh", 19),
        /// The inverse tangent.
        Atan = ("atan", 20),
        /// The inverse hyperbolic tangent.
        Atanh = ("atanh", 21),
        /// The logarithm to base 10.
        Log10 = ("log10", 22),
        /// The natural logarithm of one more than the value.
        Log1p = ("log1p", 23),
        /// The logarithm to base 2.
        Log2 = ("log2", 24),
        /// The sum, or for booleans whether either is true.
        Add = ("add", 25),
        /// The difference.
        Sub = ("sub", 26),
        /// The product.
        Mul = ("mul", 27),
        /// The quotient, with integers read as signed.
        Div = ("div", 28),
        /// The quotient of unsigned integers.
        DivUnsigned = ("div_unsigned", 29),
        /// The greater, with integers read as signed.
        MaxSigned = ("max_signed", 30),
        /// The lesser, with integers read as signed.
        MinSigned = ("min_signed", 31),
        /// The greater, with integers read as unsigned.
        MaxUnsigned = ("max_unsigned", 32),
        /// The lesser, with integers read as unsigned.
        MinUnsigned = ("min_unsigned", 33),
        /// The first to the power of the second.
        PowF = ("powf", 34),
        /// The second if the first is true, and else the third.
        Select = ("select", 35),
    }
}

impl ElementwiseKind {
    /// How many elements the function takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self as u32 >= Self::Add as u32 => 2,
            _ => 1,
        }
    }
}

enumeration! {
    /// The sides `m` of an output tile and `r` of the filter, in Winograd's F(m, r).
    WinogradSizes: Integer(32) {
        /// F(2, 3)
        F2x3 = ("F_2_3", 0),
        /// F(4, 3)
        F4x3 = ("F_4_3", 1),
        /// F(2, 5)
        F2x5 = ("F_2_5", 2),
    }
}

attribute_kind! {
    /// For each operand, the map from the counters of the loops to its coordinates.
    pub IndexingMaps: &'a [Attribute] {
        summary: "an array of affine maps",
        read: |attribute| all_of_kind::<AnyMap>(attribute),
        write: |maps| Attribute::Array(maps.into()),
    }

    /// An [`IteratorType`] for each loop.
    pub IteratorTypes: &'a [Attribute] {
        summary: "an array of iterator types",
        read: |attribute| all_of_kind::<IteratorType>(attribute),
        write: |types| Attribute::Array(types.into()),
    }

    /// A stride or dilation for each spatial dimension.
    pub Steps: &'a Elements {
        summary: "a dense list of i64",
        read: |attribute| attribute.as_elements().filter(|steps| dense_steps(steps).is_some()),
        write: |steps| steps.clone().into(),
    }
}

fn all_of_kind<K: AttributeKind>(array: &Attribute) -> Option<&[Attribute]> {
    array.as_array().filter(|items| items.iter().all(|item| K::from_attribute(item).is_some()))
}

pub(crate) fn dense_steps(steps: &Elements) -> Option<&Tensor> {
    let ElementsData::Dense(numbers) = steps.data() else { return None };
    (steps.ty().element() == Type::I64 && numbers.rank() == 1).then_some(numbers)
}

/// The value of an [`IndexingMaps`] attribute.
pub(crate) fn maps_attribute(maps: impl IntoIterator<Item = AffineMap>) -> Attribute {
    Attribute::Array(maps.into_iter().map(|map| Attribute::AffineMap(map.into())).collect())
}
