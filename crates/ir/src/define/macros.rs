//! The macros that declare ops.

/// Declares an op: its [`OpDef`](crate::OpDef) as `Name::DEF`, a typed view `Name` with an accessor
/// for each part, and a constructor `Name::new(operands…, attributes…, result types…)`.
///
/// ```
/// use foldir_ir::*;
///
/// static TOY: Dialect = Dialect { ops: &[Rotate::DEF], ..Dialect::new("toy") };
/// const INT: TypeConstraint = TypeConstraint::new("a signless integer", Type::is_signless_int);
///
/// op! {
///     /// Rotates the bits of `input` to the left.
///     Rotate = "toy.rotate" in TOY {
///         operands: (input: INT = same(result)),
///         attributes: (places: I64),
///         results: (result: INT),
///         traits: PURE,
///         format: "$input `by` $places attr-dict `:` type($result)",
///         verify: |op: Rotate| {
///             ensure!(op.places() >= 0, "cannot rotate by {}", op.places());
///             Ok(())
///         },
///         rules: [rotate_by_zero],
///     }
/// }
///
/// /// `rotate(x, 0)` → `x`
/// fn rotate_by_zero(op: Rotate, rewrite: &mut Rewrite) -> Matched {
///     require(op.places() == 0)?;
///     rewrite.replace(op.input())
/// }
///
/// let text = "func.func @f(%x: i8) -> i8 { %y = toy.rotate %x by 0 : i8  return %y : i8 }";
/// let mut module = Module::parse(text, &Registry::new(&[&TOY]))?;
/// Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut())?;
/// assert!(!module.to_string().contains("toy.rotate"));
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// Every field is optional, and they come in this order:
///
/// | Field | Gives |
/// |---|---|
/// | `operands`, `attributes`, `results` | `(name: CONSTRAINT, maybe: Optional<CONSTRAINT>, group: [CONSTRAINT])`. `= same(other)` derives a type from another part's, with any `fn(Type) -> Type`, and `= each(other)` gives a group the types of another, one by one. Groups of results all have one size. An attribute is `name: Kind` or `name as "irName": Kind`; see [`AttributeSlot`](crate::AttributeSlot). |
/// | `regions` | `(name: OneBlock, group: [OneBlock])`; see [`RegionShape`](crate::RegionShape) |
/// | `successors` | `(name, [group])` |
/// | `traits` | [`Traits`](crate::Traits), joined by `\|` |
/// | `parents` | The names of the ops that it may be directly in |
/// | `implicit_terminator` | The op that custom syntax adds to a region that lacks a terminator |
/// | `default_dialect` | The dialect whose prefix ops directly inside may leave out |
/// | `format` | Custom syntax, as a [format string](crate::text::format) |
/// | `parse`, `print` | Custom syntax that a format and its [directives](crate::directive) cannot express, after the op's name |
/// | `result_name` or `name_result` | The name that its result is printed with, or a function that writes one |
/// | `successor_operands` | For a branch, the operands that go to a declared successor, or to a group of them |
/// | `successor_sizes` | For a group of successors, the attribute that says how many of those operands each takes |
/// | `destinations` | A function that gives its [`Destinations`](crate::Destinations) |
/// | `sequential_form` | The op that is its [`SequentialForm`](crate::SequentialForm) |
/// | `interfaces` | `[Name: function, Other = value]`: how it describes itself as each [`Interface`](crate::Interface). A function may give `None` for an op |
/// | `verify` | Checks beyond the declaration, which holds by then |
/// | `verify_in_scope` | Checks against the enclosing function and symbols; see [`Scope`](crate::Scope) |
/// | `infer` | The result types that its operands imply |
/// | `evaluate` | Its results from its operands' values; see [`Eval`](crate::Eval) |
/// | `rules` | Its folds and canonicalizations, tried in order; see [`Rewrite`](crate::Rewrite) |
/// | `peepholes` | More rules, which keep every bit but are not MLIR's. `--peepholes` and `foldir fold` try them after the others |
///
/// A function that takes the op may take it as its own view, its family's, or a plain
/// [`Op`](crate::Op).
#[macro_export]
macro_rules! op {
    ($(#[doc = $doc:literal])* $view:ident = $name:literal in $dialect:path { $($fields:tt)* }) => {
        $crate::__op_member! { $(#[doc = $doc])* $view = $name in $dialect, None, { $($fields)* } {} }
    };
}

/// Declares a family of ops with one signature, and a view that matches any of them.
///
/// The family takes the fields of [`op!`](crate::op), and each member those from `traits` on. A
/// member's traits, interfaces, verifier, rules and peepholes add to the family's; its other fields replace them.
/// A member may also restate the family's `attributes` with optional ones after them, which get no
/// accessors. `Family::new` takes the member's `DEF` first.
///
/// ```
/// use foldir_ir::*;
///
/// static TOY: Dialect = Dialect { ops: &[Add::DEF, Sub::DEF], ..Dialect::new("toy") };
///
/// ops! {
///     /// Arithmetic on two indices.
///     Binary in TOY {
///         operands: (lhs: INDEX, rhs: INDEX),
///         results: (result: INDEX),
///         traits: PURE,
///         format: "$lhs `,` $rhs attr-dict",
///     }
///     /// The sum.
///     Add = "toy.add" { traits: COMMUTATIVE, }
///     /// The difference.
///     Sub = "toy.sub" {}
/// }
/// assert!(Binary::describes(Sub::DEF));
/// ```
#[macro_export]
macro_rules! ops {
    (
        $(#[doc = $family_doc:literal])*
        $family:ident in $dialect:path { $($shared:tt)* }
        $($members:tt)*
    ) => {
        $crate::ops! { @ $(#[doc = $family_doc])* $family in $dialect, { $($shared)* } $($members)* }
    };
    (
        @ $(#[doc = $family_doc:literal])* $family:ident in $dialect:path, $shared:tt
        $($(#[doc = $doc:literal])* $view:ident = $name:literal $own:tt)+
    ) => {
        $crate::__op_view! {
            $(#[doc = $family_doc])* $family, (def: &'static $crate::OpDef,) def, $shared
            |def| def.family.is_some_and(|family| ::std::ptr::eq(family, Self::FAMILY))
        }

        impl $family<'_> {
            const FAMILY: &'static $crate::Family = {
                static FAMILY: $crate::Family = $crate::Family(stringify!($family));
                &FAMILY
            };
        }

        $($crate::__op_member! {
            $(#[doc = $doc])* $view = $name in $dialect, Some($family::FAMILY), $shared $own
        })+
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __op_member {
    ($(#[doc = $doc:literal])* $view:ident = $name:literal in $dialect:path, $family:expr, $shared:tt $own:tt) => {
        $crate::__op_view! {
            #[doc = concat!("`", $name, "`:")] $(#[doc = $doc])* $view, () Self::DEF, $shared
            |def| def == Self::DEF
        }

        impl $view<'_> {
            /// The record that describes this op.
            pub const DEF: &'static $crate::OpDef = {
                static DEF: $crate::OpDef = {
                    let mut def = $crate::__op_signature!($dialect, $shared);
                    $crate::__op_behaviour!(def, 1, $own);
                    def.name = $name;
                    def.doc = concat!($($doc, "\n"),*);
                    def.family = $family;
                    def
                };
                &DEF
            };
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __op_signature {
    ($dialect:path, { $($fields:tt)* }) => {
        $crate::__op_split! { __op_signature (@ $dialect,) [] [] [] [] [] $($fields)* }
    };
    (
        @ $dialect:path,
        [$($operand:ident: $operand_type:tt $(<$operand_inner:ident>)? $(= $operand_derive:ident($operand_source:ident))?),* $(,)?]
        [$($attribute:ident $(as $attribute_name:literal)?: $kind:ty),* $(,)?]
        [$($result:ident: $result_type:tt $(<$result_inner:ident>)? $(= $result_derive:ident($result_source:ident))?),* $(,)?]
        [$($region:ident: $region_shape:tt),* $(,)?]
        [$($successor:tt),* $(,)?]
        $behaviour:tt
    ) => {{
        let mut def = $crate::OpDef::new(&$dialect, const { &[$(
            $crate::__op_part!(value $operand ($operand_type $($operand_inner)?) $($operand_derive $operand_source)?)
        ),*] });
        def.results = const { &[$(
            $crate::__op_part!(value $result ($result_type $($result_inner)?) $($result_derive $result_source)?)
        ),*] };
        def.attributes = $crate::__op_part!(attributes $($attribute $(as $attribute_name)?: $kind),*);
        def.regions = const { &[$($crate::__op_part!(region $region $region_shape)),*] };
        def.successors = const { &[$($crate::__op_part!(successor $successor)),*] };
        $crate::__op_behaviour!(def, 0, $behaviour);
        def
    }};
}

/// Sorts the fields into the five lists of the signature and the rest, for the macro `$then`.
#[doc(hidden)]
#[macro_export]
macro_rules! __op_split {
    ($then:ident $prefix:tt [] $a:tt $r:tt $g:tt $s:tt operands: ($($list:tt)*), $($rest:tt)*) => {
        $crate::__op_split! { $then $prefix [$($list)*] $a $r $g $s $($rest)* }
    };
    ($then:ident $prefix:tt $o:tt [] $r:tt $g:tt $s:tt attributes: ($($list:tt)*), $($rest:tt)*) => {
        $crate::__op_split! { $then $prefix $o [$($list)*] $r $g $s $($rest)* }
    };
    ($then:ident $prefix:tt $o:tt $a:tt [] $g:tt $s:tt results: ($($list:tt)*), $($rest:tt)*) => {
        $crate::__op_split! { $then $prefix $o $a [$($list)*] $g $s $($rest)* }
    };
    ($then:ident $prefix:tt $o:tt $a:tt $r:tt [] $s:tt regions: ($($list:tt)*), $($rest:tt)*) => {
        $crate::__op_split! { $then $prefix $o $a $r [$($list)*] $s $($rest)* }
    };
    ($then:ident $prefix:tt $o:tt $a:tt $r:tt $g:tt [] successors: ($($list:tt)*), $($rest:tt)*) => {
        $crate::__op_split! { $then $prefix $o $a $r $g [$($list)*] $($rest)* }
    };
    ($then:ident ($($prefix:tt)*) $o:tt $a:tt $r:tt $g:tt $s:tt $($rest:tt)*) => {
        $crate::$then! { $($prefix)* $o $a $r $g $s { $($rest)* } }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __op_behaviour {
    ($def:ident, $level:literal, {
        $(attributes: ($($attributes:tt)*),)?
        $(traits: $($trait:ident)|+,)?
        $(parents: [$($parent:literal),* $(,)?],)?
        $(implicit_terminator: $terminator:ident,)?
        $(default_dialect: $default_dialect:literal,)?
        $(format: $format:expr,)?
        $(parse: $parse:expr,)?
        $(print: $print:expr,)?
        $(result_name: $result_name:literal,)?
        $(name_result: $name_result:expr,)?
        $(successor_operands: $successor_operands:expr,)?
        $(successor_sizes: $successor_sizes:literal,)?
        $(destinations: $destinations:expr,)?
        $(sequential_form: $sequential_form:ident,)?
        $(interfaces: [$($interface:ident $how:tt $describe:expr),* $(,)?],)?
        $(verify: $verify:expr,)?
        $(verify_in_scope: $verify_in_scope:expr,)?
        $(infer: $infer:expr,)?
        $(evaluate: $evaluate:expr,)?
        $(rules: [$($rule:path),* $(,)?],)?
        $(peepholes: [$($peephole:path),* $(,)?],)?
    }) => {
        $($def.attributes = $crate::__op_part!(attributes $($attributes)*);)?
        $($($def.traits = $def.traits.union($crate::Traits::$trait);)+)?
        $($def.parents = &[$($parent),*];)?
        $($def.implicit_terminator = Some($terminator::DEF);)?
        $($def.default_dialect = $default_dialect;)?
        $($def.format = Some($format);)?
        $($def.parse = Some($parse);)?
        $($def.print = Some(|op, printer| $crate::hooks::with($print, op, printer));)?
        $($def.result_name = Some($result_name);)?
        $($def.name_result = Some(|op, name| $crate::hooks::with($name_result, op, name));)?
        $($def.successor_operands = Some(|op, index| $crate::hooks::with($successor_operands, op, index));)?
        $($def.successor_sizes = Some($successor_sizes);)?
        $def.interfaces[$level] = const { &[
            $(&$crate::Describe::<$crate::Destinations>(|op| {
                Some($crate::Destinations($crate::hooks::alone($destinations, op)))
            }),)?
            $(&$crate::Describe::<$crate::SequentialForm>(|_| Some($crate::SequentialForm($sequential_form::DEF))),)?
            $($(&$crate::Describe::<$interface>($crate::__op_part!(describe $how $describe)),)*)?
        ] };
        $($def.verifiers[$level] = Some(|op| $crate::hooks::alone($verify, op));)?
        $($def.verify_in_scope = Some(|op, scope| $crate::hooks::with($verify_in_scope, op, scope));)?
        $($def.infer = Some(|op| $crate::hooks::alone($infer, op));)?
        $($def.evaluate = Some(|op, eval| $crate::hooks::with($evaluate, op, eval));)?
        $($def.rules[$level] = const { &[$($crate::__op_part!(rule $rule)),*] };)?
        $($def.peepholes[$level] = const { &[$($crate::__op_part!(rule $peephole)),*] };)?
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __op_view {
    ($(#[$doc:meta])* $view:ident, $def_parameter:tt $def:expr, { $($fields:tt)* } |$other:ident| $describes:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>($crate::Op<'a>);

        impl<'a> $crate::View<'a> for $view<'a> {
            #[inline]
            fn describes($other: &$crate::OpDef) -> bool {
                $describes
            }

            #[inline]
            fn assume(op: $crate::Op<'a>) -> Self {
                Self(op)
            }
        }

        impl<'a> ::std::ops::Deref for $view<'a> {
            type Target = $crate::Op<'a>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        $crate::__op_split! { __op_view (@ $view, $def_parameter $def,) [] [] [] [] [] $($fields)* }
    };
    (
        @ $view:ident, ($($def_parameter:tt)*) $def:expr,
        [$($operand:ident: $operand_type:tt $(<$operand_inner:ident>)? $(= $operand_derive:ident($operand_source:ident))?),* $(,)?]
        [$($attribute:ident $(as $attribute_name:literal)?: $kind:ty),* $(,)?]
        [$($result:ident: $result_type:tt $(<$result_inner:ident>)? $(= $result_derive:ident($result_source:ident))?),* $(,)?]
        [$($region:ident: $region_shape:tt),* $(,)?]
        [$($successor:tt),* $(,)?]
        $behaviour:tt
    ) => {
        #[allow(dead_code, non_camel_case_types, unused_mut, clippy::too_many_arguments, clippy::new_ret_no_self)]
        const _: () = {
            // These number the parts.
            enum Operand { $($operand),* }
            enum Slot { $($attribute),* }
            enum Output { $($result),* }
            enum Nested { $($region),* }

            impl<'a> $view<'a> {
                /// Describes such an op. Regions and successors are added to the description.
                #[inline]
                pub fn new(
                    $($def_parameter)*
                    $($operand: $crate::__op_part!(operand_parameter ($operand_type $($operand_inner)?)),)*
                    $($attribute: <$kind as $crate::AttributeSlot>::Value<'_>,)*
                    $($result: $crate::__op_part!(result_parameter ($result_type $($result_inner)?)),)*
                ) -> $crate::NewOp {
                    let mut op = $crate::NewOp::new($def);
                    let sizes = [$($crate::__op_part!(add_operand op $operand ($operand_type $($operand_inner)?))),*];
                    op.set_group_sizes(&sizes);
                    $(op.set_slot(
                        Slot::$attribute as usize,
                        <$kind as $crate::AttributeSlot>::write($attribute),
                    );)*
                    $($crate::__op_part!(add_result op $result ($result_type $($result_inner)?));)*
                    op
                }

                $($crate::__op_part! { operand_accessor 'a $operand ($operand_type $($operand_inner)?) Operand::$operand as usize })*
                $($crate::__op_part! { result_accessor 'a $result ($result_type $($result_inner)?) Output::$result as usize })*
                $($crate::__op_part! { region_accessor 'a $region $region_shape Nested::$region as usize })*
                $(
                    #[doc = concat!("The `", stringify!($attribute), "` attribute.")]
                    #[inline]
                    pub fn $attribute(self) -> <$kind as $crate::AttributeSlot>::Value<'a> {
                        <$kind as $crate::AttributeSlot>::read(self.0.slot(Slot::$attribute as usize))
                    }
                )*
            }
        };
    };
}

/// The pieces that differ between a single part, an `Optional` one and a `[group]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __op_part {
    (value $name:ident ([$constraint:ident]) $($derived:ident)*) => {
        $crate::ValueDef { is_variadic: true, ..$crate::__op_part!(value $name ($constraint) $($derived)*) }
    };
    (value $name:ident (Optional $constraint:ident) $($derived:ident)*) => {
        $crate::ValueDef { is_optional: true, ..$crate::__op_part!(value $name ([$constraint]) $($derived)*) }
    };
    (value $name:ident ($constraint:ident) each $source:ident) => {
        $crate::ValueDef { paired: Some(stringify!($source)), ..$crate::__op_part!(value $name ($constraint)) }
    };
    (value $name:ident ($constraint:ident) $derive:ident $source:ident) => {
        $crate::ValueDef {
            derived: Some((stringify!($source), $derive)),
            ..$crate::__op_part!(value $name ($constraint))
        }
    };
    (value $name:ident ($constraint:ident)) => {
        $crate::ValueDef {
            name: stringify!($name),
            constraint: $constraint,
            is_variadic: false,
            is_optional: false,
            derived: None,
            paired: None,
        }
    };
    (attributes $($attribute:ident $(as $name:literal)?: $kind:ty),* $(,)?) => {
        const { &[$($crate::AttributeDef {
            accessor: stringify!($attribute),
            name: [$($name,)? stringify!($attribute)][0],
            constraint: <$kind as $crate::AttributeSlot>::CONSTRAINT,
        }),*] }
    };
    (region $name:ident [$shape:ident]) => {
        $crate::RegionDef { is_variadic: true, ..$crate::__op_part!(region $name $shape) }
    };
    (region $name:ident $shape:ident) => {
        $crate::RegionDef { name: stringify!($name), shape: $crate::RegionShape::$shape, is_variadic: false }
    };
    (rule $rule:path) => {
        $crate::Rule { name: stringify!($rule), apply: |op, rewrite| $crate::hooks::with($rule, op, rewrite) }
    };
    (describe : $function:expr) => { |op| $crate::hooks::alone($function, op).into() };
    (describe = $value:expr) => { |_| Some($value) };
    (successor [$name:ident]) => { $crate::SuccessorDef { name: stringify!($name), is_variadic: true } };
    (successor $name:ident) => { $crate::SuccessorDef { name: stringify!($name), is_variadic: false } };

    (operand_parameter ([$constraint:ident])) => { impl IntoIterator<Item: Into<$crate::ValueId>> };
    (operand_parameter ($constraint:ident)) => { impl Into<$crate::ValueId> };
    (operand_parameter (Optional $constraint:ident)) => { Option<$crate::ValueId> };
    (result_parameter (Optional $constraint:ident)) => { Option<$crate::Type> };
    (result_parameter ([$constraint:ident])) => { impl IntoIterator<Item = $crate::Type> };
    (result_parameter ($constraint:ident)) => { $crate::Type };

    (add_operand $op:ident $name:ident ($constraint:ident)) => { $crate::hooks::add_operands(&mut $op, [$name]) };
    (add_operand $op:ident $name:ident $any_number:tt) => { $crate::hooks::add_operands(&mut $op, $name) };
    (add_result $op:ident $name:ident ($constraint:ident)) => { $op.result_types.push($name) };
    (add_result $op:ident $name:ident $any_number:tt) => { $op.result_types.extend($name) };

    (operand_accessor $a:lifetime $name:ident ([$constraint:ident]) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` operands.")]
        #[inline]
        pub fn $name(self) -> $crate::Operands<$a> {
            self.0.operand_group($index)
        }
    };
    (operand_accessor $a:lifetime $name:ident ($constraint:ident) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` operand.")]
        #[inline]
        pub fn $name(self) -> $crate::Value<$a> {
            $crate::hooks::single_operand(self.0, $index)
        }
    };
    (operand_accessor $a:lifetime $name:ident (Optional $constraint:ident) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` operand, if there is one.")]
        #[inline]
        pub fn $name(self) -> Option<$crate::Value<$a>> {
            self.0.operand_group($index).next()
        }
    };
    (result_accessor $a:lifetime $name:ident (Optional $constraint:ident) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` result, if there is one.")]
        #[inline]
        pub fn $name(self) -> Option<$crate::Value<$a>> {
            self.0.result_group($index).next()
        }
    };
    (result_accessor $a:lifetime $name:ident ([$constraint:ident]) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` results.")]
        pub fn $name(self) -> impl ExactSizeIterator<Item = $crate::Value<$a>> + Clone {
            self.0.result_group($index)
        }
    };
    (result_accessor $a:lifetime $name:ident ($constraint:ident) $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` result.")]
        #[inline]
        pub fn $name(self) -> $crate::Value<$a> {
            self.0.result_group($index).next().expect("the op's results have been verified")
        }
    };
    (region_accessor $a:lifetime $name:ident [$shape:ident] $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` regions.")]
        pub fn $name(self) -> impl ExactSizeIterator<Item = $crate::Region<$a>> + Clone {
            self.0.regions().skip($index)
        }
    };
    (region_accessor $a:lifetime $name:ident $shape:ident $index:expr) => {
        #[doc = concat!("The `", stringify!($name), "` region.")]
        pub fn $name(self) -> $crate::Region<$a> {
            self.0.region($index)
        }
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod hooks {
    use crate::{NewOp, Op, Value, ValueId, View};

    #[inline]
    pub fn alone<'a, V: View<'a>, R>(hook: impl FnOnce(V) -> R, op: Op<'a>) -> R {
        debug_assert!(V::describes(op.def()), "{} is given another op's function", op.name());
        hook(V::assume(op))
    }

    #[inline]
    pub fn with<'a, V: View<'a>, A, R>(hook: impl FnOnce(V, A) -> R, op: Op<'a>, argument: A) -> R {
        alone(|view| hook(view, argument), op)
    }

    #[inline]
    pub fn add_operands(op: &mut NewOp, values: impl IntoIterator<Item: Into<ValueId>>) -> i64 {
        let before = op.operands.len();
        op.operands.extend(values.into_iter().map(Into::into));
        (op.operands.len() - before) as i64
    }

    #[inline(always)]
    pub fn single_operand(op: Op<'_>, group: usize) -> Value<'_> {
        let is_fixed = group == 0 || op.def().operands[..group].iter().all(|own| !own.is_variadic);
        if is_fixed { op.operand(group) } else { operand_after_group(op, group) }
    }

    fn operand_after_group(op: Op<'_>, group: usize) -> Value<'_> {
        op.operand_group(group).next().expect("the op's operands have been verified")
    }
}
