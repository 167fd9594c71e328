//! Functions, and the ops that call them.
//!
//! As in MLIR, a function has its type in the attribute `function_type`, and a function or a call
//! may have a dictionary for each argument and result in `arg_attrs` and `res_attrs`.

use smallvec::SmallVec;

use crate::{Op, OpDef, Operands, Region, Text, interface};

/// An isolated op that can be called by its symbol.
#[derive(Clone, Copy)]
pub struct Callable<'a> {
    /// What a call runs. It is empty if the function is only declared.
    pub code: Region<'a>,
    /// The kind of terminator whose operands are the results.
    pub returns: &'static OpDef,
    /// Whether a call may be replaced by the code.
    pub may_inline: bool,
}
interface!(Callable<'a>);

impl<'a> Callable<'a> {
    /// The ops that return, unless there is no code or it can end in a way that is not known.
    pub fn exits(self) -> Option<SmallVec<[Op<'a>; 2]>> {
        self.code.exits(self.returns).filter(|_| !self.code.is_empty())
    }
}

/// An op that does nothing but call a [`Callable`] and give its results.
#[derive(Clone)]
pub struct CallSite<'a> {
    /// The function's name, in the nearest symbol table.
    pub callee: &'a Text,
    /// What is passed.
    pub arguments: Operands<'a>,
    /// Whether this call may be replaced by the function's code.
    pub may_inline: bool,
}
interface!(CallSite<'a>);
