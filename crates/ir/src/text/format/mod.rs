//! Format strings: an op's custom syntax, declared once for reading and writing.
//!
//! They are spelled and spaced like MLIR's assembly formats, with these elements:
//!
//! | Element | Stands for |
//! |---|---|
//! | `` `,` ``, `` `to` `` | Punctuation or a keyword. An empty pair of backquotes leaves out the next space. |
//! | `$name` | An operand, operand group, attribute, region or successor |
//! | `operands` | All operands |
//! | `type(x)` | The types of `$name`, `operands` or `results` |
//! | `functional-type(x, y)` | `(types of x) -> types of y` |
//! | `attr-dict` | The attributes that the format does not name, in braces |
//! | `attr-dict-with-keyword` | The same after `attributes` |
//! | `prop-dict` | `attr-dict`, with the declared attributes before it as `<name = value>` in LLVM 24 |
//! | `attr-clauses` | In LLVM 24, each declared attribute as `axis(0)` or `mode<CASE>`, then `attr-dict`. In LLVM 22, `attr-dict` with enumerations as bare cases. |
//! | `index-list($operands, $numbers)` | `[%a, 4]`, from a group and an `i64` dense array |
//! | `( … $name^ … )?` | Elements that are there only if the one marked `^` is |
//!
//! A type that the format does not give must be fixed by its constraint, or derived from another.

mod compile;
mod parse;
mod print;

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
    Written(Typed, Vec<fn(Type) -> Type>),
    Attribute(usize, Vec<fn(Type) -> Type>),
    Fixed(Type),
}

enum Element {
    Literal(&'static str),
    /// A declared group, or else all operands.
    Operands(Option<usize>),
    Attribute(usize),
    Region(usize),
    Successor(usize),
    Types(Typed),
    FunctionalType(Typed, Typed),
    Dictionary(DictionaryStyle),
    Clauses,
    Properties,
    IndexList {
        group: usize,
        slot: usize,
    },
    Optional {
        items: Vec<Item>,
        anchor: usize,
    },
}

struct Item {
    follows_space: bool,
    element: Element,
}

/// A format string, ready to run.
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
}
