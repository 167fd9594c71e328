//! Where a memref's elements lie, as far as its type says.

use std::fmt;

use foldir_ir::{
    AffineExpr, AffineOp, Attribute, DYNAMIC, Shape, StridedLayout, Type, TypeKind, Verified,
    ensure,
};

use crate::constraints::{has_identity_layout, layout_of};

/// The element at some indices lies at `offset` plus each index times its step. Any of the numbers
/// may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The position of the first element.
    pub offset: i64,
    /// The step along each dimension.
    pub steps: Shape,
}

impl Strides {
    /// Those of a ranked memref type, unless its layout is a map that has none.
    pub fn of(ty: Type) -> Option<Self> {
        let TypeKind::MemRef { shape, layout, .. } = ty.kind() else { return None };
        let all = |number| Self { offset: number, steps: Shape::from_elem(number, shape.len()) };
        match layout {
            None => Some(Self::row_major(shape)),
            Some(Attribute::Strided(own)) => {
                Some(Self { offset: own.offset, steps: Shape::from_slice(&own.strides) })
            }
            Some(Attribute::AffineMap(map)) => {
                let ([position], mut strides) = (&*map.results, all(0)) else { return None };
                strides.add(&position.simplified(), 1).map(|()| strides)
            }
            Some(_) => Some(all(DYNAMIC)),
        }
    }

    /// Those of a type that its op declares to have them.
    pub(crate) fn declared(ty: Type) -> Self {
        Self::of(ty).expect("the op's types have been verified")
    }

    fn row_major(shape: &[i64]) -> Self {
        let mut steps = Shape::from_elem(1, shape.len());
        for dim in (1..shape.len()).rev() {
            // As in MLIR, nothing is known of the steps over an empty dimension.
            steps[dim - 1] = if shape[dim] > 0 { times(steps[dim], shape[dim]) } else { DYNAMIC };
        }
        Self { offset: 0, steps }
    }

    /// Adds `term` times `factor` to each position, if that is linear in the indices.
    fn add(&mut self, term: &AffineExpr, factor: i64) -> Option<()> {
        let number =
            |own: &AffineExpr| if let AffineExpr::Constant(own) = *own { own } else { DYNAMIC };
        match term {
            &AffineExpr::Dim(dim) => self.steps[dim] = plus(self.steps[dim], factor),
            AffineExpr::Binary(AffineOp::Add, sides) => {
                self.add(&sides.0, factor).and(self.add(&sides.1, factor))?;
            }
            AffineExpr::Binary(AffineOp::Mul, sides) => {
                let (lhs, rhs) = &**sides;
                let (term, scale) = if rhs.is_symbolic() { (lhs, rhs) } else { (rhs, lhs) };
                self.add(term, times(factor, number(scale)))?;
            }
            AffineExpr::Binary(..) => return None,
            _ => self.offset = plus(self.offset, times(factor, number(term))),
        }
        Some(())
    }

    /// Checks that `result`, a regrouping of `source`, has no layout if that has the identity,
    /// and else spells these strides.
    pub(crate) fn verify_regrouped(&self, source: Type, result: Type) -> Verified {
        let expected = (!has_identity_layout(source)).then(|| self.to_attribute());
        let shown: &dyn fmt::Display = if expected.is_some() { self } else { &"of the identity" };
        ensure!(layout_of(result) == expected.as_ref(), "gives the layout {shown}, not {result}");
        Ok(())
    }

    fn to_attribute(&self) -> Attribute {
        let layout = StridedLayout { offset: self.offset, strides: self.steps[..].into() };
        Attribute::Strided(layout.into())
    }
}

impl fmt::Display for Strides {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_attribute().fmt(f)
    }
}

/// The sum of two numbers that may be dynamic.
pub(crate) fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.wrapping_add(b) }
}

/// Their product, which is zero if either is.
pub(crate) fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.wrapping_mul(b),
    }
}
