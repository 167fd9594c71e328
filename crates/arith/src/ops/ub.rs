//! The `ub` dialect: poison, and code that is never reached.

use foldir_ir::{
    ANY, Attribute, Defaulted, Eval, Evaluated, Parametric, ParametricDef, Version, attribute_kind,
    one, op,
};
use foldir_numeric::{Fault, Tensor};

use crate::UB;

/// `#ub.poison`
pub(crate) static POISON: ParametricDef = ParametricDef {
    name: "ub.poison",
    parse: |_| Ok(Vec::new()),
    print: |_, _| {},
    storage: None,
    since: |_| Version::Llvm22,
};

attribute_kind! {
    /// `#ub.poison`, which says that all of a value is poison.
    pub WhollyPoison: () {
        summary: "#ub.poison",
        read: |attribute| {
            matches!(attribute, Attribute::Dialect(own) if *own.def == POISON).then_some(())
        },
        write: |_unit| Attribute::Dialect(Parametric { def: &POISON, parameters: [].into() }),
    }
}

op! {
    /// A value that any other may replace.
    Poison = "ub.poison" in UB {
        attributes: (value: Defaulted<WhollyPoison>),
        results: (result: ANY),
        traits: PURE | CONSTANT,
        format: "attr-dict (`<` $value^ `>`)? `:` type($result)",
        evaluate: poison,
    }
}

fn poison(op: Poison, eval: &mut Eval) -> Evaluated {
    let extents = op.ty().extents().ok_or(Fault::unsupported("poison of an unknown shape"))?;
    one(Ok(Tensor::poison(eval.element(op.ty())?, &extents)))
}

op! {
    /// Ends a block that no run may reach.
    Unreachable = "ub.unreachable" in UB {
        traits: TERMINATOR,
        format: "attr-dict",
        evaluate: |_: Unreachable<'_>, _: &mut Eval<'_>| Err(Fault::undefined("it is reached")),
    }
}
