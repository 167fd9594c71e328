//! The parallel loop with reductions.

use foldhash::HashMap;
use foldir_arith::AtomicKind;
use foldir_ir::AffineExpr::{self, Dim, Symbol};
use foldir_ir::affine::AffineOperands;
use foldir_ir::{
    ANY, AffineMap, AnyMap, ArrayOf, Attribute, AttributeSlot, I64, INDEX, OperandNames, Operands,
    Parsed, Parser, Printer, RegionFlow, Runs, Signedness, Type, Value, Verified, Version, View,
    attribute_kind, directive, ensure, op,
};
use foldir_numeric::{Element, Int, Tensor};

use super::Yield;
use super::control::verify_regions;
use super::scope::verify_inputs;
use super::syntax::{map_on, print_results};
use crate::AFFINE;

attribute_kind! {
    /// How many results of a map bound each dimension.
    pub Groups: Tensor {
        summary: "dense i32 elements",
        read: |attribute| attribute.to_tensor().filter(|own| own.rank() == 1 && own.element() == Element::Int(32)),
        write: |sizes| {
            let ty = Type::tensor(&[sizes.len() as i64], Type::I32);
            Attribute::from_tensor(ty, sizes).expect("the sizes are a list of i32")
        },
    }
}

op! {
    /// Runs its region for each point of a grid, in any order, and combines what they yield.
    Parallel = "affine.parallel" in AFFINE {
        operands: (inputs: [INDEX]),
        attributes: (
            reductions: ArrayOf<AtomicKind>,
            lower_map as "lowerBoundsMap": AnyMap,
            lower_groups as "lowerBoundsGroups": Groups,
            upper_map as "upperBoundsMap": AnyMap,
            upper_groups as "upperBoundsGroups": Groups,
            steps: ArrayOf<I64>,
        ),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE | CHECKS_ORIGINS,
        implicit_terminator: Yield,
        format: "` ` `(` counters($code) `)` `=`
                 custom<Ranges>($inputs, $lower_map, $lower_groups, $upper_map, $upper_groups)
                 `` custom<Steps>(arguments($code), $steps) `` custom<Reductions>($reductions)
                 (`->` type-list($outputs)^)? body($code) attr-dict",
        interfaces: [RegionFlow = RegionFlow::new([], Runs::AnyNumber)],
        verify: verify_parallel,
    }
}

/// The lower or the upper bounds.
struct Bounds<'a> {
    map: &'a AffineMap,
    groups: Tensor,
    inputs: Operands<'a>,
}

impl<'a> Parallel<'a> {
    fn bounds(self) -> [Bounds<'a>; 2] {
        let (map, all) = (self.lower_map(), self.inputs());
        let split = all.len().min(map.dims + map.symbols);
        [
            Bounds { map, groups: self.lower_groups(), inputs: all.slice(0..split) },
            Bounds {
                map: self.upper_map(),
                groups: self.upper_groups(),
                inputs: all.slice(split..all.len()),
            },
        ]
    }
}

impl Bounds<'_> {
    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().map(|size| size.to_u64().unwrap_or(0) as usize)
    }

    fn print(&self, printer: &mut Printer, choice: &str) {
        let mut results = &self.map.results[..];
        printer.list("(", ")", self.sizes(), |printer, size| {
            let brackets = if size == 1 { ["", ""] } else { [choice, ")"] };
            let group = results.split_off(..size).unwrap_or_default();
            print_results(printer, brackets, group, self.map.dims, self.inputs.clone());
        });
    }
}

directive! {
    /// `(0, max(%a, 2)) to (%n, min(%b, 8))`
    pub(crate) Ranges(
        inputs: Operands,
        lower_map: Attribute, lower_groups: Attribute, upper_map: Attribute, upper_groups: Attribute,
    ) {
        parse: |parser, _, inputs, lower_map, lower_groups, upper_map, upper_groups| {
            [*lower_map, *lower_groups] = parse_bounds(parser, "max", inputs)?;
            parser.expect("to")?;
            [*upper_map, *upper_groups] = parse_bounds(parser, "min", inputs)?;
            Ok(())
        },
        print: |op, printer, _, _, _, _, _| {
            let [lower, upper] = Parallel::assume(op).bounds();
            lower.print(printer, "max(");
            printer.text(" to ");
            upper.print(printer, "min(");
        },
    }

    /// `step (2, 1)`, or nothing if all are 1.
    pub(crate) Steps(code: Region, steps: Attribute) {
        parse: |parser, _, counters, steps| {
            *steps = ArrayOf::<I64>::write(match parser.eat("step") {
                true => parser.list("(", ")", Parser::integer::<i64>)?,
                false => counters.iter().map(|_| 1).collect(),
            });
            Ok(())
        },
        print: |op, printer, _, _| {
            let steps = Parallel::assume(op).steps();
            if steps.iter().any(|&step| step != 1) {
                printer.list(" step (", ")", steps, Printer::integer);
            }
        },
    }

    /// `reduce ("addf", "maxs")`, or nothing.
    pub(crate) Reductions(kinds: Attribute) {
        parse: |parser, _, kinds| {
            let kind = |parser: &mut Parser| parser.enum_attribute(AtomicKind::DEF);
            let listed: Vec<_> = if parser.eat("reduce") { parser.list("(", ")", kind)? } else { Vec::new() };
            *kinds = Some(Attribute::Array(listed.into()));
            Ok(())
        },
        print: |_, printer, kinds| {
            if let Some(kinds @ [_, ..]) = kinds.and_then(Attribute::as_array) {
                printer.list(" reduce (", ")", kinds, |printer, kind| {
                    printer.list("\"", "\"", [kind], |printer, kind| printer.enum_cases(AtomicKind::DEF, kind));
                });
            }
        },
    }
}

/// Gives a map and its groups. An operand may be a dimension in one group, and a symbol in another.
fn parse_bounds(
    parser: &mut Parser,
    choice: &str,
    inputs: &mut OperandNames,
) -> Parsed<[Option<Attribute>; 2]> {
    let (mut all, mut results, mut known) =
        (AffineOperands::default(), Vec::new(), HashMap::default());
    let sizes: Vec<_> = parser.list("(", ")", |parser| {
        let mut own = AffineOperands::default();
        let group: Vec<_> = match parser.eat(choice) {
            true => parser.list("(", ")", |parser| parser.affine_expression(&mut own))?,
            false => vec![parser.affine_expression(&mut own)?],
        };
        let mut share =
            |names: OperandNames, shared: &mut OperandNames, variable: fn(usize) -> AffineExpr| {
                let one = |name| {
                    let key = (parser.resolve(name, Type::INDEX)?, variable(0));
                    let place = known.entry(key).or_insert_with(|| {
                        shared.push(name);
                        shared.len() - 1
                    });
                    Ok(variable(*place))
                };
                names.into_iter().map(one).collect::<Parsed<Vec<_>>>()
            };
        let (dims, symbols) =
            (share(own.dims, &mut all.dims, Dim)?, share(own.symbols, &mut all.symbols, Symbol)?);
        results.extend(group.iter().map(|result| result.substituted(&dims, &symbols)));
        Ok(Int::from_i64(32, group.len() as i64))
    })?;
    let groups = Tensor::from_ints(Element::Int(32), &[sizes.len()], sizes)
        .map_err(|fault| parser.error(fault))?;
    Ok([Some(map_on(all, results, inputs)), Groups::write(groups)])
}

fn verify_parallel(op: Parallel) -> Verified {
    let rank = op.steps().len();
    for bounds in op.bounds() {
        let Bounds { map, groups, inputs } = &bounds;
        ensure!(groups.len() == rank, "needs as many bounds as it has steps, {rank}");
        ensure!(
            bounds.sizes().all(|size| size > 0)
                && bounds.sizes().sum::<usize>() == map.results.len(),
            "needs groups that share out the results of their map"
        );
        verify_inputs(*op, inputs.clone(), (map.dims, map.symbols))?;
    }
    ensure!(op.reductions().len() == op.outputs().len(), "needs a reduction for each result");
    for (kind, ty) in op.reductions().into_iter().zip(op.outputs().map(Value::ty)) {
        ensure!(combines(kind, ty, op.version()), "cannot reduce {ty} by {kind:?}");
    }
    verify_regions(*op, &vec![Type::INDEX; rank])
}

fn combines(kind: AtomicKind, ty: Type, version: Version) -> bool {
    use AtomicKind::*;
    let has =
        |sign| ty.signedness() == Some(sign) || (version > Version::Llvm22 && ty.is_signless_int());
    match kind {
        Assign => true,
        AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF => ty.is_float(),
        AddI | MulI | AndI | OrI | XorI => ty.is_int(),
        MaxS | MinS => has(Signedness::Signed),
        MaxU | MinU => has(Signedness::Unsigned),
    }
}
