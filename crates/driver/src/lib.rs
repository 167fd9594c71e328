//! A constant folder and canonicalizer for MLIR's arith, tensor and TOSA dialects.

mod registry;

pub use self::registry::registry;
