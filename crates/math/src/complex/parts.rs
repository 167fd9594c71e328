//! Between complex numbers and plain ones.

use foldir_arith::{FastMath, NegF};
use foldir_ir::{
    ANY, Defaulted, Latitude, Matched, Op, Rewrite, ScalarFunction, Type, Verified, ensure,
    fold_constants, op, ops, require, same_type,
};
use foldir_numeric::{ComplexFunction, ComplexOp, Operation};

use super::{COMPLEX, FLOAT, NUMBER, Neg, about, exactly, is_complex, part_of};

op! {
    /// The number with these parts.
    Create = "complex.create" in COMPLEX {
        operands: (real: FLOAT = part_of(result), imaginary: FLOAT = part_of(result)),
        results: (result: NUMBER),
        traits: PURE,
        format: "$real `,` $imaginary attr-dict `:` type($result)",
        interfaces: [ScalarFunction: exactly(ComplexOp::Create)],
        rules: [create_from_own_parts],
    }
}

ops! {
    /// A float that describes a complex number.
    Coordinate in COMPLEX {
        operands: (input: NUMBER),
        attributes: (fastmath: Defaulted<FastMath>),
        results: (result: FLOAT = part_of(input)),
        traits: PURE,
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    }
    /// The real part.
    Re = "complex.re" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Real)],
        rules: [fold_constants, part_of_create],
    }
    /// The imaginary part.
    Im = "complex.im" {
        interfaces: [ScalarFunction: exactly(ComplexOp::Imaginary)],
        rules: [fold_constants, part_of_create],
    }
    /// The distance from zero.
    Abs = "complex.abs" {
        interfaces: [ScalarFunction: about(ComplexFunction::Abs), Latitude = Latitude::Rounding],
    }
    /// The angle to the positive real axis.
    Angle = "complex.angle" {
        interfaces: [ScalarFunction: about(ComplexFunction::Angle), Latitude = Latitude::Rounding],
    }
}

op! {
    /// The bits of a complex number as an integer or a float, or the reverse. The real part is lowest.
    Bitcast = "complex.bitcast" in COMPLEX {
        operands: (input: ANY),
        results: (result: ANY),
        traits: PURE,
        format: "$input attr-dict `:` type($input) `to` type($result)",
        interfaces: [ScalarFunction: reinterpret],
        verify: verify_bitcast,
        rules: [same_type, merge_complex_bitcasts],
    }
}

fn verify_bitcast(op: Bitcast) -> Verified {
    let (from, to) = (op.input().ty(), op.ty());
    let width = |ty: Type| Some(part_of(ty).width()? << u8::from(is_complex(ty)));
    ensure!(
        from == to || (is_complex(from) != is_complex(to) && width(from) == width(to)),
        "converts between a complex number and an integer or float of its width, not {from} and {to}"
    );
    Ok(())
}

fn reinterpret(op: Bitcast) -> Option<ScalarFunction> {
    // Parts that are not whole bytes are held with gaps.
    let [from, to] = [op.input().ty().storage()?, op.ty().storage()?];
    (from.width() == to.width()).then(|| ScalarFunction::of(Operation::Bitcast(to)))
}

/// `create(re(z), im(z))` → `z`
fn create_from_own_parts(op: Create, rewrite: &mut Rewrite) -> Matched {
    let whole = op.real().defined_by::<Re>()?.input();
    require(op.imaginary().defined_by::<Im>()?.input() == whole)?;
    rewrite.replace(whole)
}

/// `re(create(a, b))` → `a`, and `re(neg(create(a, b)))` → `negf(a)`; `im` likewise
fn part_of_create(op: Coordinate, rewrite: &mut Rewrite) -> Matched {
    let negation = op.input().defined_by::<Neg>();
    let create = negation.map_or(op.input(), Neg::input).defined_by::<Create>()?;
    let part = if op.is::<Re>() { create.real() } else { create.imaginary() };
    match negation {
        Some(_) => rewrite.replace_with(NegF::new(part, FastMath::NONE, op.ty())),
        None => rewrite.replace(part),
    }
}

/// `bitcast(bitcast(x))` → `bitcast(x)`, where either may be `arith`'s
fn merge_complex_bitcasts<'a>(op: Bitcast<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let is_bitcast = |other: &Op| other.is::<Bitcast>() || other.is::<foldir_arith::Bitcast>();
    // `arith` does not know this dialect, so its casts of this one are taken up here too.
    let (first, second) = match op.input().defining_op().filter(is_bitcast) {
        Some(first) => (first, *op),
        None => (*op, op.result().users().find(|user| user.is::<foldir_arith::Bitcast>())?),
    };
    let (source, ty) = (first.operand(0), second.ty());
    rewrite.move_to(second);
    match is_complex(source.ty()) || is_complex(ty) {
        true => rewrite.replace_with(Bitcast::new(source, ty)),
        false => rewrite.replace_with(foldir_arith::Bitcast::new(source, ty)),
    }
}
