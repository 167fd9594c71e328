//! Format strings: an op's custom syntax, declared once for reading and writing.
//!
//! They are spelled and spaced like MLIR's assembly formats, so one of those mostly serves as it
//! is. A format is compiled when its op is first used, and a fault in it panics then.
//!
//! | Element | Stands for |
//! |---|---|
//! | `` `,` ``, `` `to` `` | Punctuation or a keyword |
//! | `` ` ` ``, `` `\n` `` | A space or a new line in the output. An empty pair of backquotes leaves out the next space. |
//! | `$name` | An operand, attribute, region or successor, or a group of them with commas between |
//! | `qualified($name)` | An attribute as a dictionary spells it, whatever its kind's own syntax |
//! | `operands` | All operands |
//! | `index-list($operands, $numbers)` | `[%a, 4]`, from a group and an `i64` dense array. Other brackets may follow, as in ``index-list($a, $b, `(`, `)`)``. |
//! | `attr-dict` | The attributes that the format does not name, in braces |
//! | `attr-dict-with-keyword` | The same after `attributes` |
//! | `prop-dict`, `prop-dict-with-keyword` | These two, with the declared attributes before them as `<name = value>` in LLVM 24 |
//! | `custom<Name>(…)` | Whatever a [`directive!`](crate::directive) reads and writes |
//!
//! # Types
//!
//! Here `x` and `y` are each a `$name`, `operands` or `results`.
//!
//! | Element | Stands for |
//! |---|---|
//! | `type(x)` | `A, B` |
//! | `result-types(x)` | `A` or `(A, B)`, as after an arrow |
//! | `type-list(x)` | The same, but always written in parentheses |
//! | `functional-type(x, y)` | `(types of x) -> types of y` |
//!
//! A type that the format does not give must be fixed by its constraint, or derived from another in
//! the op's declaration. Where that takes more than one type or an attribute, pass them to a
//! directive that prints nothing.
//!
//! # Choices
//!
//! | Element | Stands for |
//! |---|---|
//! | `( … $name^ … )?` | Elements that are there only if the one marked `^` is. The reader tells by the first of them. |
//! | `( … $name^ … ) : ( … )?` | The same, and else the second lot |
//! | ``oilist(`a` … \| `b` …)`` | Clauses that each start with a keyword, and are read in any order, at most once. One is written if any part that it names is there. |
//!
//! An attribute that has its default counts as absent, and so does a region without blocks.
//!
//! # Regions
//!
//! A region that ends without a terminator is given the op's `implicit_terminator`.
//!
//! | Element | Stands for |
//! |---|---|
//! | `$region` | `{ … }`, without an implicit terminator that has no operands or attributes |
//! | `body($region)` | The same, with the terminator only if the op has results |
//! | `terminated($region)` | The same, always with the terminator |
//! | `counter($region)` | `%i`: the region's first argument, an `index`. In `counter($region, $operand)` it has that operand's type. |
//! | `counters($region)` | `%i, %j`: any number of them |
//! | `assignments($region, $operands)` | `(%a = %x, %b = %y)`: its last arguments, each with the type of its operand |
//!
//! Arguments are named before their region, which then has no label, and all operands and their
//! types come before it too.
//!
//! ```
//! use foldir_ir::*;
//!
//! static TOY: Dialect = Dialect { ops: &[Repeat::DEF, Yield::DEF], ..Dialect::new("toy") };
//!
//! op! {
//!     /// Runs its region some number of times.
//!     Repeat = "toy.repeat" in TOY {
//!         operands: (times: Optional<INDEX>, initial: [ANY] = each(outputs)),
//!         attributes: (unroll: Optional<I64>, is_hot: Flag),
//!         results: (outputs: [ANY]),
//!         regions: (code: OneBlock),
//!         implicit_terminator: Yield,
//!         format: "counter($code) (`below` $times^) : (`forever`)?
//!                  oilist(`unroll` `(` $unroll `)` | `hot` $is_hot)
//!                  (`with` assignments($code, $initial)^ `->` result-types($outputs))?
//!                  body($code) attr-dict",
//!     }
//! }
//!
//! op! {
//!     /// Ends a trip.
//!     Yield = "toy.yield" in TOY {
//!         operands: (values: [ANY]),
//!         traits: TERMINATOR,
//!         format: "attr-dict ($values^ `:` type($values))?",
//!     }
//! }
//!
//! let module = Module::parse("toy.repeat %i forever hot unroll(4) {}", &Registry::new(&[&TOY]))?;
//! assert!(module.to_string().contains("toy.repeat %arg0 forever unroll(4) hot {"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod compile;
mod cursor;
pub mod directive;
mod draft;
mod parameters;
mod parse;
mod print;

pub use self::directive::Directive;
#[doc(hidden)]
pub use self::parameters::ParameterFormat;
use crate::define::Part;
use crate::{DictionaryStyle, Type};

/// The most operand groups, and result groups, that a format can name.
const MAX_GROUPS: usize = 12;

/// Whose types an element gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typed {
    Part(Part),
    Operands,
    Results,
}

impl Typed {
    /// A distinct small number for each.
    #[inline]
    fn position(self) -> usize {
        match self {
            Self::Part(Part::Operand(group)) => group,
            Self::Part(Part::Result(group)) => MAX_GROUPS + group,
            Self::Operands | Self::Part(Part::Attribute(_)) => 2 * MAX_GROUPS,
            Self::Results => 2 * MAX_GROUPS + 1,
        }
    }
}

/// Where the type of an operand or result comes from, and the derivations that lead from there to it.
enum TypeSource {
    /// A list that has a type for each member of the group.
    Listed(Typed),
    /// The first type of a list.
    Written(Typed, Vec<fn(Type) -> Type>),
    Attribute(usize, Vec<fn(Type) -> Type>),
    Fixed(Type),
}

/// How many values a declared part has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    One,
    AtMostOne,
    Any,
}

/// When a region is written with its terminator.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Terminator {
    UnlessImplicit,
    IfResults,
    Always,
}

/// What a format passes to a directive.
#[derive(Clone, Copy)]
enum Passed {
    Operands(usize),
    Types(Typed),
    Attribute(usize),
    /// A region, for the directive to read.
    Region(usize),
    /// A region, for the directive to name its arguments.
    Arguments(usize),
    Literal(&'static str),
}

#[repr(u8)]
enum Element {
    Literal(&'static str),
    Space,
    Newline,
    Operands(usize, Count),
    AllOperands,
    Attribute(usize),
    QualifiedAttribute(usize),
    Region(usize, Terminator),
    Successor(usize),
    Types(Typed, Count),
    ResultTypes { typed: Typed, is_always_list: bool },
    FunctionalType(Typed, Typed),
    Dictionary(DictionaryStyle),
    Properties(DictionaryStyle),
    IndexList { group: usize, slot: usize, brackets: Box<[&'static str; 2]> },
    Counters { region: usize, is_list: bool, like: Option<usize> },
    Assignments { region: usize, group: usize },
    Custom(&'static Directive, Vec<Passed>),
    Optional(Box<OptionalGroup>),
    Clauses(Vec<Vec<Item>>),
}

struct Item {
    follows_space: bool,
    element: Element,
}

struct OptionalGroup {
    items: Vec<Item>,
    /// The item by which the reader tells whether the group is there.
    first: usize,
    /// The item by which the writer does.
    anchor: usize,
    otherwise: Vec<Item>,
}

/// A format string, ready to run.
#[derive(Default)]
pub(crate) struct Format {
    items: Vec<Item>,
    /// The IR names of the attributes that the format spells, and the dictionary leaves out.
    spelled: Vec<&'static str>,
    /// The slots of the other declared attributes.
    unspelled: Vec<usize>,
    /// Whether one list gives the types of all operands, and of all results.
    types_all_operands: bool,
    types_all_results: bool,
    /// By group, unless one list gives them all.
    operand_types: Vec<TypeSource>,
    result_types: Vec<TypeSource>,
    /// The regions whose arguments the format names.
    unlabelled: Vec<usize>,
    /// The operand group that is assigned to such arguments.
    assigned: Option<usize>,
}
