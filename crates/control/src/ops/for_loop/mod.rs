//! The counted loop.

mod rules;

use std::iter::Skip;

use foldir_ir::{
    ANY, Channel, Eval, Evaluated, Flag, Index, Printer, RegionFlow, Runs, ScalarForm, Type, Value,
    Verified, directive, ensure, op, same,
};
use foldir_numeric::Tensor;

use self::rules::*;
use crate::common::dataflow::{drop_unused_lanes, forward_invariant_values, merge_equal_lanes};
use crate::common::evaluation::{Counting, at_true_width, deciding_bits};
use crate::common::known::Trips;
use crate::common::structured::{block_of, verify_flow, verify_yields};
use crate::constraints::COUNTER;
use crate::{SCF, Yield};

op! {
    /// Runs its region for each value from `lower` to below `upper`, carrying values along.
    For = "scf.for" in SCF {
        operands: (
            lower: COUNTER,
            upper: COUNTER = same(lower),
            step: COUNTER = same(lower),
            initial: [ANY] = each(outputs),
        ),
        attributes: (is_unsigned as "unsignedCmp": Flag),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "(`unsigned` $is_unsigned^)? counter($code, $lower) `=` $lower `to` $upper
                 `step` $step (`iter_args` assignments($code, $initial)^ `->` type-list($outputs))?
                 `` custom<CounterType>(type($lower)) body($code) attr-dict",
        interfaces: [ScalarForm: form_of_for, RegionFlow: flow_of_for],
        verify: verify_for,
        evaluate: evaluate_for,
        rules: [
            drop_trivial_loop,
            carry_uncast_tensor,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

impl<'a> For<'a> {
    /// The induction variable.
    pub fn counter(self) -> Value<'a> {
        block_of(self.code()).argument(0)
    }

    /// The arguments that hold the carried values.
    pub fn carried(self) -> Skip<impl ExactSizeIterator<Item = Value<'a>> + Clone> {
        block_of(self.code()).arguments().skip(1)
    }
}

directive! {
    /// `: i32`, or nothing for `index`.
    pub(crate) CounterType(types: Types) {
        parse: |parser, _, types| {
            types.push(if parser.eat(":") { parser.ty()? } else { Type::INDEX });
            Ok(())
        },
        print: |_, printer, types| {
            if types[..] != [Type::INDEX] {
                printer.list("  : ", "", types, Printer::ty);
            }
        },
    }
}

fn flow_of_for(op: For<'_>) -> RegionFlow<'_> {
    let carried = Channel::new(op.initial().len()).sent_by(*op).yielded_by(op.code());
    let runs = Runs::AtLeastOnceIf(|op| op.to::<For>().is_some_and(makes_a_trip));
    RegionFlow::new([carried.into_region(op.code()).into_results(*op)], runs)
}

fn makes_a_trip(op: For) -> bool {
    let axis = [op.lower(), op.upper(), op.step()].map(Index::Dynamic);
    matches!(Trips::of(*op, axis, !op.is_unsigned()), Some(Trips::One | Trips::Many))
}

fn verify_for(op: For) -> Verified {
    let (counter, ty) = (block_of(op.code()).arguments().next(), op.lower().ty());
    ensure!(counter.map(Value::ty) == Some(ty), "needs an induction variable of type {ty}");
    verify_flow(("initial values", op.initial()), ("carried values", op.carried()))?;
    verify_yields(*op)
}

fn form_of_for(op: For<'_>) -> ScalarForm<'_> {
    let bounds = [op.lower(), op.upper(), op.step()];
    ScalarForm::CountedLoop {
        bounds,
        signed: !op.is_unsigned(),
        initial: op.initial(),
        body: op.code(),
    }
}

fn evaluate_for(op: For, eval: &mut Eval) -> Evaluated {
    if let Some(results) = eval.run_compiled()? {
        return Ok(results);
    }
    let [lower, upper, step] = eval.operands();
    let bounds = [deciding_bits(lower)?, deciding_bits(upper)?, deciding_bits(step)?];
    let bounds = bounds.map(|bits| at_true_width(*op, op.lower().ty(), bits));
    let (element, mut carried) = (lower.element(), eval.take_group(op.initial()));
    for counter in Counting::new(bounds, !op.is_unsigned())? {
        eval.charge(1)?;
        carried.insert(0, Tensor::scalar(element, counter.sign_extend(element.width())));
        carried = eval.run(op.code(), carried)?;
    }
    Ok(carried)
}
