//! Assertions.

use foldir_ir::{
    Access, BOOL, Effects, Eval, Evaluated, Matched, Memory, Rewrite, ScalarForm, Str, Values, op,
    require,
};
use foldir_numeric::Fault;

use crate::CF;
use crate::common::evaluation::deciding_bits;

op! {
    /// Aborts the program with a message unless the condition holds.
    Assert = "cf.assert" in CF {
        operands: (condition: BOOL),
        attributes: (message as "msg": Str),
        format: "$condition `,` $message attr-dict",
        interfaces: [
            ScalarForm: form_of_assert,
            Effects = Effects::default().and(Access::Check, Memory::Anywhere),
        ],
        evaluate: check_assertion,
        rules: [drop_true_assertion],
    }
}

fn form_of_assert(op: Assert<'_>) -> ScalarForm<'_> {
    ScalarForm::Require(op.condition())
}

fn check_assertion(op: Assert, eval: &mut Eval) -> Evaluated {
    let [condition] = eval.operands();
    if deciding_bits(condition)?.is_zero() {
        let message = op.message().to_string_lossy();
        return Err(Fault::undefined(format!("the assertion {message:?} fails")));
    }
    Ok(Values::new())
}

/// `assert true` → nothing
fn drop_true_assertion(op: Assert, rewrite: &mut Rewrite) -> Matched {
    require(op.condition().constant_i64()? != 0)?;
    rewrite.erase(*op)
}
