//! The `ml_program` dialect: a model's weights and state, and functions in the shape of graphs.

mod function;
mod global;

use foldir_ir::{AnyType, Dialect, Optional, Printer, Tier, TypeConstraint};
use foldir_ir::{dialect_attribute, dialect_type};

pub use self::function::*;
pub use self::global::*;

/// The `ml_program` dialect.
pub static ML_PROGRAM: Dialect = Dialect {
    tier: Tier::Carried,
    ops: &[
        Func::DEF,
        Global::DEF,
        GlobalLoad::DEF,
        GlobalLoadConst::DEF,
        GlobalLoadGraph::DEF,
        GlobalStore::DEF,
        GlobalStoreGraph::DEF,
        NewToken::DEF,
        Outputs::DEF,
        Return::DEF,
        Subgraph::DEF,
    ],
    types: &[Token::DEF],
    attributes: &[Extern::DEF],
    directives: &[OneToken::DEF, Ordering::DEF, Visibility::DEF],
    ..Dialect::new("ml_program")
};

const TOKEN: TypeConstraint =
    TypeConstraint::new("!ml_program.token", |ty| Token::of(ty).is_some());

dialect_type! {
    /// What puts the ops of a graph in order.
    pub Token = "ml_program.token" {}
}

dialect_attribute! {
    /// The value of a global that is defined elsewhere.
    pub Extern = "ml_program.extern" {
        parameters: (ty: Optional<AnyType>),
        parse: |parser| {
            // MLIR's documentation puts a type in brackets, which MLIR passes over.
            if parser.is_at("<") {
                parser.enclosed("<", ">", |parser| parser.attribute())?;
            }
            Ok(Extern::new(if parser.eat(":") { Some(parser.ty()?) } else { None }))
        },
        print: |own, printer| {
            own.ty().inspect(|&ty| printer.list(" : ", "", [ty], Printer::ty));
        },
    }
}
