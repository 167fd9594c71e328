//! Ops, regions and blocks.

use std::mem;
use std::ops::Range;

use foldir_ir::builtin::ModuleOp;
use foldir_ir::{BlockId, Body, Level, NewOp, Origin, Place, RegionId, Traits, Type, ValueId};

use super::{Cursor, Read, Reader};
use crate::format::{has, section, since};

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
}

/// Reads the one block that the file's top level is.
pub(super) fn read_top_level(reader: &mut Reader, mut input: Cursor) -> Read<(Body, RegionId)> {
    let (body, unannounced) = (Body::new(ModuleOp::DEF), input.rest().len());
    let mut ops = OpReader { reader, body, scope: Scope::default(), unannounced };
    let region = ops.body.add_region();
    let block = ops.body.append_block(region);
    ops.block(&mut input, block, &[])?;
    input.finish().map(|()| (ops.body, region))
}

impl OpReader<'_, '_> {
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
        self.reader.expansion.enter(Level::Whole)?;
        for &block in &blocks {
            self.block(input, block, &blocks)?;
        }
        self.reader.expansion.leave(Level::Whole);
        input.check(self.scope.undefined.is_empty(), "a region lacks some of its values")?;
        self.scope.undefined = outer;
        self.scope.values.truncate(first);
        Ok(region)
    }

    fn block(&mut self, input: &mut Cursor, block: BlockId, siblings: &[BlockId]) -> Read {
        let (ops, has_arguments) = input.flagged()?;
        if has_arguments {
            self.arguments(input, block)?;
        }
        for _ in 0..ops {
            let (mut op, parts) = self.op_without_regions(input, siblings)?;
            if parts & has::REGIONS != 0 {
                self.regions(input, &mut op)?;
            }
            let op = self.body.insert(Place::End(block), op);
            let count = self.body.op(op).results().len();
            for index in 0..count {
                let result = self.body.op(op).result_at(index).id();
                self.define(*input, result)?;
            }
        }
        Ok(())
    }

    fn arguments(&mut self, input: &mut Cursor, block: BlockId) -> Read {
        let (count, version) = (input.number()?, self.reader.version);
        for _ in 0..count {
            let (ty, has_location) =
                input.flagged_if(version >= since::OPTIONAL_ARGUMENT_LOCATIONS)?;
            let ty = self.reader.entry_at(*input, ty)?;
            let location =
                (has_location != Some(false)).then(|| self.reader.location(input)).transpose()?;
            let argument = self.body.add_argument(block, ty, Origin { offset: None, location });
            self.define(*input, argument)?;
        }
        if version >= since::USE_LIST_ORDERS && input.byte()? != 0 {
            skip_use_list_orders(input, count)?;
        }
        Ok(())
    }

    /// An op as far as its regions, and the parts that it has.
    fn op_without_regions(
        &mut self,
        input: &mut Cursor,
        siblings: &[BlockId],
    ) -> Read<(NewOp, u8)> {
        let (name, parts) = (*input.one_of(&self.reader.op_names)?, input.byte()?);
        let mut op = NewOp::new(name.def);
        op.origin.location = Some(self.reader.location(input)?);
        if parts & has::ATTRIBUTES != 0 {
            let all = self.reader.part_of(input, |all| all.as_dictionary().cloned())?;
            self.reader.set_attributes(&mut op, &all)?;
        }
        if parts & has::PROPERTIES != 0 {
            self.reader.read_properties(name, input, &mut op)?;
        }
        if parts & has::RESULTS != 0 {
            op.result_types = self.reader.type_list(input)?;
        }
        if parts & has::OPERANDS != 0 {
            op.operands = input.list(|input| self.operand(input))?;
        }
        if parts & has::SUCCESSORS != 0 {
            input.list::<_, ()>(|input| {
                input.one_of(siblings).map(|&block| op.add_successor(block))
            })?;
        }
        if parts & has::USE_LIST_ORDERS != 0 {
            skip_use_list_orders(input, op.result_types.len())?;
        }
        Ok((op, parts))
    }

    /// The file numbers values afresh in any op that uses none from outside, whatever its kind.
    fn regions(&mut self, input: &mut Cursor, op: &mut NewOp) -> Read {
        let (count, has_own_scope) = input.flagged()?;
        let has_own_body = op.def.traits.intersects(Traits::ISOLATED);
        input.check(has_own_scope || !has_own_body, "an isolated op uses values from outside")?;
        let is_section = has_own_scope && self.reader.version >= since::NESTED_SECTIONS;
        let mut nested = if is_section { input.section_of(section::IR)? } else { *input };

        let outer_scope = has_own_scope.then(|| mem::take(&mut self.scope));
        if has_own_body {
            mem::swap(&mut self.body, op.isolated_body());
        }
        for _ in 0..count {
            op.add_region(self.region(&mut nested)?);
        }
        if has_own_body {
            mem::swap(&mut self.body, op.isolated_body());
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
