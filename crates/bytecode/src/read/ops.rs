//! Ops, regions and blocks.

use std::mem;
use std::ops::Range;

use foldir_ir::builtin::ModuleOp;
use foldir_ir::source::limits::Level;
use foldir_ir::{BlockId, Body, NewOp, Origin, Place, RegionId, Traits, Type, ValueId};
use rayon::prelude::*;

use super::{Cursor, Read, Reader};
use crate::format::{has, section, since};

/// The fewest bytes of ops that are worth a thread.
const MIN_PIECE: usize = 32 << 10;
/// Several pieces for each thread even out their work.
const PIECES_PER_THREAD: usize = 8;

/// The values that the ops being read can name, by number.
#[derive(Default)]
struct Scope {
    /// A value that is used before its definition has a stand-in.
    values: Vec<Option<ValueId>>,
    /// The numbers that the innermost region has yet to define.
    undefined: Range<usize>,
}

struct OpReader<'r, 's> {
    reader: &'r mut Reader<'s>,
    body: Body,
    scope: Scope,
    /// How many more blocks and values regions may announce. Each takes at least a byte.
    unannounced: usize,
    /// Roomy bodies that functions are read into, and then moved out of.
    spares: Vec<Body>,
}

/// Reads the one block that the file's top level is.
pub(super) fn read_top_level(reader: &mut Reader, mut input: Cursor) -> Read<(Body, RegionId)> {
    let mut ops = OpReader::new(reader, input);
    let region = ops.body.add_region();
    let block = ops.body.append_block(region);
    ops.block(&mut input, block, &[])?;
    input.finish().map(|()| (ops.body, region))
}

impl<'r, 's> OpReader<'r, 's> {
    fn new(reader: &'r mut Reader<'s>, input: Cursor) -> Self {
        let (body, unannounced) = (Body::new(ModuleOp::DEF), input.rest().len());
        Self { reader, body, scope: Scope::default(), unannounced, spares: Vec::new() }
    }

    fn announced(&mut self, input: &mut Cursor) -> Read<usize> {
        let count = input.number()?;
        input.check(count <= self.unannounced, "a region is larger than the file")?;
        self.unannounced -= count;
        Ok(count)
    }

    fn region(&mut self, input: &mut Cursor) -> Read<RegionId> {
        let region = self.body.add_region();
        let blocks: Vec<_> =
            (0..self.announced(input)?).map(|_| self.body.append_block(region)).collect();
        if blocks.is_empty() {
            return Ok(region);
        }
        let first = self.scope.values.len();
        let own = first..first + self.announced(input)?;
        self.scope.values.resize(own.end, None);
        let outer = mem::replace(&mut self.scope.undefined, own);
        self.reader.allowance.expansion.enter(Level::Whole)?;
        for &block in &blocks {
            self.block(input, block, &blocks)?;
        }
        self.reader.allowance.expansion.leave(Level::Whole);
        input.check(self.scope.undefined.is_empty(), "a region lacks some of its values")?;
        self.scope.undefined = outer;
        self.scope.values.truncate(first);
        Ok(region)
    }

    fn block(&mut self, input: &mut Cursor, block: BlockId, siblings: &[BlockId]) -> Read {
        let (mut left, has_arguments) = input.flagged()?;
        if has_arguments {
            self.arguments(input, block)?;
        }
        let may_hold_functions = self.body.owner().traits.intersects(Traits::SYMBOL_TABLE);
        while left > 0 {
            let pieces = if may_hold_functions { self.pieces(*input, left) } else { Vec::new() };
            let count = pieces.iter().map(|&(_, count)| count).sum::<u64>().max(1);
            if pieces.len() > 1 {
                input.take(pieces.iter().map(|(piece, _)| piece.rest().len() as u64).sum())?;
                self.read_in_parallel(pieces, block)?;
            } else {
                (0..count).try_for_each(|_| self.append_op(input, block, siblings))?;
            }
            left -= count;
        }
        Ok(())
    }

    #[inline]
    fn append_op(&mut self, input: &mut Cursor, block: BlockId, siblings: &[BlockId]) -> Read {
        let (op, first) = (self.op(input, siblings)?, self.body.value_id_bound());
        let op = self.body.insert(Place::End(block), op);
        for index in 0..self.body.value_id_bound() - first {
            let result = self.body.op(op).result_at(index).id();
            self.define(*input, result)?;
        }
        Ok(())
    }

    /// Cuts the run of up to `limit` functions that comes next into pieces, each with its count.
    fn pieces<'i>(&self, mut input: Cursor<'i>, limit: u64) -> Vec<(Cursor<'i>, u64)> {
        let share = match input.rest().len() {
            ..MIN_PIECE => MIN_PIECE,
            len => MIN_PIECE.max(len / (rayon::current_num_threads() * PIECES_PER_THREAD)),
        };
        let (mut pieces, mut start, mut count) = (Vec::new(), input, 0);
        for _ in 0..limit {
            let Some(rest) = self.past_function(input) else { break };
            (input, count) = (rest, count + 1);
            if start.until(input).rest().len() >= share {
                pieces.push((mem::replace(&mut start, input).until(input), mem::take(&mut count)));
            }
        }
        pieces.extend((count > 0).then(|| (start.until(input), count)));
        pieces
    }

    /// What follows the next op, if that is like a function: its regions are a section of their own,
    /// and it has nothing to do with the values and blocks around it.
    fn past_function<'i>(&self, mut input: Cursor<'i>) -> Option<Cursor<'i>> {
        let (name, parts) = (input.one_of(&self.reader.tables.op_names).ok()?, input.byte().ok()?);
        let optional = parts & (has::ATTRIBUTES | has::PROPERTIES);
        let is_alone = name.def.traits.intersects(Traits::ISOLATED)
            && parts == optional | has::REGIONS
            && self.reader.tables.version >= since::NESTED_SECTIONS;
        // Its location, its optional parts and its count of regions.
        let numbers = optional.count_ones() + 2;
        let is_passed = is_alone && (0..numbers).all(|_| input.varint().is_ok());
        (is_passed && input.section().is_ok()).then_some(input)
    }

    fn read_in_parallel(&mut self, pieces: Vec<(Cursor, u64)>, block: BlockId) -> Read {
        let read = |(mut input, count): (Cursor, u64)| {
            let mut fork = self.reader.fork();
            let mut reader = OpReader::new(&mut fork, input);
            let ops: Read<Vec<_>> = (0..count).map(|_| reader.op(&mut input, &[])).collect();
            (ops, fork)
        };
        for (ops, fork) in pieces.into_par_iter().map(read).collect::<Vec<_>>() {
            ops?.into_iter().for_each(|op| _ = self.body.insert(Place::End(block), op));
            self.reader.join(fork)?;
        }
        Ok(())
    }

    fn arguments(&mut self, input: &mut Cursor, block: BlockId) -> Read {
        let (count, version) = (input.number()?, self.reader.tables.version);
        for _ in 0..count {
            let (ty, has_location) =
                input.flagged_if(version >= since::OPTIONAL_ARGUMENT_LOCATIONS)?;
            let ty: Type = *self.reader.entry_at(*input, ty)?;
            let origin = if has_location == Some(false) {
                Origin::default()
            } else {
                self.reader.origin(input)?
            };
            let argument = self.body.add_argument(block, ty, origin);
            self.define(*input, argument)?;
        }
        if version >= since::USE_LIST_ORDERS && input.byte()? != 0 {
            skip_use_list_orders(input, count)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn op(&mut self, input: &mut Cursor, siblings: &[BlockId]) -> Read<NewOp> {
        let (name, parts) = (input.one_of(&self.reader.tables.op_names)?, input.byte()?);
        let mut op = NewOp::new(name.def);
        op.origin = self.reader.origin(input)?;
        if parts & has::ATTRIBUTES != 0 {
            self.reader.read_attributes(input, &mut op)?;
        }
        if parts & has::PROPERTIES != 0 {
            self.reader.read_properties(name, input, &mut op)?;
        }
        if parts & has::RESULTS != 0 {
            for _ in 0..input.varint()? {
                op.result_types.push(self.reader.entry(input)?);
            }
        }
        if parts & has::OPERANDS != 0 {
            for _ in 0..input.varint()? {
                op.operands.push(self.operand(input)?);
            }
        }
        if parts & has::SUCCESSORS != 0 {
            input.list::<_, ()>(|input| {
                input.one_of(siblings).map(|&block| op.add_successor(block))
            })?;
        }
        if parts & has::USE_LIST_ORDERS != 0 {
            skip_use_list_orders(input, op.result_types.len())?;
        }
        if parts & has::REGIONS != 0 {
            self.regions(input, &mut op)?;
        }
        Ok(op)
    }

    /// The file numbers values afresh in any op that uses none from outside, whatever its kind.
    fn regions(&mut self, input: &mut Cursor, op: &mut NewOp) -> Read {
        let (count, has_own_scope) = input.flagged()?;
        let has_own_body = op.def.traits.intersects(Traits::ISOLATED);
        input.check(has_own_scope || !has_own_body, "an isolated op uses values from outside")?;
        let is_section = has_own_scope && self.reader.tables.version >= since::NESTED_SECTIONS;
        let mut nested = if is_section { input.section_of(section::IR)? } else { *input };

        let outer_scope = has_own_scope.then(|| mem::take(&mut self.scope));
        let outer_body = has_own_body.then(|| {
            let spare = self.spares.pop().filter(|spare| spare.owner() == op.def);
            mem::replace(&mut self.body, spare.unwrap_or_else(|| Body::new(op.def)))
        });
        for _ in 0..count {
            op.add_region(self.region(&mut nested)?);
        }
        if let Some(outer) = outer_body {
            op.isolated_body().take_contents(&mut self.body);
            self.spares.push(mem::replace(&mut self.body, outer));
        }
        if let Some(outer) = outer_scope {
            self.scope = outer;
        }
        if is_section {
            return nested.finish();
        }
        *input = nested;
        Ok(())
    }

    #[inline]
    fn operand(&mut self, input: &mut Cursor) -> Read<ValueId> {
        let number: usize = input.number()?;
        let value = self
            .scope
            .values
            .get_mut(number)
            .ok_or_else(|| input.corrupt("a value is not defined"))?;
        Ok(*value.get_or_insert_with(|| self.body.add_pending_value(Type::NONE)))
    }

    #[inline]
    fn define(&mut self, input: Cursor, value: ValueId) -> Read {
        let number = self
            .scope
            .undefined
            .next()
            .ok_or_else(|| input.corrupt("a region has too many values"))?;
        if let Some(stand_in) = self.scope.values[number].replace(value) {
            self.body.replace_uses(stand_in, value);
        }
        Ok(())
    }
}

/// Passes over the orders of the uses of some of `values` results or arguments.
fn skip_use_list_orders(input: &mut Cursor, values: usize) -> Read {
    let has_choice = values > 1;
    for _ in 0..if has_choice { input.varint()? } else { 1 } {
        if has_choice {
            input.varint()?;
        }
        (0..input.flagged()?.0).try_for_each(|_| input.varint().map(drop))?;
    }
    Ok(())
}
