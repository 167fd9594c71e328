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

mod semantics;

pub use semantics::{DEFAULT_STEPS, Latitude, Scalar, Stop, Value, refines, run, run_within};
