//! The names of values and blocks.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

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

/// A name, and the run of values that it stands for.
#[derive(Clone, Copy)]
struct Definition {
    offset: usize,
    len: u32,
    hash: u32,
    first: ValueId,
    count: u32,
}

/// A block's name, and where that was first used if the block is yet to come.
pub(super) type BlockNames<'s> = HashMap<&'s [u8], (BlockId, Option<usize>)>;

/// The names within one isolated op.
#[derive(Default)]
pub(super) struct Scope<'s> {
    hasher: RandomState,
    /// In order of definition, so that leaving a region drops the last ones.
    definitions: Vec<Definition>,
    /// Positions in `definitions`. Four bytes an entry keep the table in cache.
    by_name: HashTable<u32>,
    /// Stand-ins for values that are used before they are defined, with where.
    pending: HashMap<(&'s [u8], u32), (ValueId, usize)>,
    pub(super) blocks: BlockNames<'s>,
}

/// Spreads a hash over 64 bits, since the table reads both ends.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl Scope<'_> {
    pub(super) fn mark(&self) -> usize {
        self.definitions.len()
    }

    /// Forgets the values that were defined since `mark`.
    pub(super) fn unwind(&mut self, mark: usize) {
        if mark == 0 {
            self.by_name.clear();
        } else {
            for (position, definition) in self.definitions.iter().enumerate().skip(mark) {
                let entry = self
                    .by_name
                    .find_entry(widen(definition.hash), |&own| own as usize == position);
                if let Ok(entry) = entry {
                    entry.remove();
                }
            }
        }
        self.definitions.truncate(mark);
    }
}

impl<'s> Parser<'s> {
    #[inline]
    fn spelling(&self, name: OperandName) -> &'s [u8] {
        &self.text[name.offset..][..name.len as usize]
    }

    #[inline]
    fn look_up(&self, name: &[u8]) -> (u32, Option<Definition>) {
        let Scope { hasher, definitions, by_name, .. } = &self.scope;
        let hash = hasher.hash_one(name) as u32;
        let has_name = |&position: &u32| {
            let own = &definitions[position as usize];
            own.hash == hash && self.text[own.offset..][..own.len as usize] == *name
        };
        (hash, by_name.find(widen(hash), has_name).map(|&position| definitions[position as usize]))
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
        let value = match self.look_up(spelling).1 {
            Some(found) if name.index < found.count => {
                ValueId::new(found.first.index() + name.index as usize)
            }
            Some(found) => {
                let message = format_args!("{} has only {} values", shown(spelling), found.count);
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
        let (hash, earlier) = self.look_up(spelling);
        if earlier.is_some() {
            return Err(
                self.error_at(name.offset, format_args!("{} is defined twice", shown(spelling)))
            );
        }
        let Scope { definitions, by_name, pending, .. } = &mut self.scope;
        let position = definitions.len() as u32;
        definitions.push(Definition { offset: name.offset, len: name.len, hash, first, count });
        by_name.insert_unique(widen(hash), position, |&own| widen(definitions[own as usize].hash));
        for index in 0..if pending.is_empty() { 0 } else { count } {
            if let Some((stand_in, offset)) = self.scope.pending.remove(&(spelling, index)) {
                let value = self.body.value(ValueId::new(first.index() + index as usize));
                self.check_use(spelling, offset, value.ty(), self.body.value(stand_in).ty())?;
                self.body.replace_uses(stand_in, value.id());
            }
        }
        Ok(())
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
