//! Dialects, and the registry that readers look names up in.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;
use foldir_numeric::Tensor;

use super::{EnumDef, OpDef};
use crate::text::Parsed;
use crate::{
    Attribute, Directive, Parser, Printer, Rewrite, Type, TypeKind, Value, Version, builtin, func,
};

/// A type or attribute that a dialect defines, whose contents are a list of attributes.
pub struct ParametricDef {
    /// The full name, without the `!` or `#`.
    pub name: &'static str,
    /// Reads and checks what follows the name.
    pub parse: fn(&mut Parser<'_>) -> Parsed<Vec<Attribute>>,
    /// Writes what follows the name.
    pub print: fn(&[Attribute], &mut Printer<'_>),
    /// For a type whose values are numbers, the builtin type that holds them.
    pub storage: Option<fn(&[Attribute]) -> Option<Type>>,
    /// The first version that has it with these contents.
    pub since: fn(&[Attribute]) -> Version,
}

impl PartialEq for ParametricDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ParametricDef {}

impl Hash for ParametricDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for ParametricDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// An instance of a [`ParametricDef`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parametric {
    /// Which type or attribute it is.
    pub def: &'static ParametricDef,
    /// Its contents.
    pub parameters: Arc<[Attribute]>,
}

impl Parametric {
    /// The first version that has this type or attribute.
    pub fn since(&self) -> Version {
        (self.def.since)(&self.parameters)
    }
}

/// Plans the ops that give a value of a type, holding the given numbers.
type Materializer = for<'a> fn(&mut Rewrite<'a>, Type, Tensor) -> Option<Value<'a>>;

/// Reads and checks a type or attribute from its fields. Gives `None` for a kind that it does not know.
type Decoder<T> = fn(&mut dyn EncodedFields) -> Result<Option<T>, String>;

/// The fields of a type or attribute that bytecode holds in its dialect's own encoding, to be read in order.
pub trait EncodedFields {
    /// An unsigned integer, or the length of a list.
    fn unsigned(&mut self) -> Result<u64, String>;

    /// A signed integer, or the bits of an `f64`.
    fn signed(&mut self) -> Result<i64, String>;

    /// A flag, such as whether an optional field follows.
    fn bool(&mut self) -> Result<bool, String>;

    /// A type.
    fn ty(&mut self) -> Result<Type, String>;

    /// An attribute.
    fn attribute(&mut self) -> Result<Attribute, String>;

    /// Accounts for bytes that are about to be made, and that the file's size does not bound.
    fn charge(&mut self, bytes: usize) -> Result<(), String>;
}

/// Spellings that MLIR has dropped, so that an error about one can give today's.
pub struct History {
    /// Whether the dialect took over ops from `std` under the same name.
    pub inherits_from_std: bool,
    /// The old name of an op, less any `std.`, and today's.
    pub renamed: &'static [(&'static str, &'static str)],
    /// The names of ops, and what has changed about their operands and attributes.
    pub changed: &'static [(&'static [&'static str], &'static str)],
}

impl History {
    /// Nothing has changed.
    pub const NONE: Self = Self { inherits_from_std: false, renamed: &[], changed: &[] };
}

/// How much is done with the ops of a dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// They are evaluated and canonicalized.
    Folded,
    /// Those that this names are, and the others are carried.
    FoldedFor(&'static str),
    /// They are read, verified and written, and their effects are known, so that all around them folds.
    Carried,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folded => f.write_str("folded"),
            Self::FoldedFor(part) => write!(f, "folded for {part}, and otherwise carried"),
            Self::Carried => f.write_str("carried"),
        }
    }
}

/// A namespace of ops, types and attributes.
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// How much is done with its ops.
    pub tier: Tier,
    /// Its ops.
    pub ops: &'static [&'static OpDef],
    /// Its types.
    pub types: &'static [&'static ParametricDef],
    /// Its attributes, enumerations aside.
    pub attributes: &'static [&'static ParametricDef],
    /// Its enumerations that are stored as dialect attributes.
    pub enums: &'static [&'static EnumDef],
    /// The directives that its formats use.
    pub directives: &'static [&'static Directive],
    /// How older MLIR spelled its ops.
    pub history: History,
    /// The dialects whose ops its rules and syntax need. They are registered with it.
    pub dependencies: &'static [&'static Dialect],
    /// Whether foldir declares only some of the dialect. The rest is then kept in generic form.
    pub is_partial: bool,
    /// Makes the constant that replaces a folded op of this dialect.
    pub materialize: Option<Materializer>,
    /// Reads a type that bytecode holds in the dialect's own encoding.
    pub decode_type: Option<Decoder<Type>>,
    /// Reads such an attribute.
    pub decode_attribute: Option<Decoder<Attribute>>,
    /// Gives the builtin type of the numbers in dense data whose elements have one of its types.
    pub encoded_number: Option<fn(Type) -> Option<Type>>,
}

impl Dialect {
    /// A dialect that has nothing yet.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            tier: Tier::Folded,
            ops: &[],
            types: &[],
            attributes: &[],
            enums: &[],
            directives: &[],
            history: History::NONE,
            dependencies: &[],
            is_partial: false,
            materialize: None,
            decode_type: None,
            decode_attribute: None,
            encoded_number: None,
        }
    }
}

/// The dialects that a reader knows. `builtin` and `func` are always among them.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<&'static Dialect>,
    ops: HashMap<&'static [u8], &'static OpDef>,
    foreign: &'static [&'static str],
    allows_unregistered: bool,
}

impl Registry {
    /// A registry of `dialects` and those that they depend on.
    pub fn new(dialects: &[&'static Dialect]) -> Self {
        let mut registry = Self {
            dialects: Vec::new(),
            ops: HashMap::default(),
            foreign: &[],
            allows_unregistered: false,
        };
        [&builtin::BUILTIN, &func::FUNC].iter().chain(dialects).for_each(|own| registry.add(own));
        registry
    }

    fn add(&mut self, dialect: &'static Dialect) {
        if self.dialect(dialect.name.as_bytes()).is_none() {
            self.dialects.push(dialect);
            self.ops.extend(dialect.ops.iter().map(|&def| (def.name.as_bytes(), def)));
            dialect.dependencies.iter().for_each(|dependency| self.add(dependency));
        }
    }

    /// Lets ops, types and attributes of the named dialects pass through, though undeclared.
    #[must_use]
    pub fn with_foreign(self, foreign: &'static [&'static str]) -> Self {
        Self { foreign, ..self }
    }

    /// Lets ops, types and attributes of any undeclared dialect pass through.
    #[must_use]
    pub fn allowing_unregistered(self, allows_unregistered: bool) -> Self {
        Self { allows_unregistered, ..self }
    }

    /// The dialects, in the order in which they were added.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The dialect called `name`.
    pub fn dialect(&self, name: &[u8]) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name.as_bytes() == name)
    }

    /// The op with this full name.
    #[inline]
    pub fn op(&self, name: &[u8]) -> Option<&'static OpDef> {
        self.ops.get(name).copied()
    }

    /// The op with this full name, or the record of an undeclared one that may pass through.
    pub fn op_or_undeclared(&self, name: &[u8]) -> Result<&'static OpDef, String> {
        if let Some(def) = self.op(name) {
            return Ok(def);
        }
        self.admit_undeclared("op", name)?;
        match str::from_utf8(name) {
            Ok(name) if !name.is_empty() && !name.contains('\0') => Ok(OpDef::unregistered(name)),
            _ => Err("this cannot be the name of an op".into()),
        }
    }

    /// The builtin type of the numbers that [encode](crate::ElementsData::Encoded) an `element`.
    pub fn encoded_number(&self, element: Type) -> Option<Type> {
        let TypeKind::Dialect(own) = element.kind() else { return None };
        (self.owner_of(own.def.name.as_bytes())?.encoded_number?)(element)
    }

    /// The type with this full name.
    pub(crate) fn type_def(&self, name: &[u8]) -> Option<&'static ParametricDef> {
        self.owner_of(name)?.types.iter().copied().find(|def| def.name.as_bytes() == name)
    }

    /// The attribute, enumerations aside, with this full name.
    pub(crate) fn attribute_def(&self, name: &[u8]) -> Option<&'static ParametricDef> {
        self.owner_of(name)?.attributes.iter().copied().find(|def| def.name.as_bytes() == name)
    }

    /// The enumeration attribute with this full name.
    pub(crate) fn enum_def(&self, name: &[u8]) -> Option<&'static EnumDef> {
        let is_named =
            |def: &&EnumDef| def.storage.name().is_some_and(|own| own.as_bytes() == name);
        self.owner_of(name)?.enums.iter().copied().find(is_named)
    }

    /// Checks that the undeclared op, type or attribute called `name` may pass through.
    pub(crate) fn admit_undeclared(&self, what: &str, name: &[u8]) -> Result<(), String> {
        let prefix = String::from_utf8_lossy(namespace(name));
        let shown = || String::from_utf8_lossy(name);
        match self.owner_of(name) {
            Some(dialect) if dialect.is_partial => Ok(()),
            Some(_) => Err(format!("the {prefix} dialect has no {what} '{}'", shown())),
            None if self.allows_unregistered || self.foreign.contains(&&*prefix) => Ok(()),
            None => Err(format!(
                "the {what} '{}' belongs to no known dialect; \
                 --allow-unregistered-dialect lets it pass through",
                shown()
            )),
        }
    }

    fn owner_of(&self, name: &[u8]) -> Option<&'static Dialect> {
        self.dialect(namespace(name))
    }
}

fn namespace(name: &[u8]) -> &[u8] {
    &name[..memchr::memchr(b'.', name).unwrap_or(name.len())]
}
