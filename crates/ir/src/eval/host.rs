//! What an evaluator can ask of whoever runs it.

use foldir_numeric::{Context, Fault, Tensor};

use super::{Evaluated, Values};
use crate::{OpId, RegionId, Text, ValueId};

/// How control left a region.
pub struct Exit {
    /// The terminator.
    pub terminator: OpId,
    /// What it evaluated to: its operands, unless it has an evaluator.
    pub values: Values,
}

/// What an evaluator can ask of whoever runs it. The defaults are those of a lone fold.
pub trait Host {
    /// Whether results are to become constants. An evaluator may then give any value for poison.
    fn is_folding(&self) -> bool {
        true
    }

    /// Whether regions may be compiled, so that the host does not see each op in them run.
    fn allows_compiling(&self) -> bool {
        false
    }

    /// Notes that the op was given a result where its dialect defines none.
    fn warn(&mut self, _op: OpId, _fault: Fault) {}

    /// Runs a region of the op that is being evaluated.
    fn run_region(
        &mut self,
        _region: RegionId,
        _arguments: Values,
        _context: &Context,
    ) -> Result<Exit, Fault> {
        Err(Fault::unsupported("running a region in this fold"))
    }

    /// The value of something that a region of the op being evaluated uses from outside.
    fn value(&mut self, _value: ValueId) -> Result<Tensor, Fault> {
        Err(Fault::unsupported("looking into a region in this fold"))
    }

    /// Sets the [value](Self::value) of a [loop counter](crate::Traits::LOOP_COUNTER), for the next
    /// run of its region.
    fn define(&mut self, _value: ValueId, _contents: Tensor) {}

    /// Says that nothing will ask for this [value](Self::value) before it is computed anew. Whoever
    /// has it may then update it in place.
    fn release(&mut self, _value: ValueId) {}

    /// Continues at this successor of the terminator that is being evaluated. The evaluator's
    /// values become that block's arguments.
    fn branch(&mut self, _successor: usize) -> Result<(), Fault> {
        Err(Fault::unsupported("branching in this fold"))
    }

    /// Calls a function.
    fn call(&mut self, _function: &Text, _arguments: Values, _context: &Context) -> Evaluated {
        Err(Fault::unsupported("calling a function in this fold"))
    }

    /// The current value of a global variable: at first, what the op that defines that symbol
    /// evaluates to, if anything.
    fn variable(&mut self, _name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        Err(Fault::unsupported("using a variable in this fold"))
    }
}

/// The [`Host`] that folds one op.
pub struct Folder;

impl Host for Folder {}
