//! Ops, regions and blocks.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::names::{Name, Names};
use super::{Hole, Printer};
use crate::define::group_range;
use crate::{
    Attribute, Block, DYNAMIC, DerivedAttribute, Op, Region, Text, Traits, Value, Version,
};

/// How the attributes that an op's syntax does not name are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DictionaryStyle {
    /// ` {name = value}`
    Plain,
    /// ` attributes {name = value}`
    WithKeyword,
    /// Like `Plain`, with each declared enumeration as its bare case.
    WithBareEnums,
}

/// What a region spells out of its entry block.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// Its label, if it has arguments.
    pub entry_arguments: bool,
    /// Its terminator.
    pub terminator: bool,
}

/// An attribute of an op: its name, its value, and its slot if it is declared.
type Entry<'a> = (&'a [u8], Cow<'a, Attribute>, Option<usize>);

impl Printer<'_> {
    #[inline]
    fn names(&self) -> &Names {
        self.names.as_deref().expect("values are printed within their body")
    }

    /// Writes the name of a value.
    #[inline]
    pub fn value(&mut self, value: Value<'_>) {
        self.value_name(value);
        if let Name::Member(_) | Name::WordMember(_) = self.names().of_value(value) {
            self.text("#");
            self.integer(value.position().unwrap_or(0) - self.namesakes(value).start);
        }
    }

    /// The positions of the results that share the name of `value`, which is one of several.
    fn namesakes(&self, value: Value<'_>) -> Range<usize> {
        let (Some(op), Some(position)) = (value.defining_op(), value.position()) else {
            return 0..0;
        };
        let (groups, count) = (op.def().results, op.results().len());
        let mut ranges = (0..groups.len()).map(|group| group_range(groups, group, count));
        match self.names().of_value(value) {
            Name::WordMember(_) => ranges.find(|range| range.contains(&position)).unwrap_or(0..0),
            _ => 0..count,
        }
    }

    #[inline]
    fn value_name(&mut self, value: Value<'_>) {
        self.text("%");
        match self.names().of_value(value) {
            Name::Number(number) | Name::Member(number) => self.integer(number),
            Name::Argument(number) => self.list("arg", "", [number], Self::integer),
            Name::Word(word) | Name::WordMember(word) => {
                let names = self.names.as_deref().map(|names| names.word(word));
                self.chunk.text.extend_from_slice(names.unwrap_or_default());
            }
        }
    }

    /// Writes the names of values, with commas between them.
    #[inline]
    pub fn values<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) {
        self.separated(values, Self::value);
    }

    /// A list such as `[%a, 4]`, where each [`DYNAMIC`] in `numbers` is the next of `values`.
    pub fn index_list<'a>(
        &mut self,
        open: &str,
        close: &str,
        mut values: impl Iterator<Item = Value<'a>>,
        numbers: &[i64],
    ) {
        self.list(open, close, numbers, |printer, &number| {
            match (number == DYNAMIC).then(|| values.next()) {
                Some(Some(value)) => printer.value(value),
                _ => printer.integer(number),
            }
        });
    }

    /// `(%a = %x, %b = %y)`
    pub fn assignments<'a>(
        &mut self,
        arguments: impl Iterator<Item = Value<'a>>,
        values: impl Iterator<Item = Value<'a>>,
    ) {
        self.list("(", ")", arguments.zip(values), |printer, (argument, value)| {
            printer.value(argument);
            printer.text(" = ");
            printer.value(value);
        });
    }

    /// `^bb1`
    pub fn block_name(&mut self, block: Block<'_>) {
        self.text("^bb");
        self.integer(self.names().of_block(block));
    }

    /// `%name: type`, then whatever `between` writes, then the location if that is wanted.
    pub fn typed_argument(
        &mut self,
        block: Block<'_>,
        index: usize,
        between: impl FnOnce(&mut Self),
    ) {
        let argument = block.argument(index);
        self.value(argument);
        self.text(": ");
        self.ty(argument.ty());
        // MLIR does not look here for what to give an alias.
        self.borrows_aliases = true;
        between(self);
        self.borrows_aliases = false;
        if self.options.locations {
            let location = block.argument_origin(index).to_location(self.file);
            // MLIR numbers an alias for it, though it does not use that here.
            self.mention(Attribute::Location(location.clone()), false);
            self.list(" loc(", ")", [&location], Self::location_in_full);
        }
    }

    /// Writes the attributes of `op`, unless there are none, but for those named in `spelled` and
    /// those that have their default.
    #[inline]
    pub fn attribute_dict(&mut self, op: Op<'_>, style: DictionaryStyle, spelled: &[&str]) {
        if op.slots().is_empty() && op.discardable().is_empty() {
            return;
        }
        let def = op.def();
        let is_shown = |(name, value, slot): &Entry<'_>| {
            !spelled.iter().any(|spelled| spelled.as_bytes() == *name)
                && !slot.is_some_and(|slot| {
                    Some(slot) == def.segments_slot() || def.is_default(slot, value)
                })
        };
        let mut entries: SmallVec<[_; 8]> =
            declared(op).chain(discardable(op)).filter(is_shown).collect();
        if entries.is_empty() {
            return;
        }
        entries.sort_by_key(|entry| entry.0);
        let open = if style == DictionaryStyle::WithKeyword { " attributes {" } else { " {" };
        self.list(open, "}", entries, |printer, (name, value, slot)| {
            match slot.and_then(|slot| def.attributes[slot].constraint.enumeration) {
                Some(cases) if style == DictionaryStyle::WithBareEnums => {
                    printer.bytes(name);
                    printer.text(" = ");
                    printer.enum_cases(cases, &value);
                }
                _ => printer.entry(name, &value),
            }
        });
    }

    /// Writes those attributes of `op` that `is_shown` accepts, if any, defaults too.
    pub fn all_attributes(&mut self, op: Op<'_>, is_shown: impl Fn(&Attribute) -> bool) {
        let all = declared(op).chain(discardable(op));
        let mut entries = Vec::from_iter(all.filter(|entry| is_shown(&entry.1)));
        entries.sort_by_key(|entry| entry.0);
        if !entries.is_empty() {
            self.list(" {", "}", entries, |printer, (name, value, _)| printer.entry(name, &value));
        }
    }

    /// Has `print` write lines that are indented one level more.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    pub(super) fn op(&mut self, op: Op<'_>) {
        // The location is written last, but its alias is numbered first.
        let location = self.options.locations.then(|| op.origin().to_location(self.file));
        if let Some(location) = &location {
            self.mention(Attribute::Location(location.clone()), true);
        }
        self.results(op);
        self.unnamed_op(op);
        if let Some(location) = location {
            self.text(" loc(");
            if self.options.local_scope {
                self.location_in_full(&location);
            } else {
                self.hole(Hole::Alias(Attribute::Location(location)));
            }
            self.text(")");
        }
    }

    /// Writes an op without the names of its results, and without its location.
    #[inline]
    pub fn unnamed_op(&mut self, op: Op<'_>) {
        let def = op.def();
        let is_custom = !self.options.generic
            && (self.version >= Version::Llvm24 || !op.has(Traits::CUSTOM_SINCE_24));
        let inner_names = op.isolated_body().map(|body| {
            op.prefetch_siblings();
            let start = self.names.as_ref().map(|names| names.start_inside(op));
            Arc::new(Names::new(body, start.unwrap_or_default(), self.options.generic))
        });
        let outer_names = inner_names.map(|names| self.names.replace(names));
        let outer_dialect = mem::replace(&mut self.default_dialect, def.default_dialect);
        match (def.print, def.compiled_format()) {
            (Some(print), _) if is_custom => {
                self.custom_name(def.name, outer_dialect);
                print(op, self);
            }
            (None, Some(format)) if is_custom => {
                self.custom_name(def.name, outer_dialect);
                format.print(op, self);
            }
            _ => {
                self.string(def.name.as_bytes());
                self.generic_op(op);
            }
        }
        self.default_dialect = outer_dialect;
        if let Some(names) = outer_names {
            self.names = names;
        }
    }

    #[inline]
    fn results(&mut self, op: Op<'_>) {
        let (mut position, count) = (0, op.results().len());
        while position < count {
            let result = op.result_at(position);
            self.value_name(result);
            position += 1;
            if let Name::Member(_) | Name::WordMember(_) = self.names().of_value(result) {
                let namesakes = self.namesakes(result);
                self.list(":", "", [namesakes.len()], Self::integer);
                position = position.max(namesakes.end);
            }
            if position < count { self.text(", ") } else { self.text(" = ") }
        }
    }

    #[inline]
    fn custom_name(&mut self, name: &str, default_dialect: &str) {
        let short = name.strip_prefix(default_dialect).and_then(|rest| rest.strip_prefix('.'));
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name));
    }

    /// Writes what follows the name in generic syntax.
    pub(crate) fn generic_op(&mut self, op: Op<'_>) {
        let first_mention = self.mentions.len();
        self.list("(", ")", op.operands(), Self::value);
        if op.successors().len() > 0 {
            self.list("[", "]", op.successors(), Self::block_name);
        }
        let entry = |printer: &mut Self, (name, value, _): Entry<'_>| printer.entry(name, &value);
        let mut properties = declared(op).peekable();
        if properties.peek().is_some() {
            self.list(" <{", "}>", properties, entry);
        } else if let Some(properties) = op.slot(0) {
            self.list(" <", ">", [properties], Self::attribute);
        }
        let in_properties = self.mentions.len() - first_mention;
        if op.has_regions() {
            let style = RegionStyle { entry_arguments: true, terminator: true };
            self.list(" (", ")", op.regions(), |printer, region| {
                printer.any_region(region, style, true)
            });
        }
        let before_dictionary = self.mentions.len();
        if let Some(DerivedAttribute { name, value }) = op.interface::<DerivedAttribute>() {
            let derived = (name.as_bytes(), Cow::Owned(value(op)), None);
            let mut entries = Vec::from_iter(discardable(op).chain([derived]));
            entries.sort_by_key(|entry| entry.0);
            self.list(" {", "}", entries, entry);
        } else if !op.discardable().is_empty() {
            self.list(" {", "}", discardable(op), entry);
        }
        let in_dictionary = self.mentions.len() - before_dictionary;
        self.text(" : ");
        self.signature(op.operands().types(), op.results().map(Value::ty));
        // MLIR numbers the aliases in regions first, then those in types, then those in attributes.
        self.mentions[before_dictionary..].rotate_left(in_dictionary);
        let before_dictionary = self.mentions.len() - in_dictionary;
        self.mentions[first_mention..before_dictionary].rotate_left(in_properties);
    }

    /// `{ … }`
    pub fn region(&mut self, region: Region<'_>, style: RegionStyle) {
        self.any_region(region, style, false);
    }

    fn any_region(&mut self, region: Region<'_>, style: RegionStyle, shows_empty_block: bool) {
        self.text("{");
        for block in region.blocks() {
            let has_label = !block.is_entry()
                || (style.entry_arguments && block.arguments().len() > 0)
                || (shows_empty_block && block.first_op().is_none());
            if has_label {
                self.label(block);
            }
            let is_hidden = |last: &Op<'_>| {
                block.is_entry() && !style.terminator && last.has(Traits::TERMINATOR)
            };
            let hidden = block.last_op().filter(is_hidden);
            self.indented(|printer| printer.ops(block, hidden));
        }
        self.newline(0);
        self.text("}");
    }

    fn ops(&mut self, block: Block<'_>, hidden: Option<Op<'_>>) {
        match block.runs_for_threads() {
            Some(runs) => self.in_parallel(runs, |printer, run| printer.lines(run, hidden)),
            None => self.lines(block.ops(), hidden),
        }
    }

    fn lines<'a>(&mut self, ops: impl Iterator<Item = Op<'a>>, hidden: Option<Op<'a>>) {
        for op in ops.filter(|&op| Some(op) != hidden) {
            self.newline(0);
            self.op(op);
        }
    }

    fn label(&mut self, block: Block<'_>) {
        self.newline(0);
        self.block_name(block);
        if block.arguments().len() > 0 {
            let indices = 0..block.arguments().len();
            self.list("(", ")", indices, |printer, index| {
                printer.typed_argument(block, index, |_| {})
            });
        }
        self.text(":");
        let mut predecessors: Vec<_> = block.predecessors().map(Op::block).collect();
        predecessors.sort_by_key(|&predecessor| self.names().of_block(predecessor));
        match predecessors.len() {
            0 if block.is_entry() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.list("  // ", " preds: ", [count], Self::integer),
        }
        self.separated(predecessors, Self::block_name);
    }
}

/// The declared attributes of `op` that generic syntax shows, in the order of their names.
fn declared(op: Op<'_>) -> impl Iterator<Item = Entry<'_>> {
    let def = op.def();
    let slots = if def.is_registered() { def.sorted_slots() } else { &[] };
    slots.iter().filter_map(move |&slot| {
        let value = op
            .slot(slot)
            .map(Cow::Borrowed)
            .or_else(|| def.populated_default(slot).map(Cow::Owned));
        Some((def.slot_name(slot).as_bytes(), value?, Some(slot)))
    })
}

/// The other attributes, less any copy of a [`DerivedAttribute`] that was read.
fn discardable(op: Op<'_>) -> impl Iterator<Item = Entry<'_>> {
    let is_own = move |(name, _): &&(Text, Attribute)| {
        op.interface::<DerivedAttribute>().is_none_or(|derived| *derived.name.as_bytes() != **name)
    };
    op.discardable()
        .iter()
        .filter(is_own)
        .map(|(name, value)| (&**name, Cow::Borrowed(value), None))
}
