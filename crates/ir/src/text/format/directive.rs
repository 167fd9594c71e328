//! Directives: clauses that are read and written by hand, for any format of a dialect to use.

use super::Passed;
use crate::{NewOp, Op, Parsed, Parser, Printer};

/// Declares a directive, which formats use as `custom<Name>(…)` once its `DEF` is listed in their
/// dialect's `directives`.
///
/// `parse` and `print` take what an op's own do, and then one value for each parameter:
///
/// | Kind | The format passes | `parse` fills in | `print` is given |
/// |---|---|---|---|
/// | `Operands` | `$operand` | `&mut OperandNames` | `Operands` |
/// | `Types` | `type(x)` | `&mut Types` | `Types` |
/// | `Attribute` | `$attribute` | `&mut Option<Attribute>` | `Option<&Attribute>` |
/// | `Region` | `$region`, which `parse` reads with [`Parser::region`], or `arguments($region)`, which comes later | `&mut Vec<Argument>`, the region's arguments | `Region` |
/// | `Literal` | `` `max` `` | `&mut &str` | `&str` |
///
/// Each starts as what has been read so far. An argument in `ref(…)` is one that the directive only
/// looks at: such an attribute stays in `attr-dict`, unless it is named elsewhere.
///
/// A space is written before a directive as before an operand, so put an empty pair of backquotes
/// before one that may write nothing. One without `print` takes no space, and serves to derive
/// types. An optional group that starts with a directive is there if that reads anything, and one
/// that is anchored on it if any of its arguments is there.
///
/// ```
/// use foldir_ir::*;
///
/// static TOY: Dialect =
///     Dialect { ops: &[Wait::DEF], directives: &[Amount::DEF], ..Dialect::new("toy") };
///
/// directive! {
///     /// `%n` or `4`
///     Amount(value: Operands, number: Attribute) {
///         parse: |parser, _, value, number| {
///             match parser.peek() {
///                 b'%' => value.push(parser.operand()?),
///                 _ => *number = Some(Attribute::int(Type::I64, parser.integer()?)),
///             }
///             Ok(())
///         },
///         print: |_, printer, value, number| match number {
///             Some(number) => printer.attribute_without_type(number),
///             None => printer.values(value),
///         },
///     }
/// }
///
/// op! {
///     /// Does nothing for a while.
///     Wait = "toy.wait" in TOY {
///         operands: (ticks: Optional<INDEX>),
///         attributes: (static_ticks: Optional<I64>),
///         format: "`for` custom<Amount>($ticks, $static_ticks) attr-dict",
///     }
/// }
///
/// let module = Module::parse(r#""toy.wait"() {static_ticks = 4} : () -> ()"#, &Registry::new(&[&TOY]))?;
/// assert!(module.to_string().contains("toy.wait for 4\n"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[macro_export]
macro_rules! directive {
    ($(
        $(#[$doc:meta])*
        $visibility:vis $name:ident($($parameter:ident: $kind:ident),* $(,)?) {
            parse: $parse:expr,
            $(print: $print:expr,)?
        }
    )+) => {$(
        $(#[$doc])*
        $visibility struct $name;

        impl $name {
            /// The record to list in a dialect's `directives`.
            $visibility const DEF: &'static $crate::Directive = &$crate::Directive {
                name: stringify!($name),
                parameters: &[$($crate::text::format::directive::Kind::$kind),*],
                parse: |parser, op, read| {
                    let parse: fn(
                        &mut $crate::Parser<'_>,
                        &mut $crate::NewOp,
                        $(&mut $crate::text::format::directive::read::$kind),*
                    ) -> $crate::Parsed = $parse;
                    let [$($crate::text::format::directive::Read::$kind($parameter)),*] = read else {
                        unreachable!("the format's arguments have been checked")
                    };
                    parse(parser, op, $($parameter),*)
                },
                print: $crate::directive!(@print [$($parameter: $kind),*] $($print)?),
            };
        }
    )+};
    (@print $parameters:tt) => { None };
    (@print [$($parameter:ident: $kind:ident),*] $print:expr) => {
        Some(|op, printer, shown| {
            let print: for<'a> fn(
                $crate::Op<'a>,
                &mut $crate::Printer<'_>,
                $($crate::text::format::directive::shown::$kind<'a>),*
            ) = $print;
            let [$($crate::text::format::directive::Shown::$kind($parameter)),*] = shown else {
                unreachable!("the format's arguments have been checked")
            };
            print(op, printer, $(::std::clone::Clone::clone($parameter)),*)
        })
    };
}

/// What `custom<Name>(…)` stands for. [`directive!`](crate::directive) makes these.
pub struct Directive {
    /// Its name in formats.
    pub name: &'static str,
    /// What it must be passed.
    pub parameters: &'static [Kind],
    #[doc(hidden)]
    pub parse: fn(&mut Parser<'_>, &mut NewOp, &mut [Read]) -> Parsed,
    #[doc(hidden)]
    pub print: Option<for<'a> fn(Op<'a>, &mut Printer<'_>, &[Shown<'a>])>,
}

macro_rules! kinds {
    ($a:lifetime; $($(#[$doc:meta])* $kind:ident: $read:ty, $shown:ty;)*) => {
        /// What a parameter of a directive is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($(#[$doc])* $kind),* }

        #[doc(hidden)]
        pub enum Read { $($kind($read)),* }

        #[doc(hidden)]
        pub enum Shown<$a> { $($kind($shown)),* }

        #[doc(hidden)]
        pub mod read { $(pub type $kind = $read;)* }

        #[doc(hidden)]
        pub mod shown { $(pub type $kind<$a> = $shown;)* }
    };
}

kinds! { 'a;
    /// An operand, or a group of them.
    Operands: crate::OperandNames, crate::Operands<'a>;
    /// The types of operands or results.
    Types: crate::Types, crate::Types;
    /// A declared attribute.
    Attribute: Option<crate::Attribute>, Option<&'a crate::Attribute>;
    /// A region, or its arguments.
    Region: Vec<crate::Argument>, crate::Region<'a>;
    /// Text that the format gives.
    Literal: &'static str, &'static str;
}

impl Passed {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Operands(_) => Kind::Operands,
            Self::Types(_) => Kind::Types,
            Self::Attribute(_) => Kind::Attribute,
            Self::Region(_) | Self::Arguments(_) => Kind::Region,
            Self::Literal(_) => Kind::Literal,
        }
    }
}
