//! The generator's view of a type: what the program says, and the extents at run time.

use std::fmt;

use foldir_numeric::{Element, FloatFormat};

/// The type of a scalar, or of a container's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Int(u32),
    Unsigned(u32),
    Index,
    Float(FloatFormat),
    /// A quantized type that is stored as `i8`.
    Quantized,
}

pub(super) const BOOL: Scalar = Scalar::Int(1);
pub(super) const I8: Scalar = Scalar::Int(8);
pub(super) const I16: Scalar = Scalar::Int(16);
pub(super) const I32: Scalar = Scalar::Int(32);
pub(super) const I48: Scalar = Scalar::Int(48);
pub(super) const I64: Scalar = Scalar::Int(64);
pub(super) const BF16: Scalar = Scalar::Float(FloatFormat::BF16);
pub(super) const F16: Scalar = Scalar::Float(FloatFormat::F16);
pub(super) const F32: Scalar = Scalar::Float(FloatFormat::F32);
pub(super) const F64: Scalar = Scalar::Float(FloatFormat::F64);
pub(super) const F8E4M3: Scalar = Scalar::Float(FloatFormat::F8E4M3FN);
pub(super) const F8E5M2: Scalar = Scalar::Float(FloatFormat::F8E5M2);

impl Scalar {
    pub(super) fn storage(self) -> Element {
        match self {
            Self::Int(width) | Self::Unsigned(width) => Element::Int(width),
            Self::Index => Element::Int(64),
            Self::Float(format) => Element::Float(format),
            Self::Quantized => Element::Int(8),
        }
    }

    pub(super) fn width(self) -> u32 {
        self.storage().width()
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub(super) fn is_int(self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub(super) fn is_int_or_index(self) -> bool {
        self.is_int() || self == Self::Index
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Unsigned(width) => write!(f, "ui{width}"),
            Self::Index => f.write_str("index"),
            Self::Float(format) => f.write_str(format.name()),
            Self::Quantized => f.write_str("!quant.uniform<i8:f32, 0.25:3>"),
        }
    }
}

/// What holds a value's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    None,
    Vector,
    Tensor,
    Unranked,
    /// `!tosa.shape`, whose one extent is its rank.
    Shape,
}

/// One extent of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    /// What it is at run time, on every input.
    pub(super) size: usize,
    /// Whether the type says so.
    pub(super) is_static: bool,
}

impl Extent {
    pub(super) fn fixed(size: usize) -> Self {
        Self { size, is_static: true }
    }
}

/// A type. Two are equal if the program writes them alike and their extents agree at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) container: Container,
    pub(super) element: Scalar,
    pub(super) extents: Vec<Extent>,
}

impl Type {
    pub(super) const INDEX: Self = Self::scalar(Scalar::Index);
    pub(super) const BOOL: Self = Self::scalar(BOOL);

    pub(super) const fn scalar(element: Scalar) -> Self {
        Self { container: Container::None, element, extents: Vec::new() }
    }

    pub(super) fn ranked(element: Scalar, extents: Vec<Extent>) -> Self {
        Self { container: Container::Tensor, element, extents }
    }

    /// A tensor type of static shape.
    pub(super) fn tensor(element: Scalar, shape: &[usize]) -> Self {
        Self::ranked(element, shape.iter().copied().map(Extent::fixed).collect())
    }

    pub(super) fn tosa_shape(rank: usize) -> Self {
        Self { container: Container::Shape, ..Self::tensor(Scalar::Index, &[rank]) }
    }

    /// The same container, with other elements.
    pub(super) fn of(&self, element: Scalar) -> Self {
        Self { element, ..self.clone() }
    }

    pub(super) fn shape(&self) -> Vec<usize> {
        self.extents.iter().map(|extent| extent.size).collect()
    }

    pub(super) fn rank(&self) -> usize {
        self.extents.len()
    }

    pub(super) fn count(&self) -> usize {
        self.extents.iter().map(|extent| extent.size).product()
    }

    pub(super) fn is_scalar(&self) -> bool {
        self.container == Container::None
    }

    pub(super) fn is_ranked_tensor(&self) -> bool {
        self.container == Container::Tensor
    }

    pub(super) fn is_tensor(&self) -> bool {
        matches!(self.container, Container::Tensor | Container::Unranked)
    }

    pub(super) fn is_static(&self) -> bool {
        self.container != Container::Unranked && self.extents.iter().all(|extent| extent.is_static)
    }

    /// The type that says all there is to know at run time.
    pub(super) fn to_static(&self) -> Self {
        if self.is_tensor() { Self::tensor(self.element, &self.shape()) } else { self.clone() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self.container {
            Container::None => return self.element.fmt(f),
            Container::Unranked => return write!(f, "tensor<*x{}>", self.element),
            Container::Shape => return write!(f, "!tosa.shape<{}>", self.count()),
            Container::Vector => "vector",
            Container::Tensor => "tensor",
        };
        write!(f, "{keyword}<")?;
        for extent in &self.extents {
            if extent.is_static { write!(f, "{}x", extent.size)? } else { f.write_str("?x")? }
        }
        write!(f, "{}>", self.element)
    }
}
