//! What programs mean, written a second time so that foldir can be tested against it.
//!
//! [`run`] is a slow interpreter of scalar loops over big integers. It follows the dialects'
//! documentation and the TOSA specification, and shares no kernel, view, broadcasting or
//! float-format code with foldir's evaluators. [`refines`] says whether one outcome may stand in
//! for another.
//!
//! ```
//! use foldir_ir::numeric::{Element, Tensor};
//! use foldir_ir::{Module, Registry};
//! use foldir_reference::{Value, refines, run};
//!
//! let text = "func.func @identity(%x: i32) -> i32 { return %x : i32 }";
//! let module = Module::parse(text, &Registry::new(&[])).unwrap();
//! let results = run(&module, "identity", &[Value::from(&Tensor::zeros(Element::Int(32), &[]))])?;
//! assert!(refines(&results, &[Value::from(&Tensor::poison(Element::Int(32), &[]))]));
//! # Ok::<(), foldir_reference::Stop>(())
//! ```

mod affine;
mod arith;
mod complex;
mod control;
mod execution;
mod format;
mod linalg;
mod math;
mod quant;
mod real;
mod refinement;
mod scalar;
mod step;
mod tensor;
mod tm_tensor;
mod tosa;
mod value;

use std::fmt;

use foldir_ir::Module;

use self::execution::Execution;
pub use self::refinement::Call;
pub use self::scalar::{Latitude, Scalar};
pub use self::value::Value;

/// The scalar steps that [`run`] allows.
pub const DEFAULT_STEPS: u64 = 1 << 21;

/// Why a run gave no results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program has undefined behaviour on this input, so any outcome refines it. That includes
    /// a failed `cf.assert` and a failed `REQUIRE` or `ERROR_IF` of TOSA.
    Undefined(String),
    /// The reference cannot tell: it does not know an op, or the course of the run hangs on a
    /// value that has [`Latitude`].
    Unsupported(String),
    /// The run took too many steps, or nested too deeply.
    Limit(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(why) => write!(f, "undefined behaviour: {why}"),
            Self::Unsupported(what) => write!(f, "unsupported: {what}"),
            Self::Limit(what) => write!(f, "limit reached: {what}"),
        }
    }
}

impl std::error::Error for Stop {}

type Outcome<T> = Result<T, Stop>;

fn undefined(why: &str) -> Stop {
    Stop::Undefined(why.into())
}

fn unsupported(what: impl fmt::Display) -> Stop {
    Stop::Unsupported(what.to_string())
}

/// Behaviour is undefined, for the reason given, unless `holds`.
fn require(holds: bool, otherwise: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(undefined(otherwise)) }
}

/// The results of a function of the verified `module`.
pub fn run(module: &Module, function: &str, arguments: &[Value]) -> Result<Vec<Value>, Stop> {
    run_within(DEFAULT_STEPS, module, function, arguments)
}

/// Like [`run`], in at most `steps` scalar steps.
pub fn run_within(
    steps: u64,
    module: &Module,
    function: &str,
    arguments: &[Value],
) -> Result<Vec<Value>, Stop> {
    Execution::new(module, steps)?.call(function.as_bytes(), arguments.to_vec())
}

/// Whether a program that gave `before` may give `after` instead.
pub fn refines(after: &[Value], before: &[Value]) -> bool {
    after.len() == before.len() && after.iter().zip(before).all(|(a, b)| a.refines(b))
}
