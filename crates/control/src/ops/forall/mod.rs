//! The parallel loop whose iterations write to shared tensors.

mod rules;
mod write;

use foldir_ir::{
    ANY, Attribute, AttributeSlot, Eval, Evaluated, I64Array, INDEX, IndexList, Optional, Parsed,
    Parser, Printer, RANKED_TENSOR, RegionFlow, Runs, Value, Verified, View, directive, ensure, op,
    require,
};
use foldir_numeric::Tensor;

use self::rules::*;
pub use self::write::InParallel;
use self::write::{Write, writes_in};
use crate::common::evaluation::for_each_point;
use crate::common::structured::{block_of, terminator_of, verify_flow, verify_indices};
use crate::{DeviceMapping, SCF};

op! {
    /// Runs its region for each point of a grid, in any order. Each writes slices of the outputs.
    Forall = "scf.forall" in SCF {
        operands: (
            lower: [INDEX],
            upper: [INDEX],
            step: [INDEX],
            initial: [RANKED_TENSOR] = each(outputs),
        ),
        attributes: (
            static_lower as "staticLowerBound": I64Array,
            static_upper as "staticUpperBound": I64Array,
            static_step as "staticStep": I64Array,
            mapping: Optional<DeviceMapping>,
        ),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: InParallel,
        format: "` ` `(` counters($code) `)` `` custom<Grid>(arguments($code),
                     $lower, $upper, $step, $static_lower, $static_upper, $static_step)
                 (`shared_outs` assignments($code, $initial)^)? (`->` type-list($outputs)^)?
                 body($code) attr-dict",
        destinations: Forall::initial,
        interfaces: [RegionFlow = RegionFlow::new([], Runs::AnyNumber)],
        verify: verify_forall,
        evaluate: evaluate_forall,
        rules: [
            share_uncast_tensors,
            absorb_constant_bounds,
            drop_idle_outputs,
            drop_trivial_axes,
            fix_single_trip_counter,
        ],
    }
}

impl<'a> Forall<'a> {
    /// The number of induction variables.
    pub fn rank(self) -> usize {
        self.static_lower().len()
    }

    /// The arguments that stand for the outputs.
    pub fn shared(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        block_of(self.code()).arguments().skip(self.rank())
    }

    /// The writes that end each iteration.
    fn writes(self) -> impl Iterator<Item = Write<'a>> {
        writes_in(terminator_of(self.code()))
    }

    /// Which output `write` goes to.
    fn output_of(self, write: Write) -> Option<usize> {
        require(write.destination.argument_of() == self.code().entry())?;
        write.destination.position()?.checked_sub(self.rank())
    }

    /// The lower bounds, upper bounds and steps.
    fn bounds(self) -> [IndexList<'a>; 3] {
        [
            IndexList { numbers: self.static_lower(), values: self.lower() },
            IndexList { numbers: self.static_upper(), values: self.upper() },
            IndexList { numbers: self.static_step(), values: self.step() },
        ]
    }
}

directive! {
    /// `= (lower) to (upper) step (step)`, or `in (upper)` to count from zero in ones.
    pub(crate) Grid(
        code: Region,
        lower: Operands, upper: Operands, step: Operands,
        static_lower: Attribute, static_upper: Attribute, static_step: Attribute,
    ) {
        parse: |parser, _, counters, lower, upper, step, static_lower, static_upper, static_step| {
            let list = |parser: &mut Parser, keyword| {
                parser.expect(keyword)?;
                let (names, numbers) = parser.index_list("(", ")")?;
                Parsed::Ok((names, I64Array::write(&numbers)))
            };
            let all = |number| I64Array::write(&vec![number; counters.len()]);
            if parser.is_at("in") {
                (*upper, *static_upper) = list(parser, "in")?;
                (*static_lower, *static_step) = (all(0), all(1));
            } else {
                (*lower, *static_lower) = list(parser, "=")?;
                (*upper, *static_upper) = list(parser, "to")?;
                (*step, *static_step) = list(parser, "step")?;
            }
            Ok(())
        },
        print: |op, printer, _, _, _, _, _, _, _| print_grid(Forall::assume(op), printer),
    }
}

fn print_grid(op: Forall, printer: &mut Printer) {
    let [lower, upper, step] = op.bounds();
    let lists = if lower.is_all(0) && step.is_all(1) {
        vec![(" in (", upper)]
    } else {
        vec![(" = (", lower), (" to (", upper), (" step (", step)]
    };
    for (open, IndexList { numbers, values }) in lists {
        printer.index_list(open, ")", values, numbers);
    }
}

fn verify_forall(op: Forall) -> Verified {
    let rank = op.rank();
    for (name, list) in ["lower bounds", "upper bounds", "steps"].into_iter().zip(op.bounds()) {
        list.verify(name, rank)?;
    }
    verify_indices(block_of(op.code()), rank)?;
    verify_flow(("shared outputs", op.initial()), ("arguments for them", op.shared()))?;
    ensure!(
        op.writes().all(|write| op.output_of(write).is_some()),
        "may only write to its own shared outputs"
    );
    let mapping = op.mapping().unwrap_or_default();
    let mapped = mapping.iter().filter(|item| !is_mask(item)).count();
    ensure!(mapping.is_empty() || mapped == rank, "has {rank} dimensions, but maps {mapped}");
    Ok(())
}

/// Whether an entry of a mapping says which threads run, and so stands for no dimension.
fn is_mask(item: &Attribute) -> bool {
    matches!(item, Attribute::Opaque(text, _) if text.starts_with(b"gpu.mask"))
}

fn evaluate_forall(op: Forall, eval: &mut Eval) -> Evaluated {
    let [lower, upper, step] = op.bounds().map(|list| list.evaluate(eval));
    let mut shared = eval.take_group(op.initial());
    let outputs = Vec::from_iter(op.writes().filter_map(|write| op.output_of(write)));
    for_each_point(*op, [&lower?, &upper?, &step?], |mut arguments| {
        eval.charge(1)?;
        arguments.extend(shared.iter().cloned());
        // The iteration becomes the one owner of what it writes to.
        outputs.iter().for_each(|&output| shared[output] = Tensor::default());
        for (&output, value) in outputs.iter().zip(eval.run(op.code(), arguments)?) {
            shared[output] = value;
        }
        Ok(())
    })?;
    Ok(shared)
}
