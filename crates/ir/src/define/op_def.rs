//! The record that describes one kind of op. [`op!`](crate::op) and [`ops!`](crate::ops) make them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::{AttributeConstraint, Dialect, Traits, TypeConstraint};
use crate::interfaces::AnyInterface;
use crate::intern::Interner;
use crate::text::{Format, Parsed};
use crate::{
    Attribute, Eval, Evaluated, NewOp, Op, Operands, Parser, Printer, Rule, Scope, Type, Types,
    Value, Verified,
};

/// The attribute that gives the size of each operand group, where more than one can vary.
pub(crate) const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// An operand or result, or a group of any number of them.
pub struct ValueDef {
    /// The name of its accessor, and in format strings.
    pub name: &'static str,
    /// The types that it may have.
    pub constraint: TypeConstraint,
    /// Whether it is a group, or optional.
    pub is_variadic: bool,
    /// Whether it is a group of one at most.
    pub is_optional: bool,
    /// Another operand, result or attribute by name, and how this one's type follows from its type.
    pub derived: Option<(&'static str, fn(Type) -> Type)>,
    /// Another group by name, whose types this one has, one by one.
    pub paired: Option<&'static str>,
}

/// A declared attribute.
pub struct AttributeDef {
    /// The name of its accessor, and in format strings.
    pub accessor: &'static str,
    /// Its name in the IR.
    pub name: &'static str,
    /// What it may hold.
    pub constraint: AttributeConstraint,
}

/// How many blocks a declared region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionShape {
    /// Any number.
    Any,
    /// Exactly one.
    OneBlock,
    /// One or none.
    AtMostOneBlock,
}

/// A region, or a final group of any number of them.
pub struct RegionDef {
    /// The name of its accessor, and in format strings.
    pub name: &'static str,
    /// How many blocks it has.
    pub shape: RegionShape,
    /// Whether it is a group.
    pub is_variadic: bool,
}

/// A successor, or a final group of any number of them.
pub struct SuccessorDef {
    /// The name of its accessor, and in format strings.
    pub name: &'static str,
    /// Whether it is a group.
    pub is_variadic: bool,
}

/// The identity of a family of ops that share a signature.
#[derive(Debug)]
pub struct Family(pub &'static str);

/// The most that can be said of an op's result types from its operands and attributes.
pub type InferredTypes = Option<SmallVec<[Type; 2]>>;

/// A typed view of ops of one kind or family.
pub trait View<'a>: Copy {
    /// Whether ops of kind `def` have this view.
    fn describes(def: &OpDef) -> bool;

    /// The view of `op`, which [`View::describes`] must accept.
    fn assume(op: Op<'a>) -> Self;
}

impl<'a> View<'a> for Op<'a> {
    #[inline]
    fn describes(_: &OpDef) -> bool {
        true
    }

    #[inline]
    fn assume(op: Op<'a>) -> Self {
        op
    }
}

/// Where a derived type comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Operand(usize),
    Result(usize),
    Attribute(usize),
}

impl Op<'_> {
    #[inline]
    pub(crate) fn types_of(self, part: Part) -> Types {
        match part {
            Part::Operand(group) => self.operand_group(group).types().collect(),
            Part::Result(group) => self.result_group(group).map(Value::ty).collect(),
            Part::Attribute(slot) => self.slot(slot).and_then(Attribute::ty).into_iter().collect(),
        }
    }
}

/// What is worked out from a declaration when the op is first used.
pub(crate) struct Prepared {
    /// A part, the part that its type follows from, and how.
    pub(crate) derivations: Vec<(Part, Part, fn(Type) -> Type)>,
    /// A group, and the one whose types it has.
    pub(crate) pairings: Vec<(Part, Part)>,
    pub(crate) has_only_single_values: bool,
    /// The possible numbers of operands, results, regions and successors.
    pub(crate) counts: [Range<usize>; 4],
    /// The attribute slots in the order of their names.
    pub(crate) sorted_slots: Vec<usize>,
}

/// Everything about one kind of op. See [`op!`](crate::op) for what the fields mean.
#[expect(missing_docs, reason = "the macro that fills in the fields documents them")]
pub struct OpDef {
    pub name: &'static str,
    pub doc: &'static str,
    pub dialect: &'static Dialect,
    pub family: Option<&'static Family>,
    pub operands: &'static [ValueDef],
    pub results: &'static [ValueDef],
    pub attributes: &'static [AttributeDef],
    pub regions: &'static [RegionDef],
    pub successors: &'static [SuccessorDef],
    pub traits: Traits,
    pub parents: &'static [&'static str],
    pub implicit_terminator: Option<&'static OpDef>,
    pub default_dialect: &'static str,
    pub format: Option<&'static str>,
    pub parse: Option<fn(&mut Parser<'_>, &mut NewOp) -> Parsed>,
    pub print: Option<fn(Op<'_>, &mut Printer<'_>)>,
    pub result_name: Option<&'static str>,
    pub name_result: Option<fn(Op<'_>, &mut Vec<u8>)>,
    pub successor_operands: Option<for<'a> fn(Op<'a>, usize) -> Operands<'a>>,
    pub successor_sizes: Option<&'static str>,
    /// The family's verifier, then the op's own.
    pub verifiers: [Option<fn(Op<'_>) -> Verified>; 2],
    pub verify_in_scope: Option<fn(Op<'_>, &Scope<'_>) -> Verified>,
    pub infer: Option<fn(Op<'_>) -> InferredTypes>,
    pub evaluate: Option<fn(Op<'_>, &mut Eval<'_>) -> Evaluated>,
    /// The family's interfaces, then the op's own.
    #[doc(hidden)]
    pub interfaces: [&'static [AnyInterface]; 2],
    /// The family's rules, then the op's own.
    pub rules: [&'static [Rule]; 2],
    /// The family's peepholes, then the op's own.
    pub peepholes: [&'static [Rule]; 2],
    has_segments: bool,
    /// For the sizes of the operand groups, or an undeclared op's properties.
    has_hidden_slot: bool,
    prepared: OnceLock<Prepared>,
    compiled_format: OnceLock<Option<Format>>,
}

impl OpDef {
    /// An op with these operands and nothing else.
    pub const fn new(dialect: &'static Dialect, operands: &'static [ValueDef]) -> Self {
        let (mut variadic, mut rest) = (0, operands);
        while let [first, others @ ..] = rest {
            variadic += first.is_variadic as usize;
            rest = others;
        }
        Self {
            name: "",
            doc: "",
            dialect,
            family: None,
            operands,
            results: &[],
            attributes: &[],
            regions: &[],
            successors: &[],
            traits: Traits::NONE,
            parents: &[],
            implicit_terminator: None,
            default_dialect: "",
            format: None,
            parse: None,
            print: None,
            result_name: None,
            name_result: None,
            successor_operands: None,
            successor_sizes: None,
            verifiers: [None; 2],
            verify_in_scope: None,
            infer: None,
            evaluate: None,
            interfaces: [&[]; 2],
            rules: [&[]; 2],
            peepholes: [&[]; 2],
            has_segments: variadic > 1,
            has_hidden_slot: variadic > 1,
            prepared: OnceLock::new(),
            compiled_format: OnceLock::new(),
        }
    }

    /// The record for ops called `name` that no dialect declares. Such an op keeps its properties
    /// in its one attribute slot.
    pub fn unregistered(name: &str) -> &'static Self {
        static UNKNOWN: Dialect = Dialect::new("");
        static DEFS: Interner<OpDef> = Interner::new();
        let make = || {
            let mut def = Self::new(&UNKNOWN, &[]);
            (def.name, def.traits) = (String::leak(name.into()), Traits::UNREGISTERED);
            Self { has_hidden_slot: true, ..def }
        };
        DEFS.intern(&name, |def| def.name == name, make)
    }

    /// Whether a dialect declares this op.
    #[inline]
    pub fn is_registered(&self) -> bool {
        !self.traits.intersects(Traits::UNREGISTERED)
    }

    /// The number of attribute slots: those declared, then the sizes of the operand groups if the
    /// op needs them.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.attributes.len() + usize::from(self.has_hidden_slot)
    }

    /// The slot that holds the sizes of the operand groups, if more than one can vary.
    #[inline]
    pub fn segments_slot(&self) -> Option<usize> {
        self.has_segments.then_some(self.attributes.len())
    }

    /// The IR name of the attribute in `slot`.
    pub fn slot_name(&self, slot: usize) -> &'static str {
        self.attributes.get(slot).map_or(SEGMENT_SIZES, |attribute| attribute.name)
    }

    /// The slot of the attribute whose IR name is `name`.
    #[inline]
    pub fn slot_named(&self, name: &[u8]) -> Option<usize> {
        let declared = self.attributes.iter().position(|own| own.name.as_bytes() == name);
        let is_segments = || name == SEGMENT_SIZES.as_bytes() || name == b"operand_segment_sizes";
        declared.or_else(|| self.segments_slot().filter(|_| is_segments()))
    }

    /// The attribute slots of a registered op, in the order of their names.
    pub fn sorted_slots(&self) -> &[usize] {
        &self.prepared().sorted_slots
    }

    /// What the attribute in `slot` stands for when it is absent, if MLIR would fill that in.
    #[inline]
    pub fn populated_default(&self, slot: usize) -> Option<Attribute> {
        let constraint = &self.attributes.get(slot)?.constraint;
        constraint.default.filter(|_| constraint.is_populated).map(|default| default())
    }

    /// Whether `value` is what an absent attribute in `slot` stands for.
    pub fn is_default(&self, slot: usize, value: &Attribute) -> bool {
        let default = self.attributes.get(slot).and_then(|attribute| attribute.constraint.default);
        default.is_some_and(|default| default() == *value)
    }

    /// `value` as it is stored in `slot`: a default is left out, so that equal ops look alike.
    #[inline]
    pub(crate) fn stored(&self, slot: usize, value: Option<Attribute>) -> Option<Attribute> {
        value.filter(|value| self.populated_default(slot).as_ref() != Some(value))
    }

    /// All rules and peepholes, in the order in which they are tried.
    pub fn all_rules(&self) -> impl Iterator<Item = &'static Rule> + use<> {
        self.rules.into_iter().chain(self.peepholes).flatten()
    }

    pub(crate) fn part_named(&self, name: &str) -> Option<Part> {
        let among = |values: &[ValueDef]| values.iter().position(|value| value.name == name);
        let attribute = self.attributes.iter().position(|attribute| attribute.accessor == name);
        (among(self.operands).map(Part::Operand))
            .or(among(self.results).map(Part::Result))
            .or(attribute.map(Part::Attribute))
    }

    pub(crate) fn part_name(&self, part: Part) -> &'static str {
        match part {
            Part::Operand(index) => self.operands[index].name,
            Part::Result(index) => self.results[index].name,
            Part::Attribute(index) => self.attributes[index].name,
        }
    }

    /// The declaration of an operand or result.
    pub(crate) fn value(&self, part: Part) -> Option<&'static ValueDef> {
        match part {
            Part::Operand(index) => Some(&self.operands[index]),
            Part::Result(index) => Some(&self.results[index]),
            Part::Attribute(_) => None,
        }
    }

    /// The declared operands and results.
    pub(crate) fn values(&self) -> impl Iterator<Item = (Part, &'static ValueDef)> + use<> {
        let operands = self.operands.iter().enumerate().map(|(i, def)| (Part::Operand(i), def));
        operands.chain(self.results.iter().enumerate().map(|(i, def)| (Part::Result(i), def)))
    }

    #[inline]
    pub(crate) fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| {
            let named = |name| {
                self.part_named(name).unwrap_or_else(|| panic!("{} has no {name}", self.name))
            };
            let derivation = |(part, value): (Part, &ValueDef)| {
                value.derived.map(|(name, derive)| (part, named(name), derive))
            };
            let pairing = |(part, value): (Part, &ValueDef)| Some((part, named(value.paired?)));
            let mut sorted_slots: Vec<usize> = (0..self.slot_count()).collect();
            sorted_slots.sort_by_key(|&slot| self.slot_name(slot));
            let counts = [
                allowed_counts(self.operands.iter().map(|def| def.is_variadic)),
                allowed_counts(self.results.iter().map(|def| def.is_variadic)),
                allowed_counts(self.regions.iter().map(|def| def.is_variadic)),
                allowed_counts(self.successors.iter().map(|def| def.is_variadic)),
            ];
            Prepared {
                has_only_single_values: self.values().all(|(_, value)| !value.is_variadic),
                pairings: self.values().filter_map(pairing).collect(),
                derivations: self.values().filter_map(derivation).collect(),
                counts,
                sorted_slots,
            }
        })
    }

    #[inline]
    pub(crate) fn compiled_format(&self) -> Option<&Format> {
        self.compiled_format.get_or_init(|| Some(Format::compile(self, self.format?))).as_ref()
    }
}

fn allowed_counts(are_variadic: impl ExactSizeIterator<Item = bool>) -> Range<usize> {
    let declared = are_variadic.len();
    let fixed = are_variadic.filter(|is_variadic| !is_variadic).count();
    fixed..if fixed < declared { usize::MAX } else { fixed + 1 }
}

/// Which of `count` values belong to `groups[group]`, where the groups that can vary have one size.
/// Never out of range, even for invalid ops.
#[inline(always)]
pub(crate) fn group_range(groups: &[ValueDef], group: usize, count: usize) -> Range<usize> {
    let spare = (count + 1).saturating_sub(groups.len());
    let (start, size) = match groups[..=group].iter().position(|group| group.is_variadic) {
        None => (group, 1),
        Some(first) if groups[first + 1..].iter().any(|later| later.is_variadic) => {
            place_among_equal_groups(groups, group, count)
        }
        Some(only) if only == group => (group, spare),
        Some(_) => (group - 1 + spare, 1),
    };
    start.min(count)..count.min(start + size)
}

/// The start and size of `groups[group]`, where several can vary.
#[cold]
fn place_among_equal_groups(groups: &[ValueDef], group: usize, count: usize) -> (usize, usize) {
    let varying = |groups: &[ValueDef]| groups.iter().filter(|own| own.is_variadic).count();
    let (before, all) = (varying(&groups[..group]), varying(groups));
    let each = (count + all).saturating_sub(groups.len()) / all;
    (group - before + before * each, if groups[group].is_variadic { each } else { 1 })
}

/// [`group_range`], where `sizes` gives the size of each group.
#[inline(always)]
pub(crate) fn segment_range(sizes: &[i64], group: usize, count: usize) -> Range<usize> {
    let Some([before @ .., own]) = sizes.get(..=group) else { return 0..0 };
    let add = |sum: usize, &size: &i64| sum + size as u32 as usize;
    let start = before.iter().fold(0, add);
    start.min(count)..count.min(add(start, own))
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl Hash for OpDef {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for OpDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
