//! Checks an op against its declaration.

use super::Verified;
use crate::define::{Part, SEGMENT_SIZES};
use crate::text::renamed::with_advice;
use crate::{Diagnostic, Op, RegionShape, Traits, Type, Value, ValueDef, Version, ensure};

/// Verifies one op against its declaration and its own verifiers, taking what surrounds it and
/// what is inside it as valid.
pub fn verify_op(op: Op<'_>) -> Result<(), Diagnostic> {
    check(op).map_err(|why| op.error(why))?;
    run_verifiers(op)
}

#[inline]
pub(super) fn run_verifiers(op: Op<'_>) -> Result<(), Diagnostic> {
    let mut verifiers = op.def().verifiers.iter().flatten();
    verifiers.try_for_each(|verify| verify(op)).map_err(|why| op.error(why))
}

pub(super) fn check(op: Op<'_>) -> Verified {
    let def = op.def();
    if !def.is_registered() {
        return Ok(());
    }
    ensure!(
        !op.has(Traits::SINCE_24) || op.version() >= Version::Llvm24,
        "is not an op of {}",
        op.version()
    );
    check_attributes(op)?;
    if let Some(slot) = def.segments_slot() {
        check_segments(op, slot)?;
    }
    check_counts(op).map_err(|why| with_advice(def, why))?;
    if def.prepared().has_only_single_values && has_right_types(op) {
        return if op.has_regions() { check_regions(op) } else { Ok(()) };
    }
    check_types("operand", def.operands, op.operands(), |group| op.operand_group(group).len())?;
    check_types("result", def.results, op.results(), |group| op.result_group(group).len())?;
    check_derived_types(op)?;
    check_paired_types(op)?;
    if op.has_regions() { check_regions(op) } else { Ok(()) }
}

#[inline]
fn check_attributes(op: Op<'_>) -> Verified {
    for (slot, declared) in op.def().attributes.iter().enumerate() {
        let (name, constraint) = (declared.name, &declared.constraint);
        match op.slot(slot) {
            Some(_) if constraint.since > op.version() => {
                return Err(format!("has no attribute '{name}' in {}", op.version()));
            }
            Some(value) => ensure!(
                (constraint.accepts)(value),
                "needs its attribute '{name}' to be {}, not {value:.100}",
                constraint.summary
            ),
            None if constraint.is_required => {
                return Err(with_advice(op.def(), format!("needs the attribute '{name}'")));
            }
            None => {}
        }
    }
    Ok(())
}

#[inline]
fn check_counts(op: Op<'_>) -> Verified {
    let counts =
        [op.operands().len(), op.results().len(), op.regions().len(), op.successors().len()];
    let allowed = &op.def().prepared().counts;
    let fit: [bool; 4] = std::array::from_fn(|index| allowed[index].contains(&counts[index]));
    let Some(index) = fit.iter().position(|fits| !fits) else { return Ok(()) };
    let fewest = allowed[index].start;
    Err(format!(
        "takes {}{fewest} {}{}, but has {}",
        if allowed[index].len() > 1 { "at least " } else { "" },
        ["operand", "result", "region", "successor"][index],
        if fewest == 1 { "" } else { "s" },
        counts[index],
    ))
}

/// The quick test for an op without groups. Should it fail, the general one says why.
#[inline]
fn has_right_types(op: Op<'_>) -> bool {
    let def = op.def();
    let is_accepted =
        |(value, declared): (Value<'_>, &ValueDef)| (declared.constraint.accepts)(value.ty());
    let type_of = |part| match part {
        Part::Operand(index) => Some(op.operand(index).ty()),
        Part::Result(index) => Some(op.result_at(index).ty()),
        Part::Attribute(slot) => op.slot(slot)?.ty(),
    };
    let follows = |&(part, source, derive): &(Part, Part, fn(Type) -> Type)| {
        type_of(part) == type_of(source).map(derive)
    };
    op.operands().zip(def.operands).all(is_accepted)
        && op.results().zip(def.results).all(is_accepted)
        && def.prepared().derivations.iter().all(follows)
}

fn check_segments(op: Op<'_>, slot: usize) -> Verified {
    let groups = op.def().operands;
    let sizes = op.slot(slot).and_then(|sizes| sizes.as_dense_array(Type::I32)).unwrap_or_default();
    ensure!(
        sizes.len() == groups.len(),
        "needs '{SEGMENT_SIZES}' to be an i32 dense array of {} sizes",
        groups.len()
    );
    for (&size, group) in sizes.iter().zip(groups) {
        let is_allowed = size == 1 || (group.is_variadic && size >= 0);
        ensure!(is_allowed, "cannot have {size} operands for '{}'", group.name);
    }
    let (total, count) = (sizes.iter().sum::<i64>(), op.operands().len());
    ensure!(
        total == count as i64,
        "has {count} operands, but '{SEGMENT_SIZES}' adds up to {total}"
    );
    Ok(())
}

#[inline]
fn check_types<'a>(
    what: &str,
    groups: &[ValueDef],
    mut values: impl Iterator<Item = Value<'a>>,
    size_of: impl Fn(usize) -> usize,
) -> Verified {
    for (index, group) in groups.iter().enumerate() {
        let size = if group.is_variadic { size_of(index) } else { 1 };
        let (name, summary) = (group.name, group.constraint.summary);
        ensure!(size <= 1 || !group.is_optional, "cannot have {size} {what}s for '{name}'");
        for ty in values.by_ref().take(size).map(Value::ty) {
            ensure!(
                (group.constraint.accepts)(ty),
                "needs its {what} '{name}' to be {summary}, not {ty}"
            );
        }
    }
    ensure!(values.next().is_none(), "needs its groups of {what}s to have one size");
    Ok(())
}

#[inline]
fn check_paired_types(op: Op<'_>) -> Verified {
    let def = op.def();
    for &(part, other) in &def.prepared().pairings {
        if let (Part::Operand(own), Part::Result(other)) = (part, other)
            && op.operand_group(own).types().eq(op.result_group(other).map(Value::ty))
        {
            continue;
        }
        let (own, needed) = (op.types_of(part), op.types_of(other));
        let (name, other) = (def.part_name(part), def.part_name(other));
        ensure!(own == needed, "needs '{name}' to be {needed:?} as '{other}' are, not {own:?}");
    }
    Ok(())
}

#[inline]
fn check_derived_types(op: Op<'_>) -> Verified {
    let def = op.def();
    for &(part, source, derive) in &def.prepared().derivations {
        let given = match source {
            Part::Operand(group) => op.operand_group(group).next().map(Value::ty),
            Part::Result(group) => op.result_group(group).next().map(Value::ty),
            Part::Attribute(slot) => op.slot(slot).and_then(|attribute| attribute.ty()),
        };
        let Some(given) = given else { continue };
        let expected = derive(given);
        let differs = |value: &Value<'_>| value.ty() != expected;
        let odd_one = match part {
            Part::Operand(group) => op.operand_group(group).find(differs),
            Part::Result(group) => op.result_group(group).find(differs),
            Part::Attribute(_) => None,
        };
        if let Some(value) = odd_one {
            let (name, source, ty) = (def.part_name(part), def.part_name(source), value.ty());
            return Err(format!(
                "needs '{name}' to be {expected} as '{source}' is {given}, not {ty}"
            ));
        }
    }
    Ok(())
}

#[inline]
fn check_regions(op: Op<'_>) -> Verified {
    let def = op.def();
    for (index, region) in op.regions().enumerate() {
        let declared = &def.regions[index.min(def.regions.len() - 1)];
        let (name, blocks) = (declared.name, region.blocks().take(2).count());
        match declared.shape {
            RegionShape::Any => {}
            RegionShape::OneBlock => ensure!(blocks == 1, "needs one block in its region '{name}'"),
            RegionShape::AtMostOneBlock => {
                ensure!(blocks <= 1, "needs at most one block in its region '{name}'");
            }
        }
        if op.has(Traits::NO_REGION_ARGUMENTS) {
            let has_none = region.entry().is_none_or(|entry| entry.arguments().len() == 0);
            ensure!(has_none, "takes no arguments in its region '{name}'");
        }
        if let (Some(expected), Some(last)) = (def.implicit_terminator, region.terminator()) {
            let (expected_name, found) = (expected.name, last.name());
            ensure!(
                last.def() == expected,
                "needs '{name}' to end with {expected_name}, not {found}"
            );
        }
    }
    Ok(())
}
