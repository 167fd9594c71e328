//! The macros that declare a dialect's types and attributes.

use crate::{Attribute, AttributeDef, TypeKind, Verified, ensure};

/// Declares a type: its [`ParametricDef`](crate::ParametricDef) as `Name::DEF`, for the dialect's
/// `types`, and a view `Name` with an accessor for each parameter. `Name::of` gives the view of a
/// type that is one, and `Name::new(parameters…)` makes the type, without checking it.
///
/// ```
/// use foldir_ir::*;
///
/// static TOY: Dialect = Dialect { types: &[Fixed::DEF], ..Dialect::new("toy") };
///
/// dialect_type! {
///     /// A fixed-point number.
///     pub Fixed = "toy.fixed" {
///         parameters: (bits: AnyType, fraction: Implied<I64>),
///         format: "`<` $bits (`,` $fraction^)? `>`",
///         verify: |fixed| {
///             ensure!(fixed.bits().is_int(), "must be stored as an integer");
///             Ok(())
///         },
///         storage: |fixed| Some(fixed.bits()),
///     }
/// }
///
/// let ty = Fixed::new(Type::I32, 16);
/// assert_eq!(ty.to_string(), "!toy.fixed<i32, 16>");
/// assert_eq!(Fixed::of(ty).map(|fixed| fixed.fraction()), Some(16));
/// ```
///
/// Every field is optional, and they come in this order:
///
/// | Field | Gives |
/// |---|---|
/// | `parameters` | `(name: Kind)`, as for an op's attributes, except that none can be a [`Flag`](crate::Flag) |
/// | `format` | What follows the name, as a [format string](crate::text::format) of literals, `$name`, optional groups that start with a literal, and `struct($a, $b)` or `struct(params)` for `a = 1, b = 2` in any order |
/// | `parse`, `print` | Instead, a function that reads that and gives what `new` makes, and one that writes the view |
/// | `verify` | Checks beyond the parameters' kinds, made on whatever is read |
/// | `storage` | For a type whose values are numbers, the builtin type that holds them |
/// | `since` | The first version that has it with these parameters |
///
/// foldir writes it to bytecode as its text, which every MLIR reads. MLIR does too, unless the dialect has an
/// [encoding](crate::Dialect::decode_type) of its own.
#[macro_export]
macro_rules! dialect_type {
    ($($(#[$doc:meta])* $visibility:vis $view:ident = $name:literal { $($fields:tt)* })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        $visibility struct $view<'a>(&'a [$crate::Attribute]);

        $crate::__parametric! {
            $view = $name, |own| -> $crate::Type { $crate::Type::dialect(Self::DEF, &own) }
            $crate::Attribute::Type,
            $($fields)*
        }

        #[allow(dead_code)]
        impl $view<'static> {
            /// The view of `ty`, if it is such a type.
            #[inline]
            pub fn of(ty: $crate::Type) -> Option<Self> {
                ty.parameters_of(Self::DEF).map(Self)
            }
        }
    )+};
}

/// Declares an attribute, for the dialect's `attributes`, with the fields of
/// [`dialect_type!`](crate::dialect_type). An op declares one as `name: View<'static>`, and its
/// format then spells it without the attribute's name, unless that says `qualified(…)`.
#[macro_export]
macro_rules! dialect_attribute {
    ($($(#[$doc:meta])* $visibility:vis $view:ident = $name:literal { $($fields:tt)* })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        $visibility struct $view<'a>(&'a [$crate::Attribute]);

        $crate::__parametric! {
            $view = $name,
            |own| -> $crate::Attribute {
                $crate::Attribute::Dialect($crate::Parametric { def: Self::DEF, parameters: own.into() })
            }
            ::std::convert::identity,
            $($fields)*
        }

        impl $crate::AttributeKind for $view<'_> {
            type Value<'a> = $view<'a>;
            const SUMMARY: &'static str = concat!("#", $name);
            const SYNTAX: $crate::AttributeSyntax = $crate::AttributeSyntax {
                parse: |parser| match parser.peek() {
                    b'#' => parser.attribute(),
                    _ => parser.parametric(Self::DEF).map($crate::Attribute::Dialect),
                },
                print: |attribute, printer| match Self::from_attribute(attribute) {
                    Some(own) if !own.0.is_empty() => (Self::DEF.print)(own.0, printer),
                    _ => printer.attribute(attribute),
                },
            };

            fn from_attribute(attribute: &$crate::Attribute) -> Option<$view<'_>> {
                match attribute {
                    $crate::Attribute::Dialect(own) if own.def == Self::DEF => Some($view(&own.parameters)),
                    _ => None,
                }
            }

            fn to_attribute(own: $view<'_>) -> $crate::Attribute {
                $crate::Attribute::Dialect($crate::Parametric { def: Self::DEF, parameters: own.0.into() })
            }
        }
    )+};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __parametric {
    (
        $view:ident = $name:literal, |$own:ident| -> $made:ty { $make:expr } $attribute:path,
        $(parameters: ($($parameter:ident $(as $spelling:literal)?: $kind:ty),* $(,)?),)?
        $(format: $format:expr,)?
        $(parse: $parse:expr, print: $print:expr,)?
        $(verify: $verify:expr,)?
        $(storage: $storage:expr,)?
        $(since: $since:expr,)?
    ) => {
        #[allow(dead_code, non_camel_case_types, clippy::new_ret_no_self, clippy::too_many_arguments)]
        const _: () = {
            use $crate::text::format::ParameterFormat;

            enum Place { $($($parameter),*)? }

            const DECLARED: &[$crate::AttributeDef] =
                $crate::__op_part!(attributes $($($parameter $(as $spelling)?: $kind),*)?);
            static FORMAT: ::std::sync::LazyLock<ParameterFormat> =
                ::std::sync::LazyLock::new(|| ParameterFormat::compile($name, DECLARED, [$($format,)? ""][0]));

            const PARSE: Option<fn(&mut $crate::Parser<'_>) -> $crate::Parsed<$made>> =
                $crate::__parametric!(@or $(Some($parse),)? None);
            const PRINT: fn($view<'_>, &mut $crate::Printer<'_>) =
                $crate::__parametric!(@or $($print,)? |own, printer| FORMAT.print(own.0, printer));
            const VERIFY: fn($view<'_>) -> $crate::Verified = $crate::__parametric!(@or $($verify,)? |_| Ok(()));
            const STORAGE: Option<fn($view<'_>) -> Option<$crate::Type>> =
                $crate::__parametric!(@or $(Some($storage),)? None);
            const SINCE: fn($view<'_>) -> $crate::Version =
                $crate::__parametric!(@or $($since,)? |_| $crate::Version::Llvm22);

            static DEF: $crate::ParametricDef = $crate::ParametricDef {
                name: $name,
                parse: |parser| {
                    let start = parser.offset();
                    let own = match PARSE {
                        Some(parse) => $crate::define::parameters_in(($attribute)(parse(parser)?)),
                        None => $crate::define::stored_parameters(DECLARED, FORMAT.parse(parser)?),
                    };
                    $crate::define::check_parameters(DECLARED, &own)
                        .and_then(|()| VERIFY($view(&own)))
                        .map_err(|why| parser.error_at(start, format_args!("'{}' {why}", $name)))?;
                    Ok(own)
                },
                print: |own, printer| PRINT($view(own), printer),
                storage: if STORAGE.is_some() { Some(|own| STORAGE?($view(own))) } else { None },
                since: |own| SINCE($view(own)),
            };

            impl<'a> $view<'a> {
                /// The record to list in the dialect.
                pub const DEF: &'static $crate::ParametricDef = &DEF;

                /// Makes one.
                pub fn new($($($parameter: <$kind as $crate::AttributeSlot>::Value<'_>),*)?) -> $made {
                    let values = vec![$($(<$kind as $crate::AttributeSlot>::write($parameter)),*)?];
                    let $own = $crate::define::stored_parameters(DECLARED, values);
                    $make
                }

                $($(
                    #[doc = concat!("The `", stringify!($parameter), "` parameter.")]
                    pub fn $parameter(self) -> <$kind as $crate::AttributeSlot>::Value<'a> {
                        let value = $crate::define::parameter(self.0, Place::$parameter as usize);
                        <$kind as $crate::AttributeSlot>::read(value)
                    }
                )*)?
            }
        };
    };
    (@or $first:expr $(, $other:expr)?) => { $first };
}

/// The parameter at `index`. One that is absent is stored as a unit, or not at all if it is last.
#[doc(hidden)]
#[inline]
pub fn parameter(stored: &[Attribute], index: usize) -> Option<&Attribute> {
    stored.get(index).filter(|value| !matches!(value, Attribute::Unit))
}

/// `values` as they are stored: a default is left out, so that equal types look alike.
#[doc(hidden)]
pub fn stored_parameters(
    declared: &[AttributeDef],
    values: Vec<Option<Attribute>>,
) -> Vec<Attribute> {
    let stored = |(value, own): (Option<Attribute>, &AttributeDef)| {
        let default = own.constraint.default.map(|default| default());
        value.filter(|value| Some(value) != default.as_ref()).unwrap_or(Attribute::Unit)
    };
    let mut all: Vec<_> = values.into_iter().zip(declared).map(stored).collect();
    while all.pop_if(|last| *last == Attribute::Unit).is_some() {}
    all
}

/// The parameters of a dialect's type or attribute.
#[doc(hidden)]
pub fn parameters_in(made: Attribute) -> Vec<Attribute> {
    match made {
        Attribute::Dialect(own) => own.parameters.to_vec(),
        Attribute::Type(ty) if let TypeKind::Dialect(own) = ty.kind() => own.parameters.to_vec(),
        _ => Vec::new(),
    }
}

#[doc(hidden)]
pub fn check_parameters(declared: &[AttributeDef], stored: &[Attribute]) -> Verified {
    for (index, AttributeDef { name, constraint, .. }) in declared.iter().enumerate() {
        match parameter(stored, index) {
            Some(value) => ensure!(
                (constraint.accepts)(value),
                "needs '{name}' to be {}, not {value:.100}",
                constraint.summary
            ),
            None => ensure!(!constraint.is_required, "needs the parameter '{name}'"),
        }
    }
    Ok(())
}
