//! The counted loop and the condition.

use foldir_ir::AffineExpr::{Constant, Symbol};
use foldir_ir::{
    ANY, AffineMap, AnyIndex, AnyMap, AnySet, Attribute, AttributeSlot, Channel, INDEX, Op,
    Printer, RegionFlow, Runs, Type, Types, Value, Verified, directive, ensure, op,
};

use super::scope::verify_inputs;
use super::syntax::{parse_inputs, print_inputs};
use crate::AFFINE;

op! {
    /// Runs its region from the greatest lower bound to below the least upper one, carrying values along.
    For = "affine.for" in AFFINE {
        operands: (lower: [INDEX], upper: [INDEX], initial: [ANY] = each(outputs)),
        attributes: (lower_map as "lowerBoundMap": AnyMap, upper_map as "upperBoundMap": AnyMap, step: AnyIndex),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE | CHECKS_ORIGINS,
        implicit_terminator: Yield,
        format: "counter($code) `=` custom<Bound>(`max`, $lower, $lower_map)
                 `to` custom<Bound>(`min`, $upper, $upper_map) `` custom<Step>($step)
                 (`iter_args` assignments($code, $initial)^ `->` type-list($outputs))?
                 body($code) attr-dict",
        interfaces: [RegionFlow: flow_of_for],
        verify: verify_for,
    }
}

op! {
    /// Runs its first region if its operands are a point of a set, or else its second.
    If = "affine.if" in AFFINE {
        operands: (inputs: [INDEX]),
        attributes: (condition: AnySet),
        results: (outputs: [ANY]),
        regions: (then_region: OneBlock, else_region: AtMostOneBlock),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS | CHECKS_ORIGINS,
        implicit_terminator: Yield,
        format: "$condition `` custom<MapOperands>($inputs, ref($condition)) (`->` result-types($outputs)^)?
                 body($then_region) (`else` body($else_region)^)? attr-dict",
        interfaces: [RegionFlow: flow_of_if],
        verify: verify_if,
    }
}

op! {
    /// Ends a region, and gives values to the op that has it.
    Yield = "affine.yield" in AFFINE {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["affine.for", "affine.if", "affine.parallel"],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

directive! {
    /// `4`, `%n`, or a map with its operands, after `choice` if it has several results.
    pub(crate) Bound(choice: Literal, inputs: Operands, map: Attribute) {
        parse: |parser, _, choice, inputs, map| {
            let (is_chosen, start) = (parser.eat(choice), parser.offset());
            if parser.peek() == b'%' {
                inputs.push(parser.operand()?);
                *map = AnyMap::write(&AffineMap::new(0, 1, [Symbol(0)]));
                return Ok(());
            }
            let bound = parser.attribute()?;
            *map = match (&bound, bound.as_i64()) {
                (_, Some(number)) => AnyMap::write(&AffineMap::new(0, 0, [Constant(number)])),
                (Attribute::AffineMap(own), _) if is_chosen || own.results.len() <= 1 => {
                    parse_inputs(parser, inputs, Some(own.dims))?;
                    Some(bound)
                }
                _ => {
                    let message = format!("expected an index, or a map, after '{choice}' if it has several results");
                    return Err(parser.error_at(start, message));
                }
            };
            Ok(())
        },
        print: |_, printer, choice, inputs, attribute| {
            let Some(attribute @ Attribute::AffineMap(map)) = attribute else { return };
            match (map.dims, map.symbols, &map.results[..]) {
                (0, 0, &[Constant(number)]) => printer.integer(number),
                (0, 1, [Symbol(_)]) => printer.values(inputs),
                (_, _, results) => {
                    if results.len() > 1 {
                        printer.list("", " ", [choice], Printer::text);
                    }
                    printer.attribute(attribute);
                    print_inputs(printer, inputs, map.dims);
                }
            }
        },
    }

    /// `step 2`, or nothing for 1.
    pub(crate) Step(step: Attribute) {
        parse: |parser, _, step| {
            *step = AnyIndex::write(if parser.eat("step") { parser.integer()? } else { 1 });
            Ok(())
        },
        print: |_, printer, step| {
            if let Some(step) = step.and_then(Attribute::as_i64).filter(|&step| step != 1) {
                printer.list(" step ", "", [step], Printer::integer);
            }
        },
    }
}

fn flow_of_for(op: For<'_>) -> RegionFlow<'_> {
    let carried = Channel::new(op.initial().len()).sent_by(*op).yielded_by(op.code());
    RegionFlow::new([carried.into_region(op.code()).into_results(*op)], Runs::AnyNumber)
}

fn flow_of_if(op: Op<'_>) -> Option<RegionFlow<'_>> {
    RegionFlow::yielding(op, Yield::DEF)
}

/// Checks that each region of `op` takes `arguments`, and yields its results.
pub(super) fn verify_regions(op: Op, arguments: &[Type]) -> Verified {
    let results = Types::from_iter(op.results().map(Value::ty));
    for block in op.regions().filter_map(|region| region.entry()) {
        let takes = block.arguments().map(Value::ty);
        ensure!(takes.eq(arguments.iter().copied()), "needs a region that takes {arguments:?}");
        let last = block.last_op().and_then(Op::to::<Yield>);
        ensure!(
            last.is_some_and(|last| last.values().types().eq(results.iter().copied())),
            "needs a region that ends with affine.yield of {results:?}"
        );
    }
    Ok(())
}

fn verify_for(op: For) -> Verified {
    ensure!(op.step() >= 0, "cannot have a negative step");
    for (map, inputs) in [(op.lower_map(), op.lower()), (op.upper_map(), op.upper())] {
        ensure!(!map.results.is_empty(), "needs bounds that have a result");
        verify_inputs(*op, inputs, (map.dims, map.symbols))?;
    }
    verify_regions(*op, &Types::from_iter([Type::INDEX].into_iter().chain(op.initial().types())))
}

fn verify_if(op: If) -> Verified {
    ensure!(op.outputs().len() == 0 || !op.else_region().is_empty(), "has results, but no else");
    verify_inputs(*op, op.inputs(), (op.condition().dims, op.condition().symbols))?;
    verify_regions(*op, &[])
}
