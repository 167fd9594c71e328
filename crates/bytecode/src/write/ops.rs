//! Ops, regions and blocks.

use foldir_ir::{Attribute, Block, Body, Dictionary, Op, Origin, Region};

use super::Writer;
use super::output::Output;
use crate::format::{has, section};

/// The numbers of the values and blocks of one body.
#[derive(Default)]
struct Numbers {
    values: Vec<u32>,
    blocks: Vec<u32>,
    /// The first number that the regions around the current op have not taken.
    next_value: u32,
}

impl Numbers {
    fn for_body(body: &Body) -> Self {
        let (values, blocks) = (vec![0; body.value_id_bound()], vec![0; body.block_id_bound()]);
        Self { values, blocks, next_value: 0 }
    }
}

impl Writer<'_> {
    /// The block that holds `module` and nothing else.
    pub(super) fn top_level(&mut self, module: Op) -> Output {
        let mut out = Output::default();
        out.flagged(1, false);
        self.op(module, &mut Numbers::default(), &mut out);
        out
    }

    fn origin(&mut self, origin: &Origin) -> u64 {
        self.location(&origin.to_location(self.file))
    }

    fn op(&mut self, op: Op, numbers: &mut Numbers, out: &mut Output) {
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
        out.varint(self.op_names.number(&op.def()));
        out.byte(parts);
        out.varint(self.origin(&op.origin()));
        attributes.into_iter().chain(properties).for_each(|number| out.varint(number));
        if parts & has::RESULTS != 0 {
            out.list(op.results().map(|result| self.types.number(&result.ty())));
        }
        if parts & has::OPERANDS != 0 {
            out.list(op.operands().ids().map(|value| numbers.values[value.index()].into()));
        }
        if parts & has::SUCCESSORS != 0 {
            out.list(op.successors().map(|block| numbers.blocks[block.id().index()].into()));
        }
        if parts & has::REGIONS != 0 {
            out.flagged(op.regions().len() as u64, op.isolated_body().is_some());
            let Some(body) = op.isolated_body() else {
                return op.regions().for_each(|region| self.region(region, numbers, out));
            };
            let (mut numbers, mut nested) = (Numbers::for_body(body), Output::default());
            op.regions().for_each(|region| self.region(region, &mut numbers, &mut nested));
            out.section(section::IR, nested);
        }
    }

    /// MLIR sorts the attributes of an op that it knows into properties by their names.
    fn attributes_and_properties(&mut self, op: Op) -> (Option<u64>, Option<u64>) {
        let (def, mut named, mut properties) = (op.def(), Vec::new(), None);
        match op.slot(0) {
            _ if def.is_registered() => {
                named.extend(op.slots().iter().enumerate().filter_map(|(slot, value)| {
                    value.clone().map(|value| (def.slot_name(slot).into(), value))
                }))
            }
            Some(Attribute::Dictionary(own))
                if self.registry.is_known_to_mlir(def.name.as_bytes()) =>
            {
                named.extend_from_slice(own);
            }
            Some(own) => {
                let attribute = self.attribute(own);
                properties = Some(self.properties.number(&attribute));
            }
            None => {}
        }
        named.extend_from_slice(op.discardable());
        let named =
            (!named.is_empty()).then(|| Attribute::Dictionary(Dictionary::from_iter(named)));
        (named.map(|named| self.attribute(&named)), properties)
    }

    fn region(&mut self, region: Region, numbers: &mut Numbers, out: &mut Output) {
        out.count(region.blocks().count());
        if region.is_empty() {
            return;
        }
        let first = numbers.next_value;
        for (block, number) in region.blocks().zip(0..) {
            numbers.blocks[block.id().index()] = number;
            for value in block.arguments().chain(block.ops().flat_map(Op::results)) {
                numbers.values[value.id().index()] = numbers.next_value;
                numbers.next_value += 1;
            }
        }
        out.varint((numbers.next_value - first).into());
        region.blocks().for_each(|block| self.block(block, numbers, out));
        numbers.next_value = first;
    }

    fn block(&mut self, block: Block, numbers: &mut Numbers, out: &mut Output) {
        let arguments = block.arguments();
        out.flagged(block.ops().count() as u64, arguments.len() > 0);
        if arguments.len() > 0 {
            out.count(arguments.len());
            for (index, argument) in arguments.enumerate() {
                out.flagged(self.types.number(&argument.ty()), true);
                out.varint(self.origin(block.argument_origin(index)));
            }
            let has_use_list_orders = false;
            out.byte(has_use_list_orders.into());
        }
        block.ops().for_each(|op| self.op(op, numbers, out));
    }
}
