//! Steps of the TOSA dialect.

mod elementwise;
mod graphs;
mod idioms;
mod layers;
mod movement;
mod networks;
mod programs;

use itertools::Itertools;

pub(super) use self::elementwise::ELEMENTWISE;
pub(super) use self::graphs::{DETOURS, GRAPHS};
pub(super) use self::idioms::IDIOMS;
pub(super) use self::layers::LAYERS;
pub(super) use self::movement::MOVEMENT;
pub(super) use self::networks::NETWORKS;
pub(super) use self::programs::PROGRAMS;
use super::Generator;
use super::numbers::Domain;
use super::program::{Value, names, types};
use super::types::{BF16, BOOL, F8E4M3, F8E5M2, F16, F32, I8, I16, I32, I64, Scalar, Type};

const FLOATS: &[Scalar] = &[F32, F32, F16, BF16];
const INTS: &[Scalar] = &[I8, I16, I32, I32, I64];
const NUMBERS: &[Scalar] = &[F32, F32, F16, BF16, I8, I16, I32, I32, I64];
pub(super) const ANY: &[Scalar] =
    &[F32, F32, F16, BF16, F8E4M3, F8E5M2, I8, I16, I32, I32, I64, BOOL, Scalar::Unsigned(8)];

fn signed(numbers: &[usize]) -> Vec<i64> {
    numbers.iter().map(|&number| number as i64).collect()
}

/// `array<i64: 1, 2>`
fn array(numbers: &[impl std::fmt::Display]) -> String {
    format!("array<i64: {}>", numbers.iter().format(", "))
}

impl Generator {
    /// A tensor of one of these element types.
    fn tosa_tensor(&mut self, elements: &[Scalar], least_rank: usize) -> Value {
        self.subject(
            |ty| ty.is_tensor() && elements.contains(&ty.element) && ty.rank() >= least_rank,
            |this| {
                let (element, shape) = (this.dice.habit(elements), this.any_shape(least_rank));
                this.very_blurred(element, &shape)
            },
        )
    }

    /// A tensor of one of these element types, and of just this rank.
    fn tosa_tensor_of_rank(&mut self, elements: &[Scalar], rank: usize) -> Value {
        self.subject(
            |ty| ty.is_ranked_tensor() && elements.contains(&ty.element) && ty.rank() == rank,
            |this| {
                let (element, shape) = (this.dice.habit(elements), this.shape(rank));
                this.blurred(element, &shape)
            },
        )
    }

    /// Any tensor of this shape.
    fn shaped_operand(&mut self, element: Scalar, shape: &[usize]) -> Value {
        let ty = self.blurred(element, shape);
        self.operand(&ty)
    }

    /// The text of `tosa.name operands {attributes}`, up to its results' types. A program for
    /// LLVM 24 has the generic form, which tells no version.
    pub(super) fn tosa_text(&self, name: &str, operands: &[&Value], attributes: &str) -> String {
        let (names, types) = (names(operands.iter().copied()), types(operands.iter().copied()));
        match self.leanings.llvm_24 {
            true => format!("\"tosa.{name}\"({names}) <{{{attributes}}}> : ({types}) ->"),
            false => format!("tosa.{name} {names} {{{attributes}}} : ({types}) ->"),
        }
    }

    /// Writes an op with a result of type `ty`.
    fn tosa_typed(
        &mut self,
        name: &str,
        operands: &[&Value],
        attributes: &str,
        ty: &Type,
    ) -> Value {
        self.emit(ty, format!("{} {ty}", self.tosa_text(name, operands, attributes)))
    }

    /// Writes an op whose result's type may not show all of `result`, a static type.
    fn tosa(&mut self, name: &str, operands: &[&Value], attributes: &str, result: &Type) -> Value {
        let ty = self.lookalike(&operands[0].ty, result.element, &result.shape());
        self.tosa_typed(name, operands, attributes, &ty)
    }

    fn nan_mode(&mut self) -> &'static str {
        self.dice
            .pick(&["nan_mode = #tosa.nan_mode<PROPAGATE>", "nan_mode = #tosa.nan_mode<IGNORE>"])
    }

    /// Only an `i8` may have a zero point other than zero.
    fn zero_point(&mut self, element: Scalar) -> Value {
        let number = if element == I8 { self.dice.habit(&[0, 0, 0, 3, -128, 127, -7]) } else { 0 };
        self.aside(|this| this.exactly(&Type::tensor(element, &[1]), &[number]))
    }

    /// Makes an operand that later steps do not build on.
    fn aside(&mut self, make: impl FnOnce(&mut Self) -> Value) -> Value {
        let visible = self.scope.len();
        let value = make(self);
        self.scope.truncate(visible);
        value
    }

    fn constant_shape(&mut self, extents: &[i64]) -> Value {
        let ty = Type::tosa_shape(extents.len());
        self.aside(|this| this.constant(&ty, &Domain::Exactly(extents.to_vec())))
    }

    /// A `!tosa.shape` that holds `extents`: at times, the result of arithmetic on others.
    fn tosa_shape(&mut self, extents: &[i64]) -> Value {
        let ty = Type::tosa_shape(extents.len());
        if extents.is_empty() || extents.iter().any(|&extent| extent < 0) || self.dice.chance(90) {
            return self.constant_shape(extents);
        }
        let more = self.tosa_shape(&extents.iter().map(|extent| extent + 2).collect_vec());
        let two = self.tosa_shape(&vec![2; extents.len()]);
        self.aside(|this| this.tosa_typed("sub_shape", &[&more, &two], "", &ty))
    }
}
