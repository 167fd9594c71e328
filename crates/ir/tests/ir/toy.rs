//! Just enough of a dialect to drive the rewriter.

use foldir_ir::numeric::{IntOp, NoWrap, Tensor};
use foldir_ir::*;

static TOY: Dialect = Dialect {
    ops: &[Constant::DEF, Add::DEF, Repeat::DEF, Positive::DEF, Restless::DEF],
    materialize: Some(materialize),
    ..Dialect::new("toy")
};

pub(crate) fn registry() -> Registry {
    Registry::new(&[&TOY]).allowing_unregistered(true)
}

pub(crate) fn parse(text: &str) -> Module {
    Module::parse(text, &registry()).unwrap_or_else(|error| panic!("{error}"))
}

fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    let attribute = rewrite.constant_attribute(ty, value)?;
    Some(rewrite.add(Constant::new(attribute, ty)))
}

op! {
    /// A constant.
    Constant = "toy.constant" in TOY {
        attributes: (value: TypedAttribute),
        results: (result: ANY = same(value)),
        traits: PURE | CONSTANT,
        format: "attr-dict $value",
    }
}

op! {
    /// A wrapping sum.
    Add = "toy.add" in TOY {
        operands: (lhs: ANY = same(result), rhs: ANY = same(result)),
        results: (result: ANY),
        traits: PURE | COMMUTATIVE,
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
        evaluate: |_: Op, eval: &mut Eval| {
            let [lhs, rhs] = eval.operands();
            one(IntOp::Add(NoWrap::default()).apply(lhs, rhs, eval.context()))
        },
        rules: [fold_constants, plan_and_give_up],
    }
}

fn plan_and_give_up(op: Add, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(Add::new(op.lhs(), op.lhs(), op.ty()));
    None
}

op! {
    /// A vector, a hundred times over.
    Repeat = "toy.repeat" in TOY {
        operands: (input: ANY),
        results: (result: ANY),
        traits: PURE,
        format: "$input attr-dict `:` type($input) `to` type($result)",
        evaluate: |_: Op, eval: &mut Eval| one(eval.operands::<1>()[0].tile(&[100])),
        rules: [fold_constants],
    }
}

op! {
    /// Rejects a constant operand that is negative.
    Positive = "toy.positive" in TOY {
        operands: (input: INDEX),
        traits: CHECKS_CONSTANTS,
        format: "$input attr-dict",
        verify: |op: Positive| {
            ensure!(op.input().constant_i64().is_none_or(|value| value >= 0), "is negative");
            Ok(())
        },
    }
}

op! {
    /// Is rewritten to itself.
    Restless = "toy.restless" in TOY {
        format: "attr-dict",
        rules: [start_over],
    }
}

fn start_over(_: Restless, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace_with(Restless::new())
}
