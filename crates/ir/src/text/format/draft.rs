//! What has been read of an op, and how its operands, results and arguments get their types.

use smallvec::SmallVec;

use super::{Format, MAX_GROUPS, TypeSource, Typed};
use crate::define::Part;
use crate::{Argument, NewOp, OperandName, Parsed, Parser, Type};

/// Where a list starts and ends among all that have been read.
type Run = (u32, u32);

/// The operands and types read so far. Types may follow their operands at any distance.
#[derive(Default)]
pub(super) struct Draft {
    names: SmallVec<[OperandName; 8]>,
    /// By group.
    name_runs: [Run; MAX_GROUPS],
    types: SmallVec<[Type; 8]>,
    /// By [`Typed::position`].
    type_runs: [Run; 2 * MAX_GROUPS + 2],
    /// Few ops name the arguments of a region.
    entry: Option<Box<Entry>>,
    has_added_operands: bool,
}

/// The arguments of the next region.
#[derive(Default)]
struct Entry {
    arguments: Vec<Argument>,
    /// An argument, and the group and place in it of the operand whose type it has.
    like_operands: SmallVec<[(usize, usize, usize); 4]>,
}

impl Draft {
    #[inline(always)]
    pub(super) fn add_names(&mut self, group: Option<usize>, names: &[OperandName]) {
        let run = append(&mut self.names, names);
        if let Some(group) = group {
            self.name_runs[group] = run;
        }
    }

    #[inline(always)]
    pub(super) fn add_types(&mut self, typed: Typed, types: &[Type]) {
        self.type_runs[typed.position()] = append(&mut self.types, types);
    }

    #[inline]
    pub(super) fn names_of(&self, group: usize) -> &[OperandName] {
        let (start, end) = self.name_runs[group];
        &self.names[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn types_of(&self, typed: Typed) -> &[Type] {
        let (start, end) = self.type_runs[typed.position()];
        &self.types[start as usize..end as usize]
    }

    pub(super) fn arguments(&mut self) -> &mut Vec<Argument> {
        &mut self.entry.get_or_insert_default().arguments
    }

    /// Adds an argument whose type is that of an operand, given by its group and its place there.
    pub(super) fn add_argument(&mut self, argument: Argument, like: Option<(usize, usize)>) {
        let entry = self.entry.get_or_insert_default();
        let index = entry.arguments.len();
        entry.like_operands.extend(like.map(|(group, place)| (index, group, place)));
        entry.arguments.push(argument);
    }

    /// The arguments that have been named, with their types.
    pub(super) fn take_arguments(
        &mut self,
        format: &Format,
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed<Vec<Argument>> {
        let Some(mut entry) = self.entry.take() else { return Ok(Vec::new()) };
        let mut arguments = std::mem::take(&mut entry.arguments);
        if !entry.like_operands.is_empty() {
            self.add_operands(format, parser, op)?;
        }
        for &(index, group, place) in &entry.like_operands {
            let start: usize = (0..group).map(|earlier| self.names_of(earlier).len()).sum();
            if let Some(&operand) = op.operands.get(start + place) {
                arguments[index].ty = parser.body().value(operand).ty();
            }
        }
        Ok(arguments)
    }

    #[inline]
    fn type_from(&self, source: &TypeSource, op: &NewOp) -> Option<Type> {
        let (mut ty, derivations) = match source {
            TypeSource::Listed(typed) => return self.types_of(*typed).first().copied(),
            TypeSource::Written(typed, derivations) => {
                (*self.types_of(*typed).first()?, derivations)
            }
            TypeSource::Attribute(slot, derivations) => (op.slot(*slot)?.ty()?, derivations),
            TypeSource::Fixed(ty) => return Some(*ty),
        };
        derivations.iter().for_each(|derive| ty = derive(ty));
        Some(ty)
    }

    /// Gives `op` its operands, unless that has been done.
    #[inline(always)]
    pub(super) fn add_operands(
        &mut self,
        format: &Format,
        parser: &mut Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        if std::mem::replace(&mut self.has_added_operands, true) {
            return Ok(());
        }
        let groups = 0..op.def.operands.len();
        if op.def.segments_slot().is_some() {
            let sizes = self.name_runs.map(|(start, end)| i64::from(end - start));
            op.set_group_sizes(&sizes[groups.clone()]);
        }
        if format.types_all_operands {
            let grouped: SmallVec<[_; 8]> =
                groups.flat_map(|group| self.names_of(group)).copied().collect();
            let names = if grouped.is_empty() { &self.names } else { &grouped };
            return parser.add_operands(op, names, self.types_of(Typed::Operands));
        }
        for (group, source) in groups.zip(&format.operand_types) {
            let names = self.names_of(group);
            if let TypeSource::Listed(typed) = *source {
                parser.add_operands(op, names, self.types_of(typed))?;
            } else if !names.is_empty() {
                let ty = self.type_from(source, op);
                let ty = ty.ok_or_else(|| untyped(parser, op, Part::Operand(group)))?;
                parser.add_operands_of(op, names, ty)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn add_results(
        &self,
        format: &Format,
        parser: &Parser<'_>,
        op: &mut NewOp,
    ) -> Parsed {
        if format.types_all_results {
            op.result_types.extend_from_slice(self.types_of(Typed::Results));
            return Ok(());
        }
        for (group, source) in format.result_types.iter().enumerate() {
            if !op.def.results[group].is_variadic {
                let ty = self.type_from(source, op);
                let ty = ty.ok_or_else(|| untyped(parser, op, Part::Result(group)))?;
                op.result_types.push(ty);
            } else if let TypeSource::Listed(typed) = *source {
                op.result_types.extend_from_slice(self.types_of(typed));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn append<T: Copy>(all: &mut SmallVec<[T; 8]>, items: &[T]) -> Run {
    let start = all.len();
    items.iter().for_each(|&item| all.push(item));
    (start as u32, (start + items.len()) as u32)
}

#[cold]
fn untyped(parser: &Parser<'_>, op: &NewOp, part: Part) -> crate::Diagnostic {
    let message = format_args!("'{}' gives no type for '{}'", op.def.name, op.def.part_name(part));
    parser.error_at(op.origin.offset.unwrap_or(parser.offset()), message)
}
