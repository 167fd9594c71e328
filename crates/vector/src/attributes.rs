//! The attributes that the ops take.

use foldir_ir::{AttributeKind, I64, Type, Verified, attribute_kind, ensure, enumeration};

enumeration! {
    /// How elements are combined into one.
    #[derive(Default)]
    CombiningKind: Dialect("vector.kind") {
        /// The sum.
        #[default]
        Add = ("add", 0),
        /// The product.
        Mul = ("mul", 1),
        /// The least, as unsigned.
        MinUI = ("minui", 2),
        /// The least, as signed.
        MinSI = ("minsi", 3),
        /// The least that is no NaN.
        MinNumF = ("minnumf", 4),
        /// The greatest, as unsigned.
        MaxUI = ("maxui", 5),
        /// The greatest, as signed.
        MaxSI = ("maxsi", 6),
        /// The greatest that is no NaN.
        MaxNumF = ("maxnumf", 7),
        /// The bits that all have.
        And = ("and", 8),
        /// The bits that any has.
        Or = ("or", 9),
        /// The bits that an odd number have.
        XOr = ("xor", 10),
        /// The least, or any NaN.
        MinimumF = ("minimumf", 11),
        /// The greatest, or any NaN.
        MaximumF = ("maximumf", 12),
    }
}

impl CombiningKind {
    /// Checks that this is defined on the elements of `ty`.
    pub(crate) fn verify(self, ty: Type) -> Verified {
        let element = ty.element();
        let is_int = element.is_int() || element == Type::INDEX;
        let is_defined = match self {
            Self::Add | Self::Mul => is_int || element.is_float(),
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => element.is_float(),
            _ => is_int,
        };
        ensure!(is_defined, "cannot combine {element} by {}", Self::to_attribute(self));
        Ok(())
    }
}

enumeration! {
    /// What a contraction does along one of its loops.
    IteratorType: Dialect("vector.iterator_type") {
        /// It gives a result for each index.
        Parallel = ("parallel", 0),
        /// It combines all products.
        Reduction = ("reduction", 1),
    }
}

enumeration! {
    /// What is printed after a value.
    #[derive(Default)]
    Punctuation: Dialect("vector.punctuation") {
        /// Nothing.
        Nothing = ("no_punctuation", 0),
        /// The end of the line.
        #[default]
        NewLine = ("newline", 1),
        /// A comma.
        Comma = ("comma", 2),
        /// An opening parenthesis.
        Open = ("open", 3),
        /// A closing parenthesis.
        Close = ("close", 4),
    }
}

attribute_kind! {
    /// A number of bytes that divides an address.
    pub Alignment: i64 {
        summary: "an i64 that is a power of two",
        read: |attribute| I64::from_attribute(attribute).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
        write: |bytes| I64::to_attribute(bytes),
        syntax: I64::SYNTAX,
    }
}
