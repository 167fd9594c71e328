//! Constants.

use foldir_ir::{ANY, Attribute, Type, TypedAttribute, Verified, Version, ensure, op, same};

use crate::ARITH;

op! {
    /// An integer, a float, or a vector or tensor of them.
    Constant = "arith.constant" in ARITH {
        attributes: (value: TypedAttribute),
        results: (result: ANY = same(value)),
        traits: PURE | CONSTANT,
        format: "attr-dict $value",
        name_result: name_constant,
        verify: verify_constant,
    }
}

/// `true`, `c4` for an index, `c4_i32`, and `cst` for all else.
fn name_constant(op: Constant, name: &mut Vec<u8>) {
    match op.constant_attribute() {
        Some(Attribute::Int(ty, bits)) if *ty == Type::BOOL => {
            name.extend(if bits.is_zero() { "false" } else { "true" }.bytes());
        }
        Some(Attribute::Int(ty, bits)) => {
            name.push(b'c');
            bits.write_decimal(true, name);
            if let Some(width) = ty.width() {
                name.extend(b"_i");
                foldir_numeric::Int::from_u64(32, width.into()).write_decimal(false, name);
            }
        }
        _ => name.extend(b"cst"),
    }
}

fn verify_constant(op: Constant) -> Verified {
    let ty = op.ty();
    match op.constant_attribute() {
        Some(Attribute::Int(..)) => {
            ensure!(
                !ty.is_int() || ty.is_signless_int(),
                "needs a signless integer type, not {ty}"
            );
        }
        Some(Attribute::Float(..)) => {}
        Some(Attribute::Elements(elements)) => {
            ensure!(!ty.is_scalable() || elements.splat_bits().is_some(), "needs a splat for {ty}");
            ensure!(
                op.version() < Version::Llvm24
                    || !ty.element().is_int()
                    || ty.element().is_signless_int(),
                "needs signless integers in LLVM 24, not {ty}"
            );
        }
        _ => return Err("needs an integer, a float or elements".into()),
    }
    Ok(())
}
