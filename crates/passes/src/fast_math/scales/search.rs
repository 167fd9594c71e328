//! Finds the constants that can take up a scale or an offset, before or after the op that applies it.

use foldir_ir::{
    Body, Cut, Linear, Matched, Op, OpId, Repetition, Subscripts, Summand, Value, require,
};
use foldir_numeric::{Context, FloatFormat, Reduction, Tensor};
use smallvec::SmallVec;

use super::coefficient::{
    along_axes, along_loops, in_box, is_zero, negated_if, product, reciprocal, uniform,
};
use super::constants::{Change, Merged};
use super::source::{Source, format_of, linear};

/// The most ops that one search looks at, and the most operands that any may have. They keep the
/// pass linear.
const MAX_VISITS: usize = 64;
const MAX_OPERANDS: usize = 16;

/// Where to look from a source.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    /// At the ops that compute its input.
    Back,
    /// At the ops that use its result.
    Forward,
}

/// A change to the constant that one operand is.
pub(super) struct Edit {
    pub(super) op: OpId,
    pub(super) position: usize,
    pub(super) change: Change,
    /// Whether the constant is summed over, as weights are.
    pub(super) is_summed: bool,
    /// The axes along which small elements of the constant are outweighed by large ones.
    pub(super) among: SmallVec<[usize; 4]>,
}

impl Edit {
    pub(super) fn constant<'a>(&self, body: &'a Body) -> Value<'a> {
        body.op(self.op).operand(self.position)
    }
}

/// The edits after which `source` can go.
pub(super) fn edits(source: &Source, direction: Direction, merged: &Merged) -> Option<Vec<Edit>> {
    let (input, result) = (source.input, source.op.result_at(0));
    let mut search = Search::new(source, direction, merged)?;
    match direction {
        Direction::Back => require(input.has_one_use() && linear(input.defining_op()?).is_some())?,
        Direction::Forward => require(linear(result.users().next()?).is_some())?,
    }
    match (direction, source.change(merged)?) {
        (Direction::Back, Change::Scale(scale)) => search.scale_producer(input, &scale),
        (Direction::Back, Change::Offset(offset)) => search.offset_producer(input, &offset),
        (Direction::Forward, Change::Scale(scale)) => search.scale_users(result, &scale),
        (Direction::Forward, Change::Offset(offset)) => {
            // An offset is multiplied by the weights on its way. Zero tries the way for nothing.
            let zero = uniform(0.0, offset.rank())?;
            Search::new(source, direction, merged)?.offset_users(result, &zero)?;
            search.offset_users(result, &offset)
        }
    }?;
    Some(search.edits)
}

struct Search<'m> {
    merged: &'m Merged,
    /// The formats of the values that may change.
    formats: [FloatFormat; 2],
    edits: Vec<Edit>,
    /// The ops that the edits account for. None can be passed twice.
    passed: Vec<OpId>,
    visits: usize,
}

/// An op that a search is passing.
struct Step<'a> {
    op: Op<'a>,
    linear: Linear,
}

type Factor = (usize, Subscripts);

impl<'a> Step<'a> {
    fn operand(&self, factor: &Factor) -> Value<'a> {
        self.op.operand(factor.0)
    }

    fn along_loops(
        &self,
        coefficient: &Tensor,
        value: Value,
        subscripts: &Subscripts,
    ) -> Option<Tensor> {
        along_loops(coefficient, value.ty().tensor_shape()?, subscripts, self.linear.loop_count())
    }

    fn for_result(&self, coefficient: &Tensor) -> Option<Tensor> {
        along_axes(coefficient, self.op.ty().tensor_shape()?, &self.linear.result)
    }

    /// A constant may be stretched to take `coefficient`.
    fn for_factor(&self, coefficient: &Tensor, factor: &Factor) -> Option<Tensor> {
        let (operand, subscripts) = (self.operand(factor), &factor.1);
        let stretched = subscripts.stretched.as_deref().filter(|_| operand.is_constant());
        along_axes(coefficient, stretched.or(operand.ty().tensor_shape())?, subscripts)
    }

    /// The term that has the operand at `position`, and that factor.
    fn find(&self, position: usize) -> Option<(&Summand, &Factor)> {
        self.linear.factors().find(|(_, factor)| factor.0 == position)
    }

    /// The one factor of `term`, if it is neither multiplied nor summed.
    fn addend<'t>(&self, term: &'t Summand) -> Option<&'t Factor> {
        let [factor] = &term.factors[..] else { return None };
        self.linear.summed_axes(&factor.1).is_empty().then_some(factor)
    }

    fn is_zero(&self, term: &Summand) -> bool {
        let constant =
            self.addend(term).and_then(|factor| unrepeated(self.operand(factor)).constant());
        constant.is_some_and(|values| is_zero(&values))
    }

    /// Whether the values on either side of `term` may be scaled in place of the other. In the
    /// range of f16, a scale beside a sum or a product is often there to keep that from overflowing.
    fn lets_scale_pass(&self, term: &Summand) -> bool {
        self.addend(term).is_some() || !self.has_halves()
    }

    fn has_halves(&self) -> bool {
        let is_half = |value: Value| format_of(value.ty()) == Some(FloatFormat::F16);
        self.op.operands().chain(self.op.results()).any(is_half)
    }
}

/// What `value` repeats, if it is a fill or a broadcast, and else the value itself.
fn unrepeated(value: Value<'_>) -> Value<'_> {
    let repeats = |op: &Op| op.interface::<Repetition>().is_some();
    let source = value.defining_op().filter(repeats).and_then(|op| {
        let terms = linear(op)?.terms;
        Some(op.operand(terms.first()?.factors.first()?.0))
    });
    source.unwrap_or(value)
}

impl<'m> Search<'m> {
    fn new(source: &Source, direction: Direction, merged: &'m Merged) -> Option<Self> {
        let own = format_of(source.op.ty())?;
        let other = matches!(direction, Direction::Back).then(|| source.final_format()).flatten();
        let (formats, passed) = ([own, other.unwrap_or(own)], vec![source.op.id()]);
        Some(Self { merged, formats, edits: Vec::new(), passed, visits: 0 })
    }

    fn enter<'a>(&mut self, op: Op<'a>) -> Option<Step<'a>> {
        self.visits += 1;
        require(self.visits <= MAX_VISITS && op.operands().len() <= MAX_OPERANDS)?;
        require(!self.passed.contains(&op.id()))?;
        self.passed.push(op.id());
        Some(Step { op, linear: linear(op)? })
    }

    fn may_change(&self, value: Value) -> bool {
        format_of(value.ty()).is_some_and(|format| self.formats.contains(&format))
    }

    /// Enters the op that gives `value`, and puts `coefficient` along its loops.
    fn enter_producer<'a>(
        &mut self,
        value: Value<'a>,
        coefficient: &Tensor,
    ) -> Option<(Step<'a>, Tensor)> {
        require(self.may_change(value))?;
        let step = self.enter(value.defining_op()?)?;
        let coefficient = step.along_loops(coefficient, value, &step.linear.result)?;
        Some((step, coefficient))
    }

    /// Keeps what `attempt` finds only if it succeeds.
    fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> Matched) -> Matched {
        let (edits, passed) = (self.edits.len(), self.passed.len());
        attempt(self).or_else(|| {
            self.edits.truncate(edits);
            self.passed.truncate(passed);
            None
        })
    }

    fn edit(&mut self, step: &Step, term: &Summand, factor: &Factor, change: Change) -> Matched {
        let constant = step.operand(factor);
        // Weights that are as narrow as what they multiply lose nothing more by being rounded.
        let is_alike =
            |other: &Factor| step.operand(other).ty().element() == constant.ty().element();
        let is_weight = term.factors.len() > 1;
        require(self.may_change(constant) || (is_weight && term.factors.iter().all(is_alike)))?;
        let among = match is_weight && factor.1.reshaped.is_none() {
            true => step.linear.summed_axes(&factor.1),
            false => (0..constant.ty().tensor_shape()?.len()).collect(),
        };
        let is_summed = !step.linear.summed_axes(&factor.1).is_empty();
        self.edits.push(Edit { op: step.op.id(), position: factor.0, change, is_summed, among });
        Some(())
    }

    /// Has `value`, which nothing else may use, come out multiplied by `scale`.
    fn scale_producer(&mut self, value: Value, scale: &Tensor) -> Matched {
        require(value.has_one_use())?;
        self.attempt(|search| search.scale_for_all(value, scale))
            .or_else(|| self.scale_in_box(value.defining_op()?, scale))
    }

    /// Has `value` come out multiplied by `scale`, for all its users.
    fn scale_for_all(&mut self, value: Value, scale: &Tensor) -> Matched {
        let (step, scale) = self.enter_producer(value, scale)?;
        let mut terms = step.linear.terms.iter().filter(|term| !step.is_zero(term));
        terms.try_for_each(|term| self.scale_term(&step, term, None, &scale))
    }

    /// Scales just the box that `op` cuts from a value, if nothing else reads it. Queries, keys and
    /// values are often cut from one product.
    fn scale_in_box(&mut self, op: Op, scale: &Tensor) -> Matched {
        let (Cut(starts), sizes, whole) = (op.interface::<Cut>()?, op.ty().shape()?, op.operand(0));
        self.enter(op)?;
        let is_apart = |other: Op| {
            let (Cut(other_starts), other_sizes) = (other.interface::<Cut>()?, other.ty().shape()?);
            let ends_before =
                |start: i64, size: i64, next: i64| size >= 0 && start.saturating_add(size) <= next;
            let mut axes = starts.iter().zip(sizes).zip(other_starts.iter().zip(other_sizes));
            require(axes.any(|((&a, &a_size), (&b, &b_size))| {
                a_size >= 0 && (ends_before(a, a_size, b) || ends_before(b, b_size, a))
            }))
        };
        require(whole.uses().nth(MAX_OPERANDS).is_none())?;
        whole.users().filter(|&user| user != op).try_for_each(is_apart)?;
        self.scale_for_all(whole, &in_box(scale, &starts, sizes, whole.ty().shape()?)?)
    }

    /// Scales one factor of `term`, a constant if it can, but not the operand at `except`.
    fn scale_term(
        &mut self,
        step: &Step,
        term: &Summand,
        except: Option<usize>,
        scale: &Tensor,
    ) -> Matched {
        let factors = term.factors.iter().filter(|factor| Some(factor.0) != except);
        let mut constants = factors.clone().filter(|factor| step.operand(factor).is_constant());
        let in_constant = constants.find_map(|factor| {
            self.edit(step, term, factor, Change::Scale(step.for_factor(scale, factor)?))
        });
        in_constant.or_else(|| {
            require(step.lets_scale_pass(term))?;
            factors.clone().find_map(|factor| {
                let scale = step.for_factor(scale, factor)?;
                self.attempt(|search| search.scale_producer(step.operand(factor), &scale))
            })
        })
    }

    /// Has each user of `value` act as if that were multiplied by `scale`.
    fn scale_users(&mut self, value: Value, scale: &Tensor) -> Matched {
        value.uses().try_for_each(|usage| {
            let step = self.enter(usage.user())?;
            let (term, (position, subscripts)) = step.find(usage.position())?;
            let scale = step.along_loops(scale, value, subscripts)?;
            self.scale_term(&step, term, Some(*position), &scale).or_else(|| {
                let result = step.op.result_at(0);
                require(step.lets_scale_pass(term) && self.may_change(result))?;
                let others = step.linear.terms.iter().filter(|&own| !std::ptr::eq(own, term));
                for other in others.filter(|other| !step.is_zero(other)) {
                    self.divide_constant(&step, other, &scale)?;
                }
                self.scale_users(result, &step.for_result(&scale)?)
            })
        })
    }

    /// `x * s + c` is `(x + c / s) * s`. In f16 the new sum could overflow.
    fn divide_constant(&mut self, step: &Step, term: &Summand, scale: &Tensor) -> Matched {
        let factor = step.addend(term).filter(|own| step.operand(own).is_constant())?;
        require(!step.has_halves())?;
        self.edit(step, term, factor, Change::Scale(reciprocal(&step.for_factor(scale, factor)?)?))
    }

    /// Has `value`, which nothing else may use, come out with `offset` added.
    fn offset_producer(&mut self, value: Value, offset: &Tensor) -> Matched {
        require(value.has_one_use())?;
        let (step, offset) = self.enter_producer(value, offset)?;
        self.offset_constant(&step, &offset).or_else(|| {
            step.linear.terms.iter().filter(|term| !term.has_gaps).find_map(|term| {
                let factor = step.addend(term)?;
                let offset = negated_if(term.is_negated, step.for_factor(&offset, factor)?)?;
                self.attempt(|search| search.offset_producer(step.operand(factor), &offset))
            })
        })
    }

    /// Adds `offset` to a constant that the op adds, such as a bias.
    fn offset_constant(&mut self, step: &Step, offset: &Tensor) -> Matched {
        step.linear.terms.iter().filter(|term| !term.has_gaps).find_map(|term| {
            let factor = step.addend(term).filter(|own| step.operand(own).is_constant())?;
            let offset = negated_if(term.is_negated, step.for_factor(offset, factor)?)?;
            self.edit(step, term, factor, Change::Offset(offset))
        })
    }

    /// Has each user of `value` act as if `offset` were added to that.
    fn offset_users(&mut self, value: Value, offset: &Tensor) -> Matched {
        value.uses().try_for_each(|usage| {
            let step = self.enter(usage.user())?;
            let (term, factor) = step.find(usage.position())?;
            let offset = step.along_loops(offset, value, &factor.1)?;
            let offset = negated_if(term.is_negated, self.term_of(&step, term, factor, offset)?)?;
            self.offset_constant(&step, &offset).or_else(|| {
                let result = Some(step.op.result_at(0)).filter(|&own| self.may_change(own))?;
                self.offset_users(result, &step.for_result(&offset)?)
            })
        })
    }

    /// What `term` comes to with `offset` in place of `own`, if that is the same in every window.
    fn term_of(&self, step: &Step, term: &Summand, own: &Factor, offset: Tensor) -> Option<Tensor> {
        require(!term.has_gaps)?;
        let weights = match &term.factors[..] {
            [a, b] if a.0 == own.0 => b,
            [a, _] => a,
            _ => return step.addend(term).map(|_| offset),
        };
        require(weights.1.reshaped.is_none())?;
        let is_summed = |index: usize| !step.linear.result.has_loop(index);
        let mut summed = own.1.loops.iter().flatten().filter(|&&index| is_summed(index));
        require(summed.all(|&index| weights.1.has_loop(index)))?;
        let constant = step.operand(weights);
        let values = self.merged.get(constant)?;
        if is_zero(&offset) {
            return Some(offset);
        }
        let mut sums =
            product(&step.along_loops(&values.value()?, constant, &weights.1)?, &offset)?;
        for &index in weights.1.loops.iter().flatten().filter(|&&index| is_summed(index)) {
            sums = Reduction::Sum { signed: true }.apply(&sums, index, &Context::default()).ok()?;
        }
        Some(sums)
    }
}
