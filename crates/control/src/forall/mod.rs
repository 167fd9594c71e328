//! The parallel loop whose iterations write to shared tensors.

mod rules;

use std::iter::repeat_n;

use foldir_ir::{
    ANY, Attribute, DYNAMIC, DictionaryStyle, Eval, Evaluated, I64Array, INDEX, NewOp, Op,
    OperandNames, Operands, Optional, Parsed, Parser, Printer, Type, Value, Values, Verified,
    ensure, op, stored_bytes,
};
use foldir_numeric::{Fault, Int, Tensor};
use foldir_tensor::ParallelInsertSlice;

use self::rules::*;
use crate::SCF;
use crate::constraints::{DeviceMapping, RANKED_TENSOR, decider};
use crate::for_loop::Counting;
use crate::structured::{
    block_of, parse_body, print_body, print_result_list, terminator_of, verify_flow, verify_indices,
};

/// The attributes that hold the lower bounds, the upper bounds and the steps.
const BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

op! {
    /// Runs its region for each point of a grid, in any order. Each writes slices of the outputs.
    Forall = "scf.forall" in SCF {
        operands: (lower: [INDEX], upper: [INDEX], step: [INDEX], initial: [RANKED_TENSOR]),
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
        parse: parse_forall,
        print: print_forall,
        verify: verify_forall,
        evaluate: evaluate_forall,
        rules: [
            measure_initial_output,
            share_uncast_tensors,
            absorb_constant_bounds,
            drop_idle_outputs,
            drop_trivial_axes,
            fix_single_trip_counter,
        ],
    }
}

op! {
    /// Ends an iteration, and holds its writes. It evaluates to the destination after each.
    InParallel = "scf.forall.in_parallel" in SCF {
        regions: (writes: OneBlock),
        traits: PURE | TERMINATOR | NO_TERMINATOR | GRAPH_REGIONS,
        parents: ["scf.forall"],
        format: "$writes attr-dict",
        verify: verify_in_parallel,
        evaluate: evaluate_writes,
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
    pub fn writes(self) -> impl Iterator<Item = ParallelInsertSlice<'a>> + Clone {
        writes_in(terminator_of(self.code()))
    }

    /// Which output `write` goes to.
    fn output_of(self, write: ParallelInsertSlice) -> Option<usize> {
        self.shared().position(|shared| shared == write.dest())
    }

    /// The lower bounds, upper bounds and steps: numbers, and a value for each that is dynamic.
    fn bounds(self) -> [(&'a [i64], Operands<'a>); 3] {
        [
            (self.static_lower(), self.lower()),
            (self.static_upper(), self.upper()),
            (self.static_step(), self.step()),
        ]
    }
}

fn writes_in(in_parallel: Op<'_>) -> impl Iterator<Item = ParallelInsertSlice<'_>> + Clone {
    block_of(in_parallel.region(0)).ops().filter_map(Op::to)
}

fn parse_forall(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let counters: OperandNames = parser.list("(", ")", Parser::value_name)?;
    let rank = counters.len();
    let bounds = if parser.eat("in") {
        let all = |number| (OperandNames::new(), repeat_n(number, rank).collect());
        [all(0), parser.index_list("(", ")")?, all(1)]
    } else {
        let mut after = |token| parser.expect(token).and_then(|()| parser.index_list("(", ")"));
        [after("=")?, after("to")?, after("step")?]
    };
    let ((shared, initial), types) = if parser.eat("shared_outs") {
        (parser.assignments()?, parser.arrow_types()?)
    } else {
        Default::default()
    };
    let mut sizes = Vec::new();
    for (attribute, (names, numbers)) in BOUNDS.into_iter().zip(bounds) {
        parser.add_operands_of(op, &names, Type::INDEX)?;
        op.set_attribute(attribute, Attribute::dense_array(Type::I64, &numbers));
        sizes.push(names.len() as i64);
    }
    parser.add_operands(op, &initial, &types)?;
    sizes.push(initial.len() as i64);
    op.set_group_sizes(&sizes);
    op.result_types.extend_from_slice(&types);
    let types = repeat_n(Type::INDEX, rank).chain(types);
    parse_body(parser, op, counters.into_iter().chain(shared), types)?;
    parser.attribute_dict(op)
}

fn print_forall(op: Forall, printer: &mut Printer) {
    printer.list(" (", ")", block_of(op.code()).arguments().take(op.rank()), Printer::value);
    let [lower, upper, step] = op.bounds();
    let all_are = |(numbers, values): &(&[i64], Operands), expected| {
        numbers.iter().all(|&number| number == expected || number == DYNAMIC)
            && values.clone().all(|value| value.constant_i64() == Some(expected))
    };
    let lists = if all_are(&lower, 0) && all_are(&step, 1) {
        vec![(" in (", upper)]
    } else {
        vec![(" = (", lower), (" to (", upper), (" step (", step)]
    };
    for (open, (numbers, values)) in lists {
        printer.index_list(open, ")", values, numbers);
    }
    if !op.initial().is_empty() {
        printer.text(" shared_outs");
        printer.assignments(op.shared(), op.initial());
    }
    print_result_list(printer, *op);
    print_body(printer, op.code(), !op.initial().is_empty());
    printer.attribute_dict(*op, DictionaryStyle::Plain, &BOUNDS);
}

fn verify_forall(op: Forall) -> Verified {
    let rank = op.rank();
    for (name, (numbers, values)) in BOUNDS.into_iter().zip(op.bounds()) {
        ensure!(numbers.len() == rank, "has {rank} dimensions, but {} in '{name}'", numbers.len());
        let (dynamic, given) = (numbers.iter().filter(|&&n| n == DYNAMIC).count(), values.len());
        ensure!(dynamic == given, "needs {dynamic} operands for '{name}', but has {given}");
    }
    verify_indices(block_of(op.code()), rank)?;
    verify_flow(("shared outputs", op.initial()), ("results", op.outputs()))?;
    verify_flow(("shared outputs", op.initial()), ("arguments for them", op.shared()))?;
    ensure!(
        op.writes().all(|write| op.output_of(write).is_some()),
        "may only write to its own shared outputs"
    );
    let mapping = op.mapping().unwrap_or_default();
    let is_mask = |item: &&Attribute| matches!(item, Attribute::Opaque(text, _) if text.starts_with(b"gpu.mask"));
    let mapped = mapping.iter().filter(|item| !is_mask(item)).count();
    ensure!(mapping.is_empty() || mapped == rank, "has {rank} dimensions, but maps {mapped}");
    Ok(())
}

fn verify_in_parallel(op: InParallel) -> Verified {
    for write in block_of(op.writes()).ops() {
        ensure!(write.is::<ParallelInsertSlice>(), "may only hold writes, not {}", write.name());
    }
    Ok(())
}

fn evaluate_forall(op: Forall, eval: &mut Eval) -> Evaluated {
    let element = eval.element(Type::INDEX)?;
    let mut lists = Vec::new();
    for (numbers, values) in op.bounds() {
        let mut values = eval.group(values).iter();
        let bound = |&number| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(value) => decider(value),
            None => Ok(Int::from_i64(64, number)),
        };
        lists.push(numbers.iter().map(bound).collect::<Result<Vec<_>, _>>()?);
    }
    let axis = |axis: usize| Counting::new([0, 1, 2].map(|list| lists[list][axis].clone()), true);
    let axes = (0..op.rank()).map(axis).collect::<Result<Vec<_>, Fault>>()?;

    let mut shared: Values = eval.group(op.initial()).into();
    let mut remaining = axes.clone();
    let Some(mut point) = remaining.iter_mut().map(Counting::next).collect::<Option<Vec<_>>>()
    else {
        return Ok(shared);
    };
    'points: loop {
        eval.machine().charge(1)?;
        let counters = point.iter().map(|counter| Tensor::scalar(element, counter.clone()));
        let written = eval.run(op.code(), counters.chain(shared.iter().cloned()).collect())?;
        for (output, value) in op.writes().filter_map(|write| op.output_of(write)).zip(written) {
            shared[output] = value;
        }
        for ((counter, rest), all) in point.iter_mut().zip(&mut remaining).zip(&axes).rev() {
            if let Some(next) = rest.next() {
                *counter = next;
                continue 'points;
            }
            *rest = all.clone();
            *counter = rest.next().expect("no axis is empty");
        }
        return Ok(shared);
    }
}

/// Each write sees those before it that have the same destination.
fn evaluate_writes(op: Op, eval: &mut Eval) -> Evaluated {
    let (machine, mut written) = (eval.machine(), Values::new());
    for write in writes_in(op) {
        let mut operands =
            write.operands().ids().map(|id| machine.value(id)).collect::<Evaluated>()?;
        let earlier = writes_in(op).zip(&written).filter(|(other, _)| other.dest() == write.dest());
        if let Some((_, latest)) = earlier.last() {
            operands[1] = latest.clone();
        }
        machine.charge(stored_bytes(&operands[1]))?;
        written.extend(write.evaluate(&operands, machine)?);
    }
    Ok(written)
}
