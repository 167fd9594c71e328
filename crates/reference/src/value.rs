//! Tensors, vectors and scalars, as a shape and every element in row-major order.

use std::fmt;
use std::sync::Arc;

use foldir_ir::numeric::{Element, Fault, Int, Tensor};

use super::{Outcome, Scalar, require, undefined};

/// The value of an operand or a result. A scalar has rank 0. Cloning is cheap.
#[derive(Clone, PartialEq)]
pub struct Value {
    element: Element,
    shape: Vec<usize>,
    scalars: Arc<[Scalar]>,
}

impl Value {
    /// What the elements are.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The extents.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements in row-major order.
    pub fn scalars(&self) -> &[Scalar] {
        &self.scalars
    }

    /// Whether a value that was `before` may be this one instead.
    pub fn refines(&self, before: &Self) -> bool {
        (self.element, &self.shape) == (before.element, &before.shape)
            && self.scalars.iter().zip(before.scalars()).all(|(a, b)| a.refines(b))
    }

    /// The bits and the poison, without any other latitude.
    pub fn to_tensor(&self) -> Result<Tensor, Fault> {
        let poison = self.scalars.iter().map(|scalar| Int::from_bool(scalar.is_poison()));
        Tensor::from_ints(self.element, &self.shape, self.scalars.iter().map(Scalar::to_bits))?
            .add_poison(&Tensor::from_ints(Element::BOOL, &self.shape, poison)?)
    }

    pub(super) fn new(element: Element, shape: &[usize], scalars: Vec<Scalar>) -> Outcome<Self> {
        require(count(shape) == scalars.len() as u64, "the elements do not fill the shape")?;
        Ok(Self { element, shape: shape.to_vec(), scalars: scalars.into() })
    }

    pub(super) fn reshape(&self, shape: &[usize]) -> Outcome<Self> {
        Self::new(self.element, shape, self.scalars.to_vec())
    }

    /// The extents, for arithmetic on positions.
    pub(super) fn sizes(&self) -> Vec<i64> {
        self.shape.iter().map(|&extent| extent as i64).collect()
    }

    /// Where the element at `position` is in row-major order.
    pub(super) fn offset(&self, position: &[i64]) -> Outcome<usize> {
        require(position.len() == self.shape.len(), "a position has the wrong rank")?;
        let is_inside = |(&at, &extent): (&i64, &usize)| (0..extent as i64).contains(&at);
        let axes = position.iter().zip(&self.shape);
        require(axes.clone().all(is_inside), "a position is out of bounds")?;
        Ok(axes.fold(0, |offset, (&at, extent)| offset * extent + at as usize))
    }

    pub(super) fn at(&self, position: &[i64]) -> Outcome<&Scalar> {
        Ok(&self.scalars[self.offset(position)?])
    }

    /// The element that is at `position` once this value is broadcast.
    pub(super) fn broadcast_at(&self, position: &[i64]) -> Outcome<&Scalar> {
        let own = position.iter().skip(position.len().saturating_sub(self.shape.len()));
        let stretched = own.zip(&self.shape).map(|(&at, &extent)| if extent == 1 { 0 } else { at });
        self.at(&stretched.collect::<Vec<_>>())
    }

    pub(super) fn only(&self) -> Outcome<&Scalar> {
        match self.scalars() {
            [only] => Ok(only),
            _ => Err(undefined("a value must have exactly one element")),
        }
    }

    pub(super) fn to_i64s(&self) -> Outcome<Vec<i64>> {
        self.scalars.iter().map(Scalar::to_i64).collect()
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        Self { element: scalar.element(), shape: Vec::new(), scalars: [scalar].into() }
    }
}

impl From<&Tensor> for Value {
    fn from(tensor: &Tensor) -> Self {
        let element = tensor.element();
        let scalars = tensor.iter().enumerate().map(|(offset, bits)| {
            if tensor.is_poison_at(offset) {
                Scalar::poison(element)
            } else {
                Scalar::from_bits(element, &bits)
            }
        });
        Self { element, shape: tensor.shape().to_vec(), scalars: scalars.collect() }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:?}: {:?}", self.shape, self.element, self.scalars)
    }
}

/// The number of elements in `shape`, or the largest number if that overflows.
pub(super) fn count(shape: &[usize]) -> u64 {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent as u64))
}

/// Every position in `shape`, in row-major order.
pub(super) fn positions(shape: &[usize]) -> impl Iterator<Item = Vec<i64>> + use<> {
    let shape = shape.to_vec();
    (0..count(&shape)).map(move |mut offset| {
        let mut position = vec![0; shape.len()];
        for (at, &extent) in position.iter_mut().zip(&shape).rev() {
            *at = (offset % extent as u64) as i64;
            offset /= extent as u64;
        }
        position
    })
}

/// The shape with these sizes, which must be neither negative nor beyond 64 bits.
pub(super) fn shape_of<S: Into<i128>>(sizes: impl IntoIterator<Item = S>) -> Outcome<Vec<usize>> {
    let extent = |size: S| usize::try_from(i64::try_from(size.into()).ok()?).ok();
    let shape: Option<_> = sizes.into_iter().map(extent).collect();
    shape.ok_or_else(|| undefined("a size is negative or overflows"))
}
