//! Why a computation has no result.

use std::borrow::Cow;
use std::fmt;

/// Why a computation has no result. Each case carries a short cause for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The program has undefined behaviour here, or fails a TOSA `REQUIRE` or `ERROR_IF`.
    Undefined(Cow<'static, str>),
    /// The computation may be well defined, but foldir does not carry it out.
    Unsupported(Cow<'static, str>),
    /// The computation would take more memory or work than is allowed.
    Limit(Cow<'static, str>),
    /// The caller has [cancelled](crate::Context::cancel) the computation.
    Cancelled,
}

impl Fault {
    /// Undefined behaviour, with its cause.
    pub fn undefined(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::Undefined(cause.into())
    }

    /// Something that foldir does not evaluate.
    pub fn unsupported(what: impl Into<Cow<'static, str>>) -> Self {
        Self::Unsupported(what.into())
    }

    /// A bound on memory or work was reached.
    pub fn limit(which: impl Into<Cow<'static, str>>) -> Self {
        Self::Limit(which.into())
    }

    /// Adds to the cause of undefined behaviour the values that met it.
    #[cold]
    #[must_use]
    pub fn for_values(self, values: impl IntoIterator<Item = String>) -> Self {
        let values = Vec::from_iter(values);
        match &values[..] {
            [] => self,
            [only] => self.with_detail(format_args!(", for {only}")),
            [rest @ .., last] => {
                self.with_detail(format_args!(", for {} and {last}", rest.join(", ")))
            }
        }
    }

    /// Adds to the cause of undefined behaviour where it was met: at a row-major `index` into `shape`.
    #[cold]
    #[must_use]
    pub fn at(self, mut index: usize, shape: &[usize]) -> Self {
        let mut coordinates = vec![0; shape.len()];
        for (coordinate, &extent) in coordinates.iter_mut().zip(shape).rev() {
            (index, *coordinate) = (index / extent, index % extent);
        }
        if shape.is_empty() { self } else { self.with_detail(format_args!(" at {coordinates:?}")) }
    }

    fn with_detail(self, detail: fmt::Arguments) -> Self {
        match self {
            Self::Undefined(cause) => Self::undefined(format!("{cause}{detail}")),
            other => other,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(cause) => write!(f, "undefined: {cause}"),
            Self::Unsupported(what) => write!(f, "not supported: {what}"),
            Self::Limit(which) => write!(f, "too large: {which}"),
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}

impl std::error::Error for Fault {}
