//! What an op does to scalars, as data. Evaluation, compiled code and speculation all follow from it.

use std::borrow::Cow;

use foldir_numeric::{Cast, Element, FastMath, Fault, IntOp, Operation, Tensor};
use smallvec::{SmallVec, smallvec};

use crate::{AffineMap, Eval, Evaluated, Op, Operands, Region, Type, Value, interface};

/// The bits in which an `index` is held, sign-extended, whatever width the data layout gives it.
pub const STORED_INDEX_WIDTH: u32 = 64;

/// The function that an elementwise op applies to its operands, or to each of their elements.
///
/// An op that has one needs no `evaluate`, and regions that hold it are compiled. It sees an
/// `index` at the width of the data layout.
///
/// ```
/// use foldir_ir::numeric::{FloatUnary, IntOp, NoWrap};
/// use foldir_ir::*;
///
/// static TOY: Dialect = Dialect { ops: &[Exp::DEF, Cube::DEF], ..Dialect::new("toy") };
///
/// ops! {
///     /// A function of one number.
///     Unary in TOY {
///         operands: (input: ANY = same(result)),
///         results: (result: ANY),
///         traits: PURE,
///         format: "$input attr-dict `:` type($result)",
///     }
///     /// The natural exponential.
///     Exp = "toy.exp" { interfaces: [ScalarFunction = ScalarFunction::of(FloatUnary::Exp)], }
///     /// The third power.
///     Cube = "toy.cube" { interfaces: [ScalarFunction = cube()], }
/// }
///
/// fn cube() -> ScalarFunction {
///     let (times, x) = (IntOp::Mul(NoWrap::NONE), Term::Operand(0));
///     ScalarFunction::default().and(times, &[x, x]).and(times, &[Term::Step(0), x])
/// }
/// assert!(Exp::DEF.has_evaluator());
/// ```
#[derive(Clone, Debug, Default)]
pub struct ScalarFunction {
    /// The op's results are those of its last steps.
    steps: SmallVec<[(Operation, [Term; 3]); 1]>,
    assumptions: FastMath,
    broadcasts: bool,
}
interface!(ScalarFunction);

/// What a step of a [`ScalarFunction`] takes.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// The op's operand at this position.
    Operand(u8),
    /// The result of the earlier step at this position.
    Step(u8),
}

impl ScalarFunction {
    /// One `operation` on the op's first operands.
    #[inline]
    pub fn of(operation: impl Into<Operation>) -> Self {
        let step = (operation.into(), [0, 1, 2].map(Term::Operand));
        Self {
            steps: SmallVec::from_buf([step]),
            assumptions: FastMath::default(),
            broadcasts: false,
        }
    }

    /// Adds a step: `operation` on `terms`, of which there must be as many as it takes.
    #[must_use]
    pub fn and(mut self, operation: impl Into<Operation>, terms: &[Term]) -> Self {
        let operation = operation.into();
        assert_eq!(terms.len(), operation.arity(), "{operation:?} needs a term for each operand");
        self.steps.push((operation, [0, 1, 2].map(|at| terms[at % terms.len()])));
        self
    }

    /// Adds a step: `operation` on the result of the last.
    #[must_use]
    pub fn then(self, operation: impl Into<Operation>) -> Self {
        let last = Term::Step(self.steps.len() as u8 - 1);
        self.and(operation, &[last])
    }

    /// Makes a float operand or result poison if it breaks `assumptions`.
    #[inline]
    #[must_use]
    pub fn assuming(self, assumptions: impl Into<FastMath>) -> Self {
        Self { assumptions: assumptions.into(), ..self }
    }

    /// Lets operands of one rank stretch their dimensions of extent 1. Otherwise those of shaped
    /// types must have one shape.
    #[inline]
    #[must_use]
    pub fn broadcasting(self) -> Self {
        Self { broadcasts: true, ..self }
    }

    /// Its operation, if it is one step on the op's first operands in order.
    pub fn as_one(&self) -> Option<&Operation> {
        let [(operation, terms)] = &self.steps[..] else { return None };
        let is_in_place =
            |(at, term): (u8, &Term)| matches!(*term, Term::Operand(own) if own == at);
        (0..).zip(&terms[..operation.arity()]).all(is_in_place).then_some(operation)
    }

    /// The operations of its steps, in order.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.steps.iter().map(|(operation, _)| operation)
    }

    /// How many of the op's operands it takes.
    #[inline]
    pub fn arity(&self) -> usize {
        let terms = self.steps.iter().flat_map(|(operation, terms)| &terms[..operation.arity()]);
        terms.fold(0, |arity, term| match *term {
            Term::Operand(position) => arity.max(usize::from(position) + 1),
            Term::Step(_) => arity,
        })
    }

    /// Evaluates `op` as this function.
    #[inline]
    pub fn evaluate(self, op: Op<'_>, eval: &Eval<'_>) -> Evaluated {
        let (operands, context) = (&eval.all_operands()[..self.arity()], eval.context());
        if operands.iter().any(|operand| operand.rank() > 0) {
            self.check_shapes(op, operands)?;
        }
        self.expand(op, operands, eval.is_folding(), |operation, operands| {
            operation.apply(operands, context)
        })
    }

    fn check_shapes(&self, op: Op<'_>, operands: &[Tensor]) -> Result<(), Fault> {
        let shaped = operands.iter().zip(op.operands().types()).filter(|(_, ty)| ty.is_shaped());
        let mut shapes = shaped.map(|(operand, _)| operand.shape());
        let first = shapes.next().unwrap_or_default();
        match self.broadcasts {
            true if shapes.any(|shape| shape.len() != first.len()) => {
                Err(Fault::undefined("the operands differ in rank"))
            }
            false if shapes.any(|shape| shape != first) => {
                Err(Fault::undefined("the operands differ in shape"))
            }
            _ => Ok(()),
        }
    }

    /// Whether `op`, which applies this function, has a result for all the operands it can be given.
    pub fn is_always_defined(&self, op: Op<'_>) -> bool {
        let is_fixed = |ty: Type| !ty.is_shaped() || ty.has_static_shape();
        let Some(element) = op.operands().next().and_then(|first| first.ty().storage()) else {
            return false;
        };
        let may_fail =
            |(operation, [_, second, _]): &(Operation, [Term; 3])| {
                let known = match *second {
                    Term::Operand(position) => op.operands().get(position.into()),
                    Term::Step(_) => None,
                };
                let known = known.and_then(|value| {
                    Some((value.splat_bits()?, index_conversions(op, value.ty())))
                });
                let known = known.map(|(bits, narrow)| {
                    if narrow.is_some() { bits.sign_extend(op.index_width()) } else { bits }
                });
                operation.may_fail(element, known.as_ref())
            };
        op.operands().chain(op.results()).all(|value| is_fixed(value.ty()))
            && !self.steps.iter().any(may_fail)
    }

    /// The results of `op`, from `apply` for each operation that they take. The values may be
    /// tensors, or the registers of a program.
    #[inline]
    pub(crate) fn expand<V>(
        self,
        op: Op<'_>,
        operands: &[V],
        is_folding: bool,
        mut apply: impl FnMut(&Operation, &[&V]) -> Result<V, Fault>,
    ) -> Result<SmallVec<[V; 1]>, Fault> {
        let assumes = !is_folding && self.assumptions != FastMath::default();
        let guard = if assumes { Operation::Assume(self.assumptions) } else { Operation::Identity };
        let needs_adapting = assumes || op.index_width() != STORED_INDEX_WIDTH;
        if op.index_width() > STORED_INDEX_WIDTH
            && op.operands().chain(op.results()).any(|value| value.ty().element() == Type::INDEX)
        {
            return Err(Fault::unsupported("an index of more than 64 bits"));
        }
        let mut adapted = Vec::new();
        for (operand, ty) in operands.iter().zip(op.operands().types()).filter(|_| needs_adapting) {
            let narrow = index_conversions(op, ty).map(|[narrow, _]| narrow);
            adapted.push(apply(narrow.as_ref().unwrap_or(&guard), &[operand])?);
        }
        let operands = if needs_adapting { &adapted } else { operands };

        let mut values: SmallVec<[V; 1]> = smallvec![];
        for (operation, terms) in self.steps {
            let operation = if is_folding { operation.when_folding() } else { operation };
            let value = |at: usize| match terms[at.min(operation.arity() - 1)] {
                Term::Operand(position) => &operands[usize::from(position)],
                Term::Step(position) => &values[usize::from(position)],
            };
            let result = apply(&operation, &[0, 1, 2].map(value)[..operation.arity()])?;
            values.push(result);
        }
        if values.len() > op.results().len() {
            values.drain(..values.len() - op.results().len());
        }
        for (value, result) in values.iter_mut().zip(op.results()).filter(|_| needs_adapting) {
            let widen = index_conversions(op, result.ty()).map(|[_, widen]| widen);
            *value = apply(widen.as_ref().unwrap_or(&guard), &[value])?;
        }
        Ok(values)
    }
}

/// The operations that bring a value of `ty` to the width with which `op` computes, and back, unless
/// it is held at that width.
pub(crate) fn index_conversions(op: Op<'_>, ty: Type) -> Option<[Operation; 2]> {
    let resize = |width| Operation::Cast(Cast::Extend { signed: true }, Element::Int(width));
    let widths = [op.index_width(), STORED_INDEX_WIDTH];
    (ty.element() == Type::INDEX && widths[0] != widths[1]).then(|| widths.map(resize))
}

/// The part that an op with no [`ScalarFunction`] plays in compiled scalar code. Its evaluator still
/// defines it, and takes over wherever that code meets poison or undefined behaviour.
pub enum ScalarForm<'a> {
    /// It gives an element of a tensor.
    Read {
        /// The tensor.
        tensor: Value<'a>,
        /// One `index` for each dimension.
        indices: Operands<'a>,
    },
    /// It gives the results of a map, whose dimensions and symbols are its operands.
    Affine {
        /// The map.
        map: Cow<'a, AffineMap>,
        /// What makes one result of them all, if the op does.
        combine: Option<IntOp>,
    },
    /// It does nothing if this boolean is true.
    Require(Value<'a>),
    /// It gives what one of two regions yields. An empty one does nothing.
    Branch {
        /// A boolean.
        condition: Value<'a>,
        /// The regions for true and for false.
        sides: [Region<'a>; 2],
    },
    /// It runs a region on a counter and on what that yielded last, and gives what it yields.
    CountedLoop {
        /// The first value of the counter, what it stays below, and its step.
        bounds: [Value<'a>; 3],
        /// How the bounds are read.
        signed: bool,
        /// What the first trip takes after the counter.
        initial: Operands<'a>,
        /// The region.
        body: Region<'a>,
    },
    /// It runs two regions in turn, each on what the other has yielded.
    ConditionalLoop {
        /// What `head` takes first.
        initial: Operands<'a>,
        /// It yields a boolean first. If that is false, the rest are the results.
        head: Region<'a>,
        /// The other region.
        body: Region<'a>,
    },
}
interface!(ScalarForm<'a>);
