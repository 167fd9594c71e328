//! The names of values and blocks.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::name_table::NameTable;
use super::{Parsed, Parser, shown};
use crate::{BlockId, DYNAMIC, NewOp, Origin, Type, ValueId};

/// `%name` or `%name#1`, before its type is known.
#[derive(Clone, Copy)]
pub struct OperandName {
    offset: usize,
    len: u32,
    index: u32,
}

/// A short list of operands, before their types are known.
pub type OperandNames = SmallVec<[OperandName; 6]>;

/// An argument that an op's syntax declares for the entry block of one of its regions.
#[derive(Clone)]
pub struct Argument {
    /// Its name.
    pub name: OperandName,
    /// Its type.
    pub ty: Type,
    /// Where it is declared.
    pub origin: Origin,
}

/// A block's name, and where that was first used if the block is yet to come.
pub(super) type BlockNames<'s> = HashMap<&'s [u8], (BlockId, Option<usize>)>;

/// The names within one isolated op.
#[derive(Default)]
pub(super) struct Scope<'s> {
    /// The first of the values that a name stands for, and how many there are.
    pub(super) values: NameTable<'s, (ValueId, u32)>,
    /// Stand-ins for values that are used before they are defined, with where.
    pending: HashMap<(&'s [u8], u32), (ValueId, usize)>,
    pub(super) blocks: BlockNames<'s>,
}

impl<'s> Parser<'s> {
    #[inline]
    fn spelling(&self, name: OperandName) -> &'s [u8] {
        &self.text[name.offset..][..name.len as usize]
    }

    /// `%name`, where it is defined.
    #[inline]
    pub fn value_name(&mut self) -> Parsed<OperandName> {
        let offset = self.at;
        let len = self.sigil_name(b'%', "a value, such as %name")?.len();
        let len = len.try_into().map_err(|_| self.error_at(offset, "this name is too long"))?;
        Ok(OperandName { offset, len, index: 0 })
    }

    /// `%name` or `%name#1`
    #[inline]
    pub fn operand(&mut self) -> Parsed<OperandName> {
        let mut name = self.value_name()?;
        if self.peek() == b'#' && self.byte_at(self.at + 1).is_ascii_digit() {
            self.at += 1;
            name.index = self.integer()?;
        }
        Ok(name)
    }

    /// Any number of operands with commas between them.
    #[inline]
    pub fn operands(&mut self) -> Parsed<OperandNames> {
        let mut names = OperandNames::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.operand().map(|name| names.push(name)))?;
        }
        Ok(names)
    }

    /// A list such as `[%a, 4]`: its operands, and its numbers with [`DYNAMIC`] for each operand.
    pub fn index_list(
        &mut self,
        open: &str,
        close: &str,
    ) -> Parsed<(OperandNames, SmallVec<[i64; 6]>)> {
        let mut names = OperandNames::new();
        let numbers = self.list(open, close, |parser| {
            if parser.peek() != b'%' {
                return parser.integer();
            }
            names.push(parser.operand()?);
            Ok(DYNAMIC)
        })?;
        Ok((names, numbers))
    }

    /// `(%a = %x, %b = %y)`: the names on the left, and the operands on the right.
    pub fn assignments(&mut self) -> Parsed<(OperandNames, OperandNames)> {
        self.list("(", ")", |parser| {
            let name = parser.value_name()?;
            parser.expect("=")?;
            Ok((name, parser.operand()?))
        })
    }

    /// The argument called `name`, whose type the op's syntax gives elsewhere.
    pub fn argument(&self, name: OperandName, ty: Type) -> Argument {
        Argument { name, ty, origin: Origin { offset: Some(name.offset), location: None } }
    }

    /// `%name: type`, then whatever `between` reads, then perhaps a location.
    pub fn typed_argument(
        &mut self,
        between: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed<Argument> {
        let (name, ty) = (self.value_name()?, self.colon_type()?);
        between(self)?;
        let mut argument = self.argument(name, ty);
        argument.origin.location = self.trailing_location()?;
        Ok(argument)
    }

    /// The value that `name` stands for, which must have type `ty`.
    #[inline]
    pub fn resolve(&mut self, name: OperandName, ty: Type) -> Parsed<ValueId> {
        let spelling = self.spelling(name);
        let value = match self.scope.values.get(spelling).copied() {
            Some((first, count)) if name.index < count => {
                ValueId::new(first.index() + name.index as usize)
            }
            Some((_, count)) => {
                let message = format_args!("{} has only {count} values", shown(spelling));
                return Err(self.error_at(name.offset, message));
            }
            None => {
                let stand_in = || (self.body.add_pending_value(ty), name.offset);
                self.scope.pending.entry((spelling, name.index)).or_insert_with(stand_in).0
            }
        };
        self.check_use(spelling, name.offset, self.body.value(value).ty(), ty)?;
        Ok(value)
    }

    #[inline]
    fn check_use(&self, name: &[u8], offset: usize, actual: Type, used_as: Type) -> Parsed {
        if actual == used_as {
            return Ok(());
        }
        Err(self.error_at(
            offset,
            format_args!("{} is {actual}, but is used here as {used_as}", shown(name)),
        ))
    }

    /// Adds `names` to the operands of `op`. There must be one of `types` for each.
    #[inline]
    pub fn add_operands(
        &mut self,
        op: &mut NewOp,
        names: &[OperandName],
        types: &[Type],
    ) -> Parsed {
        if names.len() != types.len() {
            let offset =
                names.first().map_or(op.origin.offset.unwrap_or(self.at), |name| name.offset);
            let message =
                format_args!("there are {} operands, but {} types", names.len(), types.len());
            return Err(self.error_at(offset, message));
        }
        for (&name, &ty) in names.iter().zip(types) {
            op.operands.push(self.resolve(name, ty)?);
        }
        Ok(())
    }

    /// Adds `names`, which all have type `ty`, to the operands of `op`.
    #[inline]
    pub fn add_operands_of(&mut self, op: &mut NewOp, names: &[OperandName], ty: Type) -> Parsed {
        names
            .iter()
            .try_for_each(|&name| self.resolve(name, ty).map(|value| op.operands.push(value)))
    }

    /// Makes `name` stand for `count` values from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: OperandName, first: ValueId, count: u32) -> Parsed {
        let spelling = self.spelling(name);
        if !self.scope.values.define(spelling, (first, count)) {
            return Err(
                self.error_at(name.offset, format_args!("{} is defined twice", shown(spelling)))
            );
        }
        for index in 0..if self.scope.pending.is_empty() { 0 } else { count } {
            if let Some((stand_in, offset)) = self.scope.pending.remove(&(spelling, index)) {
                let value = self.body.value(ValueId::new(first.index() + index as usize));
                self.check_use(spelling, offset, value.ty(), self.body.value(stand_in).ty())?;
                self.body.replace_uses(stand_in, value.id());
            }
        }
        Ok(())
    }

    /// The value here for each stand-in of `piece`, which has read the text that comes next. There
    /// are none unless that text would have been read the same, and without an error, from here.
    pub(super) fn links_to(&self, piece: &Self) -> Option<Vec<(ValueId, ValueId)>> {
        if !self.scope.pending.is_empty() || self.scope.values.clashes_with(&piece.scope.values) {
            return None;
        }
        let link = |(&(name, index), &(stand_in, _)): (&(&[u8], u32), &(ValueId, usize))| {
            let (first, _) = self.scope.values.get(name).filter(|(_, count)| index < *count)?;
            let value = self.body.value(ValueId::new(first.index() + index as usize));
            (value.ty() == piece.body.value(stand_in).ty()).then_some((stand_in, value.id()))
        };
        piece.scope.pending.iter().map(link).collect()
    }

    /// Checks that every value that this scope uses is also defined in it.
    pub(super) fn check_all_defined(&self) -> Parsed {
        match self.scope.pending.iter().min_by_key(|(_, (_, offset))| *offset) {
            Some(((name, _), (_, offset))) => {
                Err(self.error_at(*offset, format_args!("{} is not defined here", shown(name))))
            }
            None => Ok(()),
        }
    }

    /// `^name`, as a successor of `op`.
    pub fn successor(&mut self, op: &mut NewOp) -> Parsed {
        let (offset, name) = (self.at, self.sigil_name(b'^', "a block, such as ^name")?);
        let not_yet_defined = || (self.body.add_block(), Some(offset));
        op.add_successor(self.scope.blocks.entry(name).or_insert_with(not_yet_defined).0);
        Ok(())
    }
}
