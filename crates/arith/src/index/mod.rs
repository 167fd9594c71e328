//! MLIR's `index` dialect: arithmetic that is meant for targets of any pointer width.
//!
//! Its ops compute at the width of the data layout, as `arith`'s do. Its rules fold only what comes
//! out alike in 32 bits.

mod rules;

use foldir_ir::{
    AnyIndex, Attribute, BOOL, Bool, Dialect, Eval, Evaluated, INDEX, Rewrite, ScalarFunction,
    Type, TypeConstraint, Value, Verified, ensure, enumeration, one, op, ops,
};
use foldir_numeric::{Cast, Fault, Int, IntOp, NoWrap, Operation, Tensor};

use self::rules::*;
use crate::ops::integer::identities::{one_is_neutral, zero_absorbs, zero_is_neutral};
use crate::{ARITH, CmpIPredicate, cast_to_result};

/// The `index` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        Add::DEF,
        And::DEF,
        BoolConstant::DEF,
        CastS::DEF,
        CastU::DEF,
        CeilDivS::DEF,
        CeilDivU::DEF,
        Cmp::DEF,
        Constant::DEF,
        DivS::DEF,
        DivU::DEF,
        FloorDivS::DEF,
        MaxS::DEF,
        MaxU::DEF,
        MinS::DEF,
        MinU::DEF,
        Mul::DEF,
        Or::DEF,
        RemS::DEF,
        RemU::DEF,
        Shl::DEF,
        ShrS::DEF,
        ShrU::DEF,
        SizeOf::DEF,
        Sub::DEF,
        XOr::DEF,
    ],
    enums: &[Comparison::DEF],
    dependencies: &[&ARITH],
    materialize: Some(materialize),
    ..Dialect::new("index")
};

fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    if ty != Type::INDEX && ty != Type::BOOL {
        return crate::materialize(rewrite, ty, value);
    }
    let number = Attribute::from_tensor(ty, value)?.as_i64()?;
    let is_index = ty == Type::INDEX;
    Some(rewrite.add(if is_index {
        Constant::new(number, ty)
    } else {
        BoolConstant::new(number != 0, ty)
    }))
}

op! {
    /// An index.
    Constant = "index.constant" in DIALECT {
        attributes: (value: AnyIndex),
        results: (result: INDEX),
        traits: PURE | CONSTANT,
        format: "attr-dict $value",
        name_result: |op: Constant, name: &mut Vec<u8>| name.extend(format!("idx{}", op.value()).bytes()),
    }
}

op! {
    /// `true` or `false`.
    BoolConstant = "index.bool.constant" in DIALECT {
        attributes: (value: Bool),
        results: (result: BOOL),
        traits: PURE | CONSTANT,
        format: "attr-dict $value",
        name_result: |op: BoolConstant, name: &mut Vec<u8>| name.extend(op.value().to_string().bytes()),
    }
}

op! {
    /// The number of bits in an index. That is for the target to say, so it is never folded.
    SizeOf = "index.sizeof" in DIALECT {
        results: (result: INDEX),
        traits: PURE,
        format: "attr-dict",
        evaluate: evaluate_size,
    }
}

fn evaluate_size(op: SizeOf, eval: &mut Eval) -> Evaluated {
    if eval.is_folding() {
        return Err(Fault::unsupported("the target's pointer width as a constant"));
    }
    let element = eval.element(Type::INDEX)?;
    one(Ok(Tensor::scalar(element, Int::from_u64(element.width(), op.index_width().into()))))
}

ops! {
    /// Arithmetic on two indices, which wraps. A quotient by zero, or one that overflows, is
    /// undefined, and a shift by the width or more is poison.
    Binary in DIALECT {
        operands: (lhs: INDEX, rhs: INDEX),
        results: (result: INDEX),
        traits: PURE,
        format: "$lhs `,` $rhs attr-dict",
        rules: [fold_portably],
    }
    /// The sum.
    Add = "index.add" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Add(NoWrap::NONE))],
        rules: [zero_is_neutral, gather_constants],
    }
    /// The difference.
    Sub = "index.sub" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Sub(NoWrap::NONE))],
        rules: [zero_is_neutral],
    }
    /// The product.
    Mul = "index.mul" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Mul(NoWrap::NONE))],
        rules: [one_is_neutral, zero_absorbs, gather_constants],
    }
    /// The signed quotient, rounded toward zero.
    DivS = "index.divs" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Div { signed: true, exact: false })],
    }
    /// The unsigned quotient, rounded down.
    DivU = "index.divu" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Div { signed: false, exact: false })],
    }
    /// The signed quotient, rounded up.
    CeilDivS = "index.ceildivs" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::CeilDiv { signed: true })],
    }
    /// The unsigned quotient, rounded up.
    CeilDivU = "index.ceildivu" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::CeilDiv { signed: false })],
    }
    /// The signed quotient, rounded down.
    FloorDivS = "index.floordivs" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::FloorDiv)],
    }
    /// The remainder that has the sign of the dividend.
    RemS = "index.rems" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Rem { signed: true })],
    }
    /// The unsigned remainder.
    RemU = "index.remu" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Rem { signed: false })],
    }
    /// The greater operand, read as signed.
    MaxS = "index.maxs" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Max { signed: true })],
        rules: [gather_constants],
    }
    /// The greater operand, read as unsigned.
    MaxU = "index.maxu" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Max { signed: false })],
        rules: [gather_constants],
    }
    /// The lesser operand, read as signed.
    MinS = "index.mins" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Min { signed: true })],
        rules: [gather_constants],
    }
    /// The lesser operand, read as unsigned.
    MinU = "index.minu" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Min { signed: false })],
        rules: [gather_constants],
    }
    /// The left shift.
    Shl = "index.shl" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Shl(NoWrap::NONE))],
    }
    /// The right shift that brings in the sign.
    ShrS = "index.shrs" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Shr { signed: true, exact: false })],
    }
    /// The right shift that brings in zeros.
    ShrU = "index.shru" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Shr { signed: false, exact: false })],
    }
    /// The bitwise and.
    And = "index.and" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::And)],
        rules: [gather_constants],
    }
    /// The bitwise or.
    Or = "index.or" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Or)],
        rules: [gather_constants],
    }
    /// The bitwise exclusive or.
    XOr = "index.xor" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Xor)],
        rules: [gather_constants],
    }
}

const INTEGER: TypeConstraint =
    TypeConstraint::new("an integer or index", |ty| ty.is_int() || ty == Type::INDEX);

ops! {
    /// A conversion between an index and an integer, which truncates or extends.
    Conversion in DIALECT {
        operands: (input: INTEGER),
        results: (result: INTEGER),
        traits: PURE,
        format: "$input attr-dict `:` type($input) `to` type($result)",
        verify: verify_conversion,
        rules: [fold_portably],
    }
    /// Truncates, or extends with the sign.
    CastS = "index.casts" { interfaces: [ScalarFunction: resizing(true)], }
    /// Truncates, or extends with zeros.
    CastU = "index.castu" { interfaces: [ScalarFunction: resizing(false)], }
}

fn verify_conversion(op: Conversion) -> Verified {
    ensure!(op.input().ty().is_int() != op.ty().is_int(), "converts between index and an integer");
    Ok(())
}

fn resizing(signed: bool) -> impl Fn(Conversion) -> ScalarFunction {
    move |op| ScalarFunction::of(cast_to_result(*op, Cast::Extend { signed }))
}

enumeration! {
    /// How [`Cmp`] compares. The cases are those of [`CmpIPredicate`].
    Comparison: Bare("index.cmp_predicate") {
        /// `==`
        Eq = ("eq", 0),
        /// `!=`
        Ne = ("ne", 1),
        /// Signed `<`
        Slt = ("slt", 2),
        /// Signed `<=`
        Sle = ("sle", 3),
        /// Signed `>`
        Sgt = ("sgt", 4),
        /// Signed `>=`
        Sge = ("sge", 5),
        /// Unsigned `<`
        Ult = ("ult", 6),
        /// Unsigned `<=`
        Ule = ("ule", 7),
        /// Unsigned `>`
        Ugt = ("ugt", 8),
        /// Unsigned `>=`
        Uge = ("uge", 9),
    }
}

op! {
    /// Whether two indices stand in the relation that `comparison` names.
    Cmp = "index.cmp" in DIALECT {
        operands: (lhs: INDEX, rhs: INDEX),
        attributes: (comparison as "pred": Comparison),
        results: (result: BOOL),
        traits: PURE,
        format: "$comparison `(` $lhs `,` $rhs `)` attr-dict",
        interfaces: [ScalarFunction: compare],
        rules: [fold_portably, compare_within_bounds, equate_terms_of_difference],
    }
}

impl Cmp<'_> {
    fn predicate(self) -> CmpIPredicate {
        CmpIPredicate::ALL[self.comparison() as usize]
    }
}

fn compare(op: Cmp) -> ScalarFunction {
    let (predicate, signed) = (op.predicate().outcomes(), op.predicate().is_signed());
    ScalarFunction::of(Operation::Compare { predicate, signed })
}
