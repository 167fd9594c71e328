//! Loads, stores and prefetches, at the place that a map gives.

use foldir_ir::{
    ANY, Access, AffineMap, AnyMap, Attribute, Bool, Effects, I32, INDEX, Op, Operands, Type,
    TypeConstraint, Value, Verified, directive, element_of, ensure, op,
};

use super::scope::verify_inputs;
use crate::AFFINE;

pub(super) const MEMREF: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ty| ty.is_memref() && ty.rank().is_some());

const VECTOR: TypeConstraint =
    TypeConstraint::new("a vector of rank 1 or more", |ty| ty.is_vector() && ty.rank() > Some(0));

op! {
    /// Reads one element.
    Load = "affine.load" in AFFINE {
        operands: (memref: MEMREF, inputs: [INDEX]),
        attributes: (map: AnyMap),
        results: (result: ANY = element_of(memref)),
        traits: CHECKS_ORIGINS,
        format: "$memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref)",
        interfaces: [Effects: reads],
        verify: |op: Load| verify_place(*op, op.memref(), op.map(), op.inputs()),
    }
}

op! {
    /// Writes one element.
    Store = "affine.store" in AFFINE {
        operands: (value: ANY = element_of(memref), memref: MEMREF, inputs: [INDEX]),
        attributes: (map: AnyMap),
        traits: CHECKS_ORIGINS,
        format: "$value `,` $memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref)",
        interfaces: [Effects: writes],
        verify: |op: Store| verify_place(*op, op.memref(), op.map(), op.inputs()),
    }
}

op! {
    /// Reads a vector of neighbouring elements.
    VectorLoad = "affine.vector_load" in AFFINE {
        operands: (memref: MEMREF, inputs: [INDEX]),
        attributes: (map: AnyMap),
        results: (result: VECTOR),
        traits: CHECKS_ORIGINS,
        format: "$memref `` custom<Subscripts>($inputs, $map) attr-dict `:` type($memref) `,` type($result)",
        interfaces: [Effects: reads],
        verify: |op: VectorLoad| {
            verify_elements(op.memref(), op.ty())?;
            verify_place(*op, op.memref(), op.map(), op.inputs())
        },
    }
}

op! {
    /// Writes a vector to neighbouring elements.
    VectorStore = "affine.vector_store" in AFFINE {
        operands: (value: VECTOR, memref: MEMREF, inputs: [INDEX]),
        attributes: (map: AnyMap),
        traits: CHECKS_ORIGINS,
        format: "$value `,` $memref `` custom<Subscripts>($inputs, $map) attr-dict
                 `:` type($memref) `,` type($value)",
        interfaces: [Effects: writes],
        verify: |op: VectorStore| {
            verify_elements(op.memref(), op.value().ty())?;
            verify_place(*op, op.memref(), op.map(), op.inputs())
        },
    }
}

op! {
    /// Hints that an element will soon be needed.
    Prefetch = "affine.prefetch" in AFFINE {
        operands: (memref: MEMREF, inputs: [INDEX]),
        attributes: (
            is_write as "isWrite": Bool,
            locality as "localityHint": I32,
            is_data as "isDataCache": Bool,
            map: AnyMap,
        ),
        traits: CHECKS_ORIGINS,
        format: "$memref `` custom<Subscripts>($inputs, $map) `,` custom<Either>(`write`, `read`, $is_write)
                 `,` `locality` `<` $locality `>` `,` custom<Either>(`data`, `instr`, $is_data)
                 attr-dict `:` type($memref)",
        verify: |op: Prefetch| {
            ensure!((0..=3).contains(&op.locality()), "needs a locality from 0 to 3");
            verify_loose_place(*op, op.memref(), op.map(), op.inputs())
        },
    }
}

directive! {
    /// One of two words, for true or false.
    pub(crate) Either(yes: Literal, no: Literal, holds: Attribute) {
        parse: |parser, _, yes, no, holds| {
            let is_yes = parser.eat(yes);
            *holds = Some(Attribute::bool(is_yes));
            if is_yes || parser.eat(no) { Ok(()) } else { Err(parser.expected(format_args!("'{yes}' or '{no}'"))) }
        },
        print: |_, printer, yes, no, holds| printer.text(if holds == Some(&Attribute::bool(true)) { yes } else { no }),
    }
}

fn reads(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.operand(0), Access::Read)
}

fn writes(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.operand(1), Access::Write)
}

fn verify_elements(memref: Value, vector: Type) -> Verified {
    let element = memref.ty().element();
    ensure!(vector.element() == element, "needs a vector of {element}, not {vector}");
    Ok(())
}

fn verify_rank(memref: Value, map: &AffineMap) -> Verified {
    let (ty, given) = (memref.ty(), map.results.len());
    ensure!(ty.rank() == Some(given), "needs a subscript for each dimension of {ty}, not {given}");
    Ok(())
}

fn verify_place(op: Op, memref: Value, map: &AffineMap, inputs: Operands) -> Verified {
    verify_rank(memref, map)?;
    verify_inputs(op, inputs, (map.dims, map.symbols))
}

/// Like [`verify_place`], but a dimension may stand for a symbol.
fn verify_loose_place(op: Op, memref: Value, map: &AffineMap, inputs: Operands) -> Verified {
    verify_rank(memref, map)?;
    verify_inputs(op, inputs, (map.dims + map.symbols, 0))
}
