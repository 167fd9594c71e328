//! What a function is about.

use super::{Step, affine, arith, calls, complex, control, linalg, quant, tensor, tm_tensor, tosa};

/// A new theme goes last, so that most seeds keep their programs.
pub(super) const THEMES: &[Theme] = &[
    Theme::new(3, &[arith::INTEGERS]),
    Theme::new(2, &[arith::INTEGERS, arith::CASTS]),
    Theme::new(1, &[arith::FLOATS]),
    Theme::new(1, &[arith::FLOATS, arith::CASTS]),
    Theme::new(1, &[arith::CASTS]),
    Theme::new(4, &[tensor::STEPS]),
    Theme::new(1, &[tensor::STEPS, arith::INTEGERS, arith::CASTS]),
    Theme::new(2, &[control::STEPS, control::STEPS, arith::INTEGERS]),
    Theme::new(1, &[control::STEPS, tensor::STEPS, arith::FLOATS]),
    Theme::tosa(4, &[tosa::ELEMENTWISE]),
    Theme::tosa(2, &[tosa::MOVEMENT]),
    Theme::tosa(1, &[tosa::NETWORKS]),
    Theme::tosa(1, &[tosa::ELEMENTWISE, tosa::MOVEMENT, tosa::PROGRAMS]),
    Theme::new(2, &[calls::STEPS, control::STEPS, arith::INTEGERS]),
    Theme::new(1, &[calls::STEPS, arith::INTEGERS, tensor::STEPS]),
    Theme::tosa(1, &[calls::STEPS, tosa::ELEMENTWISE, tosa::PROGRAMS]),
    Theme::tosa(1, &[tosa::GRAPHS]),
    Theme::tosa(3, &[tosa::DETOURS, tosa::DETOURS, tosa::DETOURS, tosa::PROGRAMS]),
    Theme::tosa(2, &[tosa::IDIOMS]),
    Theme::tosa(3, &[tosa::LAYERS]),
    Theme::new(2, &[affine::STEPS]),
    Theme::new(1, &[complex::STEPS]),
    Theme::new(1, &[tm_tensor::STEPS, tm_tensor::STEPS, quant::STEPS]),
    Theme::new(2, &[linalg::STEPS]),
    Theme::new(2, &[linalg::STEPS, arith::INTEGERS, arith::CASTS]),
    Theme::new(2, &[linalg::STEPS, arith::FLOATS, tensor::STEPS]),
];

pub(super) struct Theme {
    /// How often it comes up, compared with the others.
    pub(super) weight: usize,
    /// Whether constants are TOSA's, and types are those that it takes.
    pub(super) is_tosa: bool,
    /// The groups of steps that a function draws on.
    pub(super) families: &'static [&'static [Step]],
}

impl Theme {
    const fn new(weight: usize, families: &'static [&'static [Step]]) -> Self {
        Self { weight, is_tosa: false, families }
    }

    const fn tosa(weight: usize, families: &'static [&'static [Step]]) -> Self {
        Self { weight, is_tosa: true, families }
    }
}
