//! Carries static shapes forward: through ops, regions ([`sweep`]) and calls ([`signatures`]).

mod signatures;
mod sweep;

use foldir_ir::{
    Body, DYNAMIC, Diagnostic, ExtraRule, Matched, Op, OpDef, Rewrite, RewriteOptions,
    ScalarFunction, Shape, Traits, Type, TypeKind, Value, require, shapes_agree, verify_op,
};

use self::sweep::Sweep;
use crate::bodies::for_each_body;
use crate::common_rules::use_refined;
use crate::{Budget, FoldOptions, canonicalize, fold_constants};

/// How shapes are inferred. An op joins in by its `infer` hook, by being elementwise, by its
/// [`RegionFlow`](foldir_ir::RegionFlow), or by rules that look through casts.
#[derive(Clone, Copy)]
pub struct ShapeInference {
    /// The [shape cast](foldir_ir::Traits::SHAPE_CAST) that gives a user the type that it needs.
    pub cast: &'static OpDef,
    /// The ops whose results may be refined.
    pub refines: fn(Op<'_>) -> bool,
    /// The ops without an `infer` hook that take tensors of any shape all the same.
    pub takes_any_shape: fn(Op<'_>) -> bool,
    /// The ops that [`Self::infer`] folds on its way, so that their users see constants.
    pub folds: fn(Op<'_>) -> bool,
}

impl ShapeInference {
    /// Goes once through `body`, but not those nested in it, and gives each value the most static
    /// type that the operands of its op allow.
    pub fn infer(&self, body: &mut Body) {
        Sweep::run(self, body);
    }

    /// [`Self::infer`], which first takes away the casts that hide a shape. Says whether a type has changed.
    pub fn infer_through_casts(&self, body: &mut Body) -> bool {
        self.absorb_casts(body);
        Sweep::run(self, body)
    }

    /// Infers shapes in `root` and all that is nested in it, and folds what that makes constant,
    /// until nothing more is known. It applies `rules` besides the ops' own. A function's results
    /// are refined if it is private, or `may_change` agrees.
    ///
    /// # Errors
    /// If an op cannot take the shapes that reach it. The IR is then invalid.
    pub fn propagate(
        &self,
        root: &mut Body,
        rules: Vec<ExtraRule>,
        may_change: &dyn Fn(Op<'_>) -> bool,
        budget: &mut Budget,
    ) -> Result<(), Diagnostic> {
        // With inference as a rule too, it takes turns with other rules in a single run.
        let mut options = RewriteOptions { extra_rules: rules, ..RewriteOptions::default() };
        let this = *self;
        options
            .extra_rules
            .push(ExtraRule::for_any_op("refine", move |op, to| this.refine(op, to)));
        loop {
            canonicalize(root, &options, budget)?;
            let mut has_changed = fold_constants(root, &FoldOptions::default(), budget).folded > 0;
            let mut outcome = Ok(());
            for_each_body(root, &mut |body| {
                has_changed |= self.infer_through_casts(body);
                body.walk(|op| outcome = outcome.clone().and_then(|()| check(op)));
            });
            outcome?;
            if !(self.refine_signatures(root, may_change) || has_changed) {
                return Ok(());
            }
        }
    }

    /// Whether `op` is valid with operands of any shape that suits what it computes.
    fn accepts(&self, op: Op<'_>) -> bool {
        op.def().infer.is_some() || (self.takes_any_shape)(op)
    }

    /// `op(cast(x))` → `op(x)`, and then `op(x)` → `cast(op(x))` with a more static result
    fn refine<'a>(&self, op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
        if let Some(known) = shared_shape(op) {
            return self.share_shape(op, known, rewrite);
        }
        require(
            self.accepts(op) && !op.has_regions() && !op.has(Traits::TERMINATOR | Traits::CONSTANT),
        )?;
        if op.operands().any(|operand| precise(operand) != operand) {
            return use_refined(op, rewrite, |own| {
                Some(precise(own)).filter(|&source| source != own)
            });
        }
        let (inferred, mut new) = (op.def().infer?(op)?, op.to_new());
        new.result_types.iter_mut().zip(inferred).for_each(|(own, ty)| *own = refined(*own, ty));
        require(!op.results().map(Value::ty).eq(new.result_types.iter().copied()))?;
        rewrite.replace_with_casts(self.cast, new)
    }

    /// `op(cast(x), y)` → `cast(op(x, cast(y)))`, for an op whose tensors have the `known` shape
    fn share_shape<'a>(&self, op: Op<'a>, known: Type, rewrite: &mut Rewrite<'a>) -> Matched {
        let mut new = op.to_new();
        new.result_types.iter_mut().for_each(|own| *own = refined(*own, known));
        require(!op.results().map(Value::ty).eq(new.result_types.iter().copied()))?;
        for (own, operand) in new.operands.iter_mut().zip(op.operands()) {
            *own = rewrite.cast(self.cast, precise(operand), refined(operand.ty(), known)).id();
        }
        rewrite.replace_with_casts(self.cast, new)
    }

    /// Takes away the casts that rules have left, because they hide a contradiction or feed regions.
    fn absorb_casts(&self, body: &mut Body) {
        let mut edits = Vec::new();
        body.walk(|op| {
            if self.accepts(op) || op.def() == self.cast {
                let casts = op.operands().enumerate().filter(|&(_, own)| precise(own) != own);
                edits.extend(casts.map(|(position, cast)| (op.id(), position, precise(cast).id())));
            }
        });
        edits.into_iter().for_each(|(op, position, value)| body.set_operand(op, position, value));
    }
}

/// What is known of the one shape that all tensors of an elementwise op have. An op that
/// broadcasts has an `infer` hook instead.
fn shared_shape(op: Op<'_>) -> Option<Type> {
    require(op.def().infer.is_none() && op.def().implements::<ScalarFunction>())?;
    op.operands().map(|operand| precise(operand).ty()).filter(|ty| ty.is_tensor()).reduce(refined)
}

/// Checks `op` against the shapes of its operands, by its verifier and by what it infers.
fn check(op: Op<'_>) -> Result<(), Diagnostic> {
    verify_op(op)?;
    let inferred = op.def().infer.and_then(|infer| infer(op)).unwrap_or_default();
    match op.results().zip(inferred).find(|(result, ty)| !result.ty().shape_agrees_with(*ty)) {
        Some((result, ty)) => Err(op.error(format_args!("gives {ty}, not {}", result.ty()))),
        None => Ok(()),
    }
}

/// `value`, or what it was cast from if that says more.
fn precise(value: Value<'_>) -> Value<'_> {
    let is_unranked = |source: &Value| source.ty().rank().is_some() && value.ty().rank().is_none();
    value.precise_source().or(value.cast_source().filter(is_unranked)).unwrap_or(value)
}

/// `current`, with what `inferred` adds to its shape, unless the two contradict each other.
fn refined(current: Type, inferred: Type) -> Type {
    match (current.shape(), inferred.shape()) {
        _ if !current.is_tensor() => current,
        (None, Some(shape)) => current.with_shape(shape),
        (Some(own), Some(shape)) if shapes_agree(own, shape) => {
            current.with_shape(&own.iter().zip(shape).map(|(&a, &b)| a.max(b)).collect::<Shape>())
        }
        _ => current,
    }
}

/// What can be said of a value that has either type.
pub fn common_type(a: Type, b: Type) -> Type {
    match a.shape().zip(b.shape()).filter(|(a, b)| a.len() == b.len()) {
        _ if a == b || !a.is_tensor() => a,
        Some((own, other)) => {
            let common = own.iter().zip(other).map(|(a, b)| if a == b { *a } else { DYNAMIC });
            a.with_shape(&common.collect::<Shape>())
        }
        None => Type::new(TypeKind::UnrankedTensor(a.element())),
    }
}
