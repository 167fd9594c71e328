//! Turns a format string into items. A fault in one is a bug in the op's declaration, and panics.

use super::{Element, Format, Item, MAX_GROUPS, TypeSource, Typed};
use crate::define::Part;
use crate::text::starts_identifier;
use crate::{DictionaryStyle, OpDef};

impl Format {
    pub(crate) fn compile(def: &OpDef, text: &'static str) -> Self {
        let mut compiler = Compiler {
            def,
            rest: text,
            spelled: Vec::new(),
            typed: Vec::new(),
            wants_space: true,
            after_punctuation: false,
        };
        let (items, _) = compiler.items();
        compiler.check(compiler.rest.is_empty(), "an element");
        let is_unspelled = |&slot: &usize| !compiler.spelled.contains(&def.slot_name(slot));
        let unspelled = (0..def.attributes.len()).filter(is_unspelled).collect();
        let most_groups = def.operands.len().max(def.results.len());
        let types_all_operands = compiler.typed.contains(&Typed::Operands);
        let types_all_results = compiler.typed.contains(&Typed::Results);
        compiler.check(most_groups <= MAX_GROUPS, "fewer groups");
        let sources = |groups: usize, part: fn(usize) -> Part| {
            (0..groups).map(|group| compiler.type_source(part(group))).collect()
        };
        let operand_types = sources(def.operands.len(), Part::Operand);
        let result_types = sources(def.results.len(), Part::Result);
        Self {
            items,
            spelled: compiler.spelled,
            unspelled,
            types_all_operands,
            types_all_results,
            operand_types,
            result_types,
        }
    }
}

struct Compiler<'d> {
    def: &'d OpDef,
    rest: &'static str,
    spelled: Vec<&'static str>,
    /// Those whose types the format gives.
    typed: Vec<Typed>,
    wants_space: bool,
    after_punctuation: bool,
}

impl Compiler<'_> {
    fn fail(&self, expected: &str) -> ! {
        panic!("the format of {} needs {expected} before {:?}", self.def.name, self.rest)
    }

    fn check(&self, holds: bool, expected: &str) {
        if !holds {
            self.fail(expected);
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        let is_there = self.eat(token);
        self.check(is_there, token);
    }

    fn name(&mut self) -> &'static str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name
    }

    fn part(&mut self) -> Part {
        self.expect("$");
        let name = self.name();
        self.def.part_named(name).unwrap_or_else(|| self.fail("a declared name"))
    }

    fn typed(&mut self) -> Typed {
        let typed = match () {
            () if self.eat("operands") => Typed::Operands,
            () if self.eat("results") => Typed::Results,
            () => Typed::Part(self.part()),
        };
        self.typed.push(typed);
        typed
    }

    fn type_source(&self, part: Part) -> TypeSource {
        let declared = match part {
            Part::Operand(group) => &self.def.operands[group],
            Part::Result(group) => &self.def.results[group],
            Part::Attribute(slot) => return TypeSource::Attribute(slot, Vec::new()),
        };
        let derivation = self.def.prepared().derivations.iter().find(|own| own.0 == part);
        match (declared.constraint.only, derivation) {
            _ if self.typed.contains(&Typed::Part(part)) => {
                TypeSource::Written(Typed::Part(part), Vec::new())
            }
            (Some(ty), _) => TypeSource::Fixed(ty),
            (None, Some(&(_, from, derive))) => {
                let mut source = self.type_source(from);
                match &mut source {
                    TypeSource::Written(_, steps) | TypeSource::Attribute(_, steps) => {
                        steps.push(derive)
                    }
                    TypeSource::Fixed(ty) => *ty = derive(*ty),
                }
                source
            }
            (None, None) => TypeSource::Written(Typed::Part(part), Vec::new()),
        }
    }

    /// The two arguments of a directive, and its closing parenthesis.
    fn pair<T>(&mut self, argument: fn(&mut Self) -> T) -> (T, T) {
        let first = argument(self);
        self.expect(",");
        let second = argument(self);
        self.expect(")");
        (first, second)
    }

    /// The items up to a `)` or the end, and which of them is the anchor.
    fn items(&mut self) -> (Vec<Item>, Option<usize>) {
        let (mut items, mut anchor) = (Vec::new(), None);
        loop {
            if self.eat("``") {
                (self.wants_space, self.after_punctuation) = (false, true);
            } else if self.rest.is_empty() || self.rest.starts_with(')') {
                return (items, anchor);
            } else if self.eat("^") {
                anchor = items.len().checked_sub(1);
            } else {
                let element = self.element();
                items.push(Item { follows_space: self.space_before(&element), element });
            }
        }
    }

    fn element(&mut self) -> Element {
        if self.eat("`") {
            let literal;
            (literal, self.rest) =
                self.rest.split_once('`').unwrap_or_else(|| self.fail("a backquote"));
            Element::Literal(literal)
        } else if self.eat("$") {
            self.variable()
        } else if self.eat("(") {
            let (items, anchor) = self.items();
            self.expect(")?");
            Element::Optional { items, anchor: anchor.unwrap_or_else(|| self.fail("an anchor")) }
        } else if self.eat("operands") {
            Element::Operands(None)
        } else if self.eat("type(") {
            let typed = self.typed();
            self.expect(")");
            Element::Types(typed)
        } else if self.eat("functional-type(") {
            let (inputs, results) = self.pair(Self::typed);
            Element::FunctionalType(inputs, results)
        } else if self.eat("index-list(") {
            let (Part::Operand(group), Part::Attribute(slot)) = self.pair(Self::part) else {
                self.fail("an operand group and an attribute");
            };
            self.spelled.push(self.def.slot_name(slot));
            Element::IndexList { group, slot }
        } else if self.eat("attr-dict-with-keyword") {
            Element::Dictionary(DictionaryStyle::WithKeyword)
        } else if self.eat("prop-dict") {
            Element::Properties
        } else if self.eat("attr-clauses") {
            Element::Clauses
        } else {
            self.expect("attr-dict");
            Element::Dictionary(DictionaryStyle::Plain)
        }
    }

    fn variable(&mut self) -> Element {
        let (def, name) = (self.def, self.name());
        let region = def.regions.iter().position(|region| region.name == name);
        let successor = def.successors.iter().position(|successor| successor.name == name);
        match (def.part_named(name), region, successor) {
            (Some(Part::Operand(group)), ..) => Element::Operands(Some(group)),
            (Some(Part::Attribute(slot)), ..) => {
                self.spelled.push(def.slot_name(slot));
                Element::Attribute(slot)
            }
            (_, Some(index), _) => Element::Region(index),
            (.., Some(index)) => Element::Successor(index),
            _ => self.fail("a declared name"),
        }
    }

    /// Brackets hug what they enclose, and a word hugs the bracket that follows it.
    fn space_before(&mut self, element: &Element) -> bool {
        let (wants_space, after_punctuation) = (self.wants_space, self.after_punctuation);
        match *element {
            Element::Optional { .. } => false,
            Element::Attribute(slot) if self.def.attributes[slot].constraint.summary == "unit" => {
                false
            }
            Element::Dictionary(_) | Element::Clauses | Element::Properties => {
                self.after_punctuation = false;
                false
            }
            Element::Literal(literal) => {
                let hugging = if after_punctuation { ">)}]," } else { "<>(){}[]," };
                self.wants_space = !matches!(literal, "<" | "(" | "{" | "[");
                self.after_punctuation = !literal.bytes().next().is_some_and(starts_identifier);
                wants_space && !(literal.len() == 1 && hugging.contains(literal))
            }
            _ => {
                (self.wants_space, self.after_punctuation) = (true, false);
                wants_space || !after_punctuation
            }
        }
    }
}
