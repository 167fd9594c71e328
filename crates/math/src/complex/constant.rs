//! Complex constants.

use foldir_ir::{
    AnyAttribute, Attribute, Parsed, Parser, Printer, Rewrite, Type, TypeConstraint, TypeKind,
    Value, Verified, dialect_attribute, ensure, op,
};
use foldir_numeric::Tensor;

use super::{COMPLEX, is_complex, part_of};

const ANY_COMPLEX: TypeConstraint = TypeConstraint::new("a complex number", is_complex);

op! {
    /// A complex number, as `[real, imaginary]`.
    Constant = "complex.constant" in COMPLEX {
        attributes: (value: AnyAttribute),
        results: (result: ANY_COMPLEX),
        traits: PURE | CONSTANT,
        format: "$value attr-dict `:` type($result)",
        result_name: "cst",
        verify: verify_constant,
    }
}

fn verify_constant(op: Constant) -> Verified {
    let (value, part) = (op.value(), part_of(op.ty()));
    let is_part = |own: &Attribute| own.ty() == Some(part) && own.splat_bits().is_some();
    ensure!(
        value.as_array().is_some_and(|parts| parts.len() == 2 && parts.iter().all(is_part)),
        "needs an array of two numbers of type {part}"
    );
    Ok(())
}

/// Plans a `complex.constant` that holds `value`, or for any other type an `arith.constant`.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    if !is_complex(ty) {
        return foldir_arith::materialize(rewrite, ty, value);
    }
    Some(rewrite.add(Constant::new(Attribute::from_tensor(ty, value)?, ty)))
}

dialect_attribute! {
    /// `#complex.number<:f32 1.0, 2.0> : complex<f32>`
    pub Number = "complex.number" {
        parameters: (real: AnyAttribute, imaginary: AnyAttribute),
        parse: parse_number,
        print: print_number,
    }
}

fn parse_number(parser: &mut Parser) -> Parsed<Attribute> {
    let number = parser.enclosed("<", ">", |parser| {
        let ty = parser.colon_type()?;
        if !ty.is_float() {
            return Err(parser.error("the parts of a complex number must be floats"));
        }
        let real = parser.scalar(ty)?;
        parser.expect(",")?;
        Ok(Number::new(Attribute::Float(ty, real), Attribute::Float(ty, parser.scalar(ty)?)))
    })?;
    // The type that follows only repeats that of the parts.
    if parser.is_at(":") {
        parser.colon_type()?;
    }
    Ok(number)
}

fn print_number(number: Number, printer: &mut Printer) {
    let Some(ty) = number.real().ty() else { return };
    printer.text("<:");
    printer.ty(ty);
    printer.text(" ");
    printer.attribute_without_type(&number.real());
    printer.text(", ");
    printer.attribute_without_type(&number.imaginary());
    printer.text("> : ");
    printer.ty(Type::new(TypeKind::Complex(ty)));
}
