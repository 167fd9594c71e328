//! Functions, which are spelled and checked as `func.func` is.

use foldir_ir::func::{parse_func, print_func, verify_func, verify_return};
use foldir_ir::{
    ANY, AnyType, Dictionaries, Optional, Str, SymbolName, directive, ensure, op, ops,
};

use super::{ML_PROGRAM, TOKEN, Token};

ops! {
    /// A function, or without a body the declaration of one.
    Function in ML_PROGRAM {
        attributes: (
            sym_name: SymbolName,
            function_type: AnyType,
            sym_visibility: Optional<Str>,
            arg_attrs: Optional<Dictionaries>,
            res_attrs: Optional<Dictionaries>,
        ),
        regions: (code: Any),
        traits: ISOLATED | SYMBOL,
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }
    /// A function whose ops run in order.
    Func = "ml_program.func" {}
    /// A function whose ops run when their operands are ready.
    Subgraph = "ml_program.subgraph" {
        traits: GRAPH_REGIONS,
        verify: |op: Subgraph| {
            ensure!(op.code().blocks().nth(1).is_none(), "needs at most one block");
            Ok(())
        },
    }
}

ops! {
    /// Leaves a function with its results.
    Exit in ML_PROGRAM {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        format: "attr-dict ($values^ `:` type($values))?",
        verify_in_scope: verify_return,
    }
    /// Leaves an `ml_program.func` with its results.
    Return = "ml_program.return" { parents: ["ml_program.func"], }
    /// Gives the results of an `ml_program.subgraph`.
    Outputs = "ml_program.output" { parents: ["ml_program.subgraph"], }
}

op! {
    /// A token that waits for nothing.
    NewToken = "ml_program.token" in ML_PROGRAM {
        results: (token: TOKEN),
        traits: PURE,
        format: "attr-dict custom<OneToken>(type($token))",
    }
}

directive! {
    /// The type of a token, which is not written.
    pub(super) OneToken(types: Types) {
        parse: |_, _, types| {
            types.push(Token::new());
            Ok(())
        },
    }
}
