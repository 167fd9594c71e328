//! Turns an op's format string into items.

use super::cursor::Cursor;
use super::{
    Count, Element, Format, Item, MAX_GROUPS, OptionalGroup, Passed, Terminator, TypeSource, Typed,
};
use crate::define::Part;
use crate::{DictionaryStyle, OpDef};

impl Format {
    pub(crate) fn compile(def: &OpDef, text: &'static str) -> Self {
        let text = Cursor::new(def.name, text);
        text.check(def.operands.len().max(def.results.len()) <= MAX_GROUPS, "fewer groups");
        let mut compiler = Compiler { def, text, format: Self::default(), typed: Vec::new() };
        let (items, _) = compiler.items();
        compiler.text.expect_end();
        let is_unspelled = |&slot: &usize| !compiler.format.spelled.contains(&def.slot_name(slot));
        let sources = |groups: usize, part: fn(usize) -> Part| {
            (0..groups).map(|group| compiler.group_source(part(group))).collect()
        };
        Self {
            items,
            unspelled: (0..def.attributes.len()).filter(is_unspelled).collect(),
            types_all_operands: compiler.typed.contains(&Typed::Operands),
            types_all_results: compiler.typed.contains(&Typed::Results),
            operand_types: sources(def.operands.len(), Part::Operand),
            result_types: sources(def.results.len(), Part::Result),
            ..compiler.format
        }
    }
}

struct Compiler<'d> {
    def: &'d OpDef,
    text: Cursor,
    format: Format,
    /// Those whose types the format gives.
    typed: Vec<Typed>,
}

impl Compiler<'_> {
    /// The items up to a `)`, a `|` or the end, and which of them is the anchor.
    fn items(&mut self) -> (Vec<Item>, Option<usize>) {
        let (mut items, mut anchor) = (Vec::new(), None);
        while self.text.has_more() {
            if self.text.eat("^") {
                anchor = items.len().checked_sub(1);
            } else {
                let element = self.element();
                items.push(Item { follows_space: self.space_before(&element), element });
            }
        }
        (items, anchor)
    }

    fn element(&mut self) -> Element {
        use DictionaryStyle::{Plain, WithKeyword};
        match self.text.literal() {
            Some(" ") => Element::Space,
            Some("\n" | "\\n") => Element::Newline,
            Some(literal) => Element::Literal(literal),
            None if self.text.eat("$") => self.variable(),
            None if self.text.eat("(") => self.optional(),
            None if self.text.eat("operands") => Element::AllOperands,
            None if self.text.eat("attr-dict-with-keyword") => Element::Dictionary(WithKeyword),
            None if self.text.eat("attr-dict") => Element::Dictionary(Plain),
            None if self.text.eat("prop-dict-with-keyword") => Element::Properties(WithKeyword),
            None if self.text.eat("prop-dict") => Element::Properties(Plain),
            None => {
                let element = self.element_with_arguments();
                self.text.expect(")");
                element
            }
        }
    }

    /// All but its closing parenthesis.
    fn element_with_arguments(&mut self) -> Element {
        match () {
            () if self.text.eat("type(") => {
                let typed = self.typed();
                Element::Types(typed, self.count(typed))
            }
            () if self.text.eat("result-types(") => {
                Element::ResultTypes { typed: self.typed(), is_always_list: false }
            }
            () if self.text.eat("type-list(") => {
                Element::ResultTypes { typed: self.typed(), is_always_list: true }
            }
            () if self.text.eat("functional-type(") => {
                Element::FunctionalType(self.typed(), self.next(Self::typed))
            }
            () if self.text.eat("qualified(") => match self.element() {
                Element::Attribute(slot) => Element::QualifiedAttribute(slot),
                other => other,
            },
            () if self.text.eat("index-list(") => {
                let (group, slot) = (self.group(), self.next(Self::spelled_slot));
                let has_own = self.text.eat(",");
                let brackets =
                    if has_own { [self.literal(), self.next(Self::literal)] } else { ["[", "]"] };
                Element::IndexList { group, slot, brackets: brackets.into() }
            }
            () if self.text.eat("body(") => Element::Region(self.region(), Terminator::IfResults),
            () if self.text.eat("terminated(") => {
                Element::Region(self.region(), Terminator::Always)
            }
            () if self.text.eat("counter(") => self.counters(false),
            () if self.text.eat("counters(") => self.counters(true),
            () if self.text.eat("assignments(") => {
                let (region, group) = (self.unlabelled_region(), self.next(Self::group));
                self.format.assigned = Some(group);
                Element::Assignments { region, group }
            }
            () if self.text.eat("oilist(") => self.clauses(),
            () if self.text.eat("custom<") => self.custom(),
            () => self.text.fail("an element"),
        }
    }

    fn variable(&mut self) -> Element {
        let (def, name) = (self.def, self.text.name());
        let region = def.regions.iter().position(|region| region.name == name);
        let successor = def.successors.iter().position(|successor| successor.name == name);
        match (def.part_named(name), region, successor) {
            (Some(part @ Part::Operand(group)), ..) => {
                Element::Operands(group, self.count(Typed::Part(part)))
            }
            (Some(Part::Attribute(slot)), ..) => {
                self.format.spelled.push(def.slot_name(slot));
                Element::Attribute(slot)
            }
            (_, Some(index), _) => Element::Region(index, Terminator::UnlessImplicit),
            (.., Some(index)) => Element::Successor(index),
            _ => self.text.fail("a declared name"),
        }
    }

    fn optional(&mut self) -> Element {
        let spacing = self.text.spacing;
        let (items, anchor) = self.items();
        self.text.expect(")");
        let mut otherwise = Vec::new();
        if self.text.eat(":") {
            self.text.spacing = spacing;
            self.text.expect("(");
            (otherwise, _) = self.items();
            self.text.expect(")");
        }
        self.text.expect("?");
        let is_read = |item: &Item| !matches!(item.element, Element::Space | Element::Newline);
        let Some((first, anchor)) = items.iter().position(is_read).zip(anchor) else {
            self.text.fail("an anchor")
        };
        Element::Optional(Box::new(OptionalGroup { items, first, anchor, otherwise }))
    }

    fn clauses(&mut self) -> Element {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.text.eat("|") {
            let (items, _) = self.items();
            let has_keyword = matches!(items[..], [Item { element: Element::Literal(_), .. }, ..]);
            self.text.check(has_keyword, "a clause that starts with a keyword");
            clauses.push(items);
        }
        Element::Clauses(clauses)
    }

    fn counters(&mut self, is_list: bool) -> Element {
        let region = self.unlabelled_region();
        Element::Counters { region, is_list, like: self.text.eat(",").then(|| self.group()) }
    }

    fn custom(&mut self) -> Element {
        let name = self.text.name();
        let directive = self.def.dialect.directives.iter().find(|own| own.name == name);
        let directive = directive.unwrap_or_else(|| self.text.fail("a directive of its dialect"));
        self.text.expect(">(");
        let mut all = Vec::new();
        for &kind in directive.parameters {
            let passed = if all.is_empty() { self.passed() } else { self.next(Self::passed) };
            self.text.check(passed.kind() == kind, &format!("an argument of the kind {kind:?}"));
            all.push(passed);
        }
        Element::Custom(directive, all)
    }

    fn passed(&mut self) -> Passed {
        let passed = if self.text.eat("arguments(") {
            Passed::Arguments(self.unlabelled_region())
        } else if self.text.eat("ref(") {
            let (spelled, typed) = (self.format.spelled.len(), self.typed.len());
            let passed = self.passed();
            self.format.spelled.truncate(spelled);
            self.typed.truncate(typed);
            passed
        } else {
            return match self.element() {
                Element::Operands(group, _) => Passed::Operands(group),
                Element::Types(typed, _) => Passed::Types(typed),
                Element::Attribute(slot) => Passed::Attribute(slot),
                Element::Region(index, _) => Passed::Region(index),
                Element::Literal(literal) => Passed::Literal(literal),
                _ => self.text.fail("an argument that a directive can take"),
            };
        };
        self.text.expect(")");
        passed
    }

    /// The argument after a comma.
    fn next<T>(&mut self, argument: fn(&mut Self) -> T) -> T {
        self.text.expect(",");
        argument(self)
    }

    fn literal(&mut self) -> &'static str {
        self.text.literal().unwrap_or_else(|| self.text.fail("a literal"))
    }

    fn group(&mut self) -> usize {
        let Element::Operands(group, _) = self.element() else { self.text.fail("an operand") };
        group
    }

    fn spelled_slot(&mut self) -> usize {
        let Element::Attribute(slot) = self.element() else { self.text.fail("an attribute") };
        slot
    }

    fn region(&mut self) -> usize {
        let Element::Region(index, _) = self.element() else { self.text.fail("a region") };
        index
    }

    fn unlabelled_region(&mut self) -> usize {
        let index = self.region();
        self.format.unlabelled.push(index);
        index
    }

    fn typed(&mut self) -> Typed {
        let typed = if self.text.eat("$") {
            let part = self.def.part_named(self.text.name());
            Typed::Part(part.unwrap_or_else(|| self.text.fail("a declared name")))
        } else if self.text.eat("operands") {
            Typed::Operands
        } else {
            self.text.expect("results");
            Typed::Results
        };
        self.typed.push(typed);
        typed
    }

    fn count(&self, typed: Typed) -> Count {
        let Typed::Part(part) = typed else { return Count::Any };
        match self.def.value(part) {
            Some(value) if value.is_optional => Count::AtMostOne,
            Some(value) if !value.is_variadic => Count::One,
            _ => Count::Any,
        }
    }

    /// Where the types of all members of a group come from.
    fn group_source(&self, part: Part) -> TypeSource {
        let own = Typed::Part(part);
        let paired = self.def.prepared().pairings.iter().find(|pairing| pairing.0 == part);
        match (self.type_source(part), paired) {
            (_, Some(&(_, other))) if !self.typed.contains(&own) => self.group_source(other),
            (TypeSource::Written(typed, _), _) if typed == own => TypeSource::Listed(own),
            (source, _) => source,
        }
    }

    fn type_source(&self, part: Part) -> TypeSource {
        if let Part::Attribute(slot) = part {
            return TypeSource::Attribute(slot, Vec::new());
        }
        let only = self.def.value(part).and_then(|declared| declared.constraint.only);
        let derivation = self.def.prepared().derivations.iter().find(|own| own.0 == part);
        let is_written = self.typed.contains(&Typed::Part(part));
        match (only, derivation) {
            (Some(ty), _) if !is_written => TypeSource::Fixed(ty),
            (None, Some(&(_, from, derive))) if !is_written => {
                let mut source = self.type_source(from);
                match &mut source {
                    TypeSource::Written(_, steps) | TypeSource::Attribute(_, steps) => {
                        steps.push(derive)
                    }
                    TypeSource::Fixed(ty) => *ty = derive(*ty),
                    TypeSource::Listed(_) => {}
                }
                source
            }
            _ => TypeSource::Written(Typed::Part(part), Vec::new()),
        }
    }

    fn space_before(&mut self, element: &Element) -> bool {
        let spacing = &mut self.text.spacing;
        match *element {
            Element::Literal(literal) => return spacing.before_literal(literal),
            Element::Assignments { .. } => {
                let has_space = spacing.before_literal("(");
                spacing.before_literal(")");
                return has_space;
            }
            Element::Space => spacing.after_space(),
            Element::Dictionary(_) | Element::Properties(_) => spacing.after_self_spaced(),
            Element::Optional(_) | Element::Clauses(_) | Element::Newline => {}
            Element::Custom(directive, _) if directive.print.is_none() => {}
            Element::Attribute(slot) if self.def.attributes[slot].constraint.summary == "unit" => {}
            _ => return spacing.before_value(),
        }
        false
    }
}
