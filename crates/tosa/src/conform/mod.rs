//! Brings a module within TOSA 1.0: [`adopt`] other dialects' ops, [`narrow`] its numbers,
//! [`legalize`] its ops, and then ask each for its [`objection`].

mod allowed;
mod legalize;
mod narrow;

pub use self::allowed::{objection, objection_to_kind};
pub use self::legalize::{adopt, legalize};
pub use self::narrow::narrow;

/// What was changed in ways that can show in the results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// The ops that worked on f64, and now work on f32.
    pub float_ops: usize,
    /// The ops that worked on i64, and now need their values to fit in i32.
    pub integer_ops: usize,
    /// The constants of f64 that f32 holds only roughly.
    pub rounded_constants: usize,
    /// The masks and bounds beyond the narrow type's range that are now at its ends.
    pub saturated_constants: usize,
    /// The powers that are now products.
    pub powers: usize,
    /// The matrix products that now sum in f32.
    pub widened_sums: usize,
}
