//! Ops, regions and blocks.

use foldir_ir::{Attribute, AttributeSlot, Block, Body, NativeFlag, Op, Region};
use smallvec::SmallVec;

use super::Writer;
use super::output::Output;
use crate::format::{has, property_order, section};

/// The numbers of the values and blocks of one body.
#[derive(Default)]
struct Numbers {
    values: Vec<u32>,
    /// Each block's number, and how many ops it has.
    blocks: Vec<(u32, u32)>,
    /// The first number that the regions around the current op have not taken.
    next_value: u32,
}

struct OpWriter<'w, 'm> {
    writer: &'w mut Writer<'m>,
    numbers: Numbers,
    spare_numbers: Vec<Numbers>,
}

impl Writer<'_> {
    /// The block that holds `module` and nothing else.
    pub(super) fn top_level(&mut self, module: Op) -> Output {
        let (mut out, numbers, spare_numbers): (Output, _, _) = Default::default();
        out.flagged(1, false);
        OpWriter { writer: self, numbers, spare_numbers }.op(module, &mut out);
        out
    }

    /// The number of an entry in the op's own layout, since MLIR finds no native property by name.
    fn native_properties(&mut self, op: Op) -> u64 {
        let (def, mut entry) = (op.def(), Output::default());
        for slot in property_order(def) {
            let (Some(declared), value) = (def.attributes.get(slot), op.slot(slot)) else {
                continue;
            };
            match (&declared.constraint, value) {
                (own, _) if own.is_native => entry.byte(NativeFlag::read(value).into()),
                (own, Some(value)) if own.is_required => entry.varint(self.attribute(value)),
                (_, Some(value)) => entry.flagged(self.attribute(value), true),
                (_, None) => entry.varint(0),
            }
        }
        if def.segments_slot().is_some() {
            entry.flagged(def.operands.len() as u64, false);
            (0..def.operands.len()).for_each(|group| entry.count(op.operand_group(group).len()));
        }
        self.properties.number(&entry.own_bytes().to_vec())
    }

    fn slot_name(&mut self, op: Op, slot: usize) -> u64 {
        self.slot_names.get(&(op.def(), slot)).copied().unwrap_or_else(|| {
            let number = self.name(&op.def().slot_name(slot).into());
            self.slot_names.insert((op.def(), slot), number);
            number
        })
    }
}

impl OpWriter<'_, '_> {
    fn op(&mut self, op: Op, out: &mut Output) {
        let (attributes, properties) = self.attributes_and_properties(op);
        let parts = [
            (has::ATTRIBUTES, attributes.is_some()),
            (has::PROPERTIES, properties.is_some()),
            (has::RESULTS, op.results().len() > 0),
            (has::OPERANDS, !op.operands().is_empty()),
            (has::SUCCESSORS, op.successors().len() > 0),
            (has::REGIONS, op.has_regions()),
        ];
        let parts = parts.into_iter().filter(|part| part.1).map(|part| part.0).sum();
        out.varint(self.writer.op_names.number(&op.def()));
        out.byte(parts);
        out.varint(self.writer.origin(&op.origin()));
        attributes.into_iter().chain(properties).for_each(|number| out.varint(number));
        if parts & has::RESULTS != 0 {
            out.list(op.results().map(|result| self.writer.ty(result.ty())));
        }
        if parts & has::OPERANDS != 0 {
            out.list(op.operands().ids().map(|value| self.numbers.values[value.index()].into()));
        }
        if parts & has::SUCCESSORS != 0 {
            out.list(op.successors().map(|block| self.numbers.blocks[block.id().index()].0.into()));
        }
        if parts & has::REGIONS != 0 {
            out.flagged(op.regions().len() as u64, op.isolated_body().is_some());
            match op.isolated_body() {
                Some(body) => self.isolated_regions(body, out),
                None => op.regions().for_each(|region| self.region(region, out)),
            }
        }
    }

    fn isolated_regions(&mut self, body: &Body, out: &mut Output) {
        let mut own = self.spare_numbers.pop().unwrap_or_default();
        own.values.resize(body.value_id_bound(), 0);
        own.blocks.resize(body.block_id_bound(), (0, 0));
        let outer = std::mem::replace(&mut self.numbers, own);
        out.byte(section::IR);
        out.sized(|out| body.regions().for_each(|region| self.region(region, out)));
        self.spare_numbers.push(std::mem::replace(&mut self.numbers, outer));
    }

    /// MLIR sorts the attributes of an op that it knows into properties by their names.
    #[inline]
    fn attributes_and_properties(&mut self, op: Op) -> (Option<u64>, Option<u64>) {
        let (writer, discardable) = (&mut *self.writer, op.discardable());
        let (mut declared, mut properties) = (SmallVec::<[[u64; 2]; 6]>::new(), None);
        match op.slot(0) {
            _ if op.def().attributes.iter().any(|own| own.constraint.is_native) => {
                properties = Some(writer.native_properties(op));
            }
            _ if op.def().is_registered() => {
                for (slot, value) in op.slots().iter().enumerate() {
                    let Some(value) = value else { continue };
                    declared.push([writer.slot_name(op, slot), writer.attribute(value)]);
                }
            }
            // A tool that knows the op would read an entry of properties in the op's own layout.
            Some(Attribute::Dictionary(own)) => {
                return (Some(writer.merged_dictionary(own, discardable)), None);
            }
            Some(own) => {
                let mut entry = Output::default();
                entry.varint(writer.attribute(own));
                properties = Some(writer.properties.number(&entry.own_bytes().to_vec()));
            }
            None => {}
        }
        // Of two attributes with one name, the declared one counts.
        let is_hidden =
            |name: &[u8]| op.def().slot_named(name).and_then(|own| op.slot(own)).is_some();
        let attributes = match discardable {
            [] if declared.is_empty() => None,
            _ if discardable.iter().any(|(name, _)| is_hidden(name)) => {
                let others = discardable.iter().filter(|(name, _)| !is_hidden(name));
                Some(writer.dictionary(&declared, &Vec::from_iter(others.cloned())))
            }
            _ => Some(writer.dictionary(&declared, discardable)),
        };
        (attributes, properties)
    }

    fn region(&mut self, region: Region, out: &mut Output) {
        out.count(region.blocks().count());
        if region.is_empty() {
            return;
        }
        let first = self.numbers.next_value;
        for (block, number) in region.blocks().zip(0..) {
            let (numbers, mut count) = (&mut self.numbers, 0);
            let results = block.ops().inspect(|_| count += 1).flat_map(Op::results);
            block.arguments().chain(results).for_each(|value| {
                numbers.values[value.id().index()] = numbers.next_value;
                numbers.next_value += 1;
            });
            numbers.blocks[block.id().index()] = (number, count);
        }
        out.varint((self.numbers.next_value - first).into());
        region.blocks().for_each(|block| self.block(block, out));
        self.numbers.next_value = first;
    }

    fn block(&mut self, block: Block, out: &mut Output) {
        let arguments = block.arguments();
        out.flagged(self.numbers.blocks[block.id().index()].1.into(), arguments.len() > 0);
        if arguments.len() > 0 {
            out.count(arguments.len());
            for (index, argument) in arguments.enumerate() {
                out.flagged(self.writer.ty(argument.ty()), true);
                out.varint(self.writer.origin(block.argument_origin(index)));
            }
            let has_use_list_orders = false;
            out.byte(has_use_list_orders.into());
        }
        block.ops().for_each(|op| self.op(op, out));
    }
}
