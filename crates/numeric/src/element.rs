//! What the elements of a tensor are.

use crate::{Fault, Int};

macro_rules! float_formats {
    ($($variant:ident = ($name:literal, $width:literal),)*) => {
        /// One of MLIR's floating-point formats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl FloatFormat {
            /// Every format, narrowest first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The format's name in MLIR.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The format that MLIR calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            /// The number of bits in a value.
            pub const fn width(self) -> u32 {
                match self { $(Self::$variant => $width,)* }
            }
        }
    };
}

float_formats! {
    F4E2M1FN = ("f4E2M1FN", 4),
    F6E2M3FN = ("f6E2M3FN", 6),
    F6E3M2FN = ("f6E3M2FN", 6),
    F8E3M4 = ("f8E3M4", 8),
    F8E4M3 = ("f8E4M3", 8),
    F8E4M3FN = ("f8E4M3FN", 8),
    F8E4M3FNUZ = ("f8E4M3FNUZ", 8),
    F8E4M3B11FNUZ = ("f8E4M3B11FNUZ", 8),
    F8E5M2 = ("f8E5M2", 8),
    F8E5M2FNUZ = ("f8E5M2FNUZ", 8),
    F8E5M3FNU = ("f8E5M3FNU", 8),
    F8E8M0FNU = ("f8E8M0FNU", 8),
    BF16 = ("bf16", 16),
    F16 = ("f16", 16),
    TF32 = ("tf32", 19),
    F32 = ("f32", 32),
    F64 = ("f64", 64),
    F80 = ("f80", 80),
    F128 = ("f128", 128),
}

/// The kind of a tensor's elements. Integers have no sign of their own: each operation says how
/// it reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// An integer of this many bits.
    Int(u32),
    /// A float of this format.
    Float(FloatFormat),
    /// A complex number with two parts of this format. See [`FloatFormat::complex`].
    Complex(FloatFormat),
}

impl Element {
    /// A one-bit integer.
    pub const BOOL: Self = Self::Int(1);

    /// The number of bits in a value.
    pub const fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Complex(part) => 2 * part.width().next_multiple_of(8),
        }
    }

    /// The bytes that one element takes in MLIR's dense data.
    pub const fn stored_bytes(self) -> usize {
        self.width().div_ceil(8) as usize
    }

    /// A value of this kind, for a message. `signed` says how an integer is read.
    pub fn show(self, value: &Int, signed: bool) -> String {
        let mut text = Vec::new();
        match self {
            Self::Float(format) if format.is_nan(value) => return "NaN".into(),
            Self::Float(format) if format.is_infinite(value) => {
                return format.to_f64(value).to_string();
            }
            Self::Float(format) => _ = format.write(value, &mut text),
            Self::Complex(part) => {
                let [real, imaginary] =
                    part.parts(value).map(|own| Self::Float(part).show(&own, signed));
                return format!("({real},{imaginary})");
            }
            Self::Int(257..) => return format!("{} bits", value.width()),
            Self::Int(width) => value.write_decimal(signed && width > 1, &mut text),
        }
        String::from_utf8_lossy(&text).into()
    }

    #[inline]
    pub(crate) fn int_width(self) -> Result<u32, Fault> {
        match self {
            Self::Int(width) => Ok(width),
            _ => Err(Fault::unsupported("an integer operation on other numbers")),
        }
    }

    #[inline]
    pub(crate) fn float_format(self) -> Result<FloatFormat, Fault> {
        match self {
            Self::Float(format) => Ok(format),
            _ => Err(Fault::unsupported("a float operation on other numbers")),
        }
    }
}

impl FloatFormat {
    /// The [`Element::Complex`] with these two parts. As in MLIR's dense data, the real one comes
    /// first, and each takes whole bytes.
    pub fn complex(self, real: &Int, imaginary: &Int) -> Int {
        let width = Element::Complex(self).width();
        real.zero_extend(width).or(&imaginary.zero_extend(width).shl(width / 2))
    }

    /// The real and the imaginary part of an [`Element::Complex`].
    pub fn parts(self, complex: &Int) -> [Int; 2] {
        [0, complex.width() / 2].map(|start| complex.lshr(start).zero_extend(self.width()))
    }
}
