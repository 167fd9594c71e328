//! Ops, regions and blocks.

use std::mem;

use smallvec::SmallVec;

use super::ahead::ReadAhead;
use super::scope::Scope;
use super::{Argument, OperandName, Parsed, Parser, shown};
use crate::text::renamed;
use crate::{BlockId, Body, Diagnostic, NewOp, OpDef, Place, RegionId, Traits, ValueId, Version};

impl Parser<'_> {
    /// An op with its results' names, at the end of `block`.
    pub(super) fn op(&mut self, block: BlockId) -> Parsed {
        let start = self.at;
        let mut names = SmallVec::<[(OperandName, u32); 2]>::new();
        if self.peek() == b'%' {
            self.separated(|parser| {
                let name = parser.value_name()?;
                let count = if parser.eat(":") { parser.integer()? } else { 1 };
                names.push((name, count));
                if count > 0 {
                    Ok(())
                } else {
                    Err(parser.error_at(start, "a name needs a result"))
                }
            })?;
            self.expect("=")?;
        }
        let (offset, is_generic) = (self.at, self.peek() == b'"');
        let def = if is_generic { self.generic_name()? } else { self.op_name()? };
        let mut op = NewOp::new(def);
        op.origin.offset = Some(offset);
        if def.traits.intersects(Traits::SINCE_24)
            || (def.traits.intersects(Traits::CUSTOM_SINCE_24) && !is_generic)
        {
            self.tell_version(Version::Llvm24, offset);
        }
        if is_generic { self.generic_op(&mut op) } else { self.custom_op(&mut op) }?;
        op.origin.location = self.trailing_location()?;
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        if named != 0 && named != op.result_types.len() {
            let (name, count) = (op.def.name, op.result_types.len());
            return Err(
                self.error_at(start, format_args!("'{name}' has {count} results, not {named}"))
            );
        }
        let mut next = self.body.value_id_bound();
        let id = self.body.insert_taking(Place::End(block), &mut op);
        if !def.regions.is_empty() && !is_generic && !def.traits.intersects(Traits::ISOLATED) {
            self.body.build_implied_region(id).map_err(|why| self.body.op(id).error(why))?;
        }
        for &(name, count) in &names {
            self.define(name, ValueId::new(next), count)?;
            next += count as usize;
        }
        Ok(())
    }

    fn generic_name(&mut self) -> Parsed<&'static OpDef> {
        let (start, name) = (self.at, self.string_bytes()?);
        self.registry.op_or_undeclared(&name).map_err(|why| {
            self.error_at(start, renamed::advice_on_op(&name, self.registry).unwrap_or(why))
        })
    }

    /// The name of an op, as custom syntax spells it.
    #[inline]
    pub fn op_name(&mut self) -> Parsed<&'static OpDef> {
        let name = self.peek_keyword();
        let in_default_dialect = || {
            let mut full = SmallVec::<[u8; 64]>::from_slice(self.default_dialect.as_bytes());
            full.push(b'.');
            full.extend_from_slice(name);
            self.registry.op(&full).filter(|_| !name.contains(&b'.'))
        };
        let def = self.registry.op(name).or_else(in_default_dialect);
        let def = def.ok_or_else(|| self.unknown_custom_op(name))?;
        self.advance(name.len());
        Ok(def)
    }

    #[cold]
    fn unknown_custom_op(&self, name: &[u8]) -> Diagnostic {
        let dialect =
            name.split(|&byte| byte == b'.').next().and_then(|own| self.registry.dialect(own));
        match name {
            _ if let Some(advice) = renamed::advice_on_op(name, self.registry) => {
                self.error(advice)
            }
            [] if self.peek().is_ascii_graphic() => self.error("expected an op"),
            [] => self.expected("an op"),
            _ if !name.contains(&b'.') || dialect.is_some_and(|dialect| !dialect.is_partial) => {
                self.error(format_args!("there is no op called '{}' here", shown(name)))
            }
            _ => self.error(format_args!(
                "foldir does not know the custom syntax of '{}'; \
                 print the file with --mlir-print-op-generic to have it pass through",
                shown(name)
            )),
        }
    }

    #[inline]
    fn custom_op(&mut self, op: &mut NewOp) -> Parsed {
        let def = op.def;
        let outer = mem::replace(&mut self.default_dialect, def.default_dialect);
        let parsed = match (def.parse, def.compiled_format()) {
            (Some(parse), _) => parse(self, op),
            (None, Some(format)) => format.parse(self, op),
            (None, None) => {
                let message =
                    format_args!("'{0}' has no custom syntax; write it as \"{0}\"(…)", def.name);
                Err(self.error_at(op.origin.offset.unwrap_or(self.at), message))
            }
        };
        self.default_dialect = outer;
        parsed
    }

    /// What follows the name in generic syntax.
    pub(crate) fn generic_op(&mut self, op: &mut NewOp) -> Parsed {
        let operands = self.enclosed("(", ")", Self::operands)?;
        if self.is_at("[") {
            self.enclosed("[", "]", |parser| parser.separated(|parser| parser.successor(op)))?;
        }
        if self.eat("<") {
            if op.def.is_registered() {
                self.op_attributes(op, true)?;
            } else {
                op.set_slot(0, Some(self.attribute()?));
            }
            self.expect(">")?;
        }
        if self.is_at("(") {
            self.enclosed("(", ")", |parser| parser.separated(|parser| parser.region(op, &[])))?;
        }
        if self.is_at("{") {
            // A property outranks an entry of the dictionary with its name.
            let slots = 0..op.def.slot_count();
            let given =
                Vec::from_iter(slots.filter_map(|slot| Some((slot, op.slot(slot)?.clone()))));
            self.attribute_dict(op)?;
            given.into_iter().for_each(|(slot, value)| op.set_slot(slot, Some(value)));
        }
        self.expect(":")?;
        let (inputs, results) = self.signature()?;
        op.result_types.extend_from_slice(&results);
        self.add_operands(op, &operands, &inputs)
    }

    /// `{ … }` as the next region of `op`. Any `arguments` are those of its entry block.
    pub fn region(&mut self, op: &mut NewOp, arguments: &[Argument]) -> Parsed {
        let read = |parser: &mut Self| parser.nested(|parser| parser.blocks(arguments));
        let region = if op.def.traits.intersects(Traits::ISOLATED) {
            let (scope, body) =
                self.spares.pop().unwrap_or_else(|| (Scope::default(), Body::new(op.def)));
            let (outer_scope, outer_body) =
                (mem::replace(&mut self.scope, scope), mem::replace(&mut self.body, body));
            if !op.regions().is_empty() {
                self.body.take_contents(op.isolated_body());
            }
            let region = read(self)?;
            self.check_all_defined()?;
            op.isolated_body().take_contents(&mut self.body);
            self.spares.push((
                mem::replace(&mut self.scope, outer_scope),
                mem::replace(&mut self.body, outer_body),
            ));
            region
        } else {
            read(self)?
        };
        op.add_region(region);
        Ok(())
    }

    /// Gives `op` a region without blocks, where its syntax leaves one out.
    pub fn empty_region(&mut self, op: &mut NewOp) {
        let region = self.body_of_regions(op).add_region();
        op.add_region(region);
    }

    /// Gives the last region of `op` a block if it has none, and that block the op's implicit
    /// terminator, if it has one and the block lacks a terminator.
    pub fn complete_region(&mut self, op: &mut NewOp) {
        let Some(&region) = op.regions().last() else { return };
        let (terminator, origin) = (op.def.implicit_terminator, op.origin.clone());
        let body = self.body_of_regions(op);
        let block = body.region(region).blocks().last().map(BlockId::from);
        let block = block.unwrap_or_else(|| body.append_block(region));
        if let Some(def) = terminator
            && !body.block(block).last_op().is_some_and(|last| last.has(Traits::TERMINATOR))
        {
            let mut terminator = NewOp::new(def);
            terminator.origin = origin;
            for _ in def.regions.iter().filter(|region| !region.is_variadic) {
                let region = body.add_region();
                body.append_block(region);
                terminator.add_region(region);
            }
            body.insert(Place::End(block), terminator);
        }
    }

    fn body_of_regions<'b>(&'b mut self, op: &'b mut NewOp) -> &'b mut Body {
        if op.def.traits.intersects(Traits::ISOLATED) { op.isolated_body() } else { &mut self.body }
    }

    fn blocks(&mut self, arguments: &[Argument]) -> Parsed<RegionId> {
        self.expect("{")?;
        let region = self.body.add_region();
        let (mark, outer_blocks) = (self.scope.values.mark(), mem::take(&mut self.scope.blocks));
        if !arguments.is_empty() && self.peek() == b'^' {
            return Err(self.error("the op has named this block's arguments, so it takes no label"));
        }
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            let entry = self.body.append_block(region);
            arguments.iter().try_for_each(|argument| self.add_argument(entry, argument.clone()))?;
            self.ops(entry)?;
        }
        while !self.eat("}") {
            let block = self.label(region)?;
            self.ops(block)?;
        }
        self.check_blocks_defined()?;
        self.scope.blocks = outer_blocks;
        self.scope.values.unwind(mark);
        Ok(region)
    }

    pub(super) fn check_blocks_defined(&self) -> Parsed {
        let undefined =
            self.scope.blocks.iter().filter_map(|(name, (_, used))| Some(((*used)?, name)));
        undefined.min().map_or(Ok(()), |(offset, name)| {
            Err(self.error_at(offset, format_args!("this region has no block {}", shown(name))))
        })
    }

    #[inline]
    fn ops(&mut self, block: BlockId) -> Parsed {
        let mut ahead = ReadAhead::new(block, self.at);
        while !matches!(self.peek(), b'^' | b'}') {
            if self.is_at_end() {
                return Err(self.expected("'}'"));
            }
            self.op_and_ahead(&mut ahead)?;
        }
        Ok(())
    }

    /// `^name(%argument: type):`
    fn label(&mut self, region: RegionId) -> Parsed<BlockId> {
        let (start, name) = (self.at, self.sigil_name(b'^', "a block")?);
        let fresh = || (self.body.add_block(), Some(start));
        let (block, is_awaited) = self.scope.blocks.entry(name).or_insert_with(fresh);
        let block = *block;
        if is_awaited.take().is_none() {
            return Err(self.error_at(start, format_args!("{} is defined twice", shown(name))));
        }
        self.body.place_block(block, region, None);
        if self.is_at("(") {
            self.delimited("(", ")", |parser| {
                let argument = parser.typed_argument(|_| Ok(()))?;
                parser.add_argument(block, argument)
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    fn add_argument(&mut self, block: BlockId, argument: Argument) -> Parsed {
        let Argument { name, ty, origin } = argument;
        let value = self.body.add_argument(block, ty, origin);
        self.define(name, value, 1)
    }
}
