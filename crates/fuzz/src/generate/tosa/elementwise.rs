//! The elementwise ops whose declarations do not tell how to use them, casts and reductions.

use foldir_numeric::{Element, Int};
use itertools::Itertools;

use super::{ANY, FLOATS, INTS, NUMBERS};
use crate::generate::declared::on_tensors;
use crate::generate::numbers::{Domain, literal};
use crate::generate::program::Value;
use crate::generate::types::{BF16, BOOL, Extent, F16, F32, I8, I16, I32, I48, I64, Scalar, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const ELEMENTWISE: &[Step] = &[
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    on_tensors,
    multiply,
    multiply,
    select,
    inverses,
    negate,
    clamp,
    clamp,
    cast,
    cast,
    table,
    rescale,
    apply_scale,
    reduce,
    reduce,
    arg_extremum,
];

const ORDERED: &[Scalar] = &[F32, F16, I8, I16, I32, I32, I64, Scalar::Unsigned(8)];

impl Generator {
    /// A type that broadcasts with `shape`, which becomes the shape of the two together.
    fn broadcasting(&mut self, element: Scalar, shape: &mut [usize], may_stretch: bool) -> Type {
        let stretches = if may_stretch { self.dice.pick(&[0, 40, 100]) } else { 0 };
        let mut own = shape.to_vec();
        for (own, joint) in own.iter_mut().zip(shape) {
            if self.dice.chance(stretches) {
                *own = if *joint == 1 { self.dice.count(2..=3) } else { 1 };
                *joint = (*joint).max(*own);
            }
        }
        self.blurred(element, &own)
    }

    /// `lhs` and a tensor in `domain` that broadcasts with it, and the type of the two together.
    pub(in crate::generate) fn broadcast_with(
        &mut self,
        mut lhs: Value,
        domain: Domain,
    ) -> ([Value; 2], Type) {
        // Nothing tells whether a dynamic extent is 1, and so is stretched.
        if lhs.ty.shape().contains(&1) && self.dice.chance(15 + self.leanings.dynamic) {
            let hide = |size| Extent { size, is_static: size != 1 };
            let hidden =
                Type::ranked(lhs.ty.element, lhs.ty.shape().into_iter().map(hide).collect());
            lhs = self.cast(&lhs, &hidden);
        }
        let mut shape = lhs.ty.shape();
        // The verifier infers the result from the ranked operands alone.
        let ty = self.broadcasting(lhs.ty.element, &mut shape, lhs.ty.is_ranked_tensor());
        let pair = match domain {
            Domain::Any if self.dice.chance(20) => {
                [lhs, self.constant(&ty.to_static(), &Domain::Between(0, 0))]
            }
            Domain::Any if self.dice.chance(30) => [lhs, self.landmark_splat(&ty.to_static())],
            Domain::Any if self.dice.chance(30) => [self.operand(&ty), lhs],
            Domain::Any => [lhs, self.operand(&ty)],
            domain => [lhs, self.guarded(&ty, domain)],
        };
        (pair, Type::tensor(ty.element, &shape))
    }

    fn tosa_pair(&mut self, elements: &[Scalar]) -> ([Value; 2], Type) {
        let lhs = self.tosa_tensor(elements, 0);
        self.broadcast_with(lhs, Domain::Any)
    }
}

fn multiply(g: &mut Generator) {
    let ([lhs, mut rhs], mut ty) = g.tosa_pair(NUMBERS);
    let shift = if ty.element == I32 { g.dice.pick(&[0, 0, 0, 1, 3, 30, 31, 32, 63]) } else { 0 };
    if shift < 31 && g.dice.chance(25) {
        rhs = g.leaf(&rhs.ty, Domain::Between(1 << shift, 1 << shift));
    }
    if matches!(ty.element, I8 | I16) && g.dice.chance(80) {
        ty.element = I32;
    }
    let shift = g.aside(|g| g.exactly(&Type::tensor(I8, &[1]), &[shift]));
    g.tosa("mul", &[&lhs, &rhs, &shift], "", &ty);
}

fn select(g: &mut Generator) {
    let ([yes, no], ty) = g.tosa_pair(ANY);
    let mut shape = ty.shape();
    let condition =
        g.broadcasting(BOOL, &mut shape, yes.ty.is_ranked_tensor() && no.ty.is_ranked_tensor());
    let mut condition = g.outcome(&condition);
    if g.dice.chance(25) {
        condition = g.tosa("logical_not", &[&condition], "", &condition.ty);
    }
    g.tosa("select", &[&condition, &yes, &no], "", &Type::tensor(ty.element, &shape));
}

fn inverses(g: &mut Generator) {
    let mut value = g.tosa_tensor(FLOATS, 0);
    for name in g.dice.pick(&[["exp", "log"], ["log", "exp"]]) {
        value = g.tosa(name, &[&value], "", &value.ty);
    }
}

fn negate(g: &mut Generator) {
    let input = g.tosa_tensor(NUMBERS, 0);
    let [from, to] = [(); 2].map(|()| g.zero_point(input.ty.element));
    g.tosa("negate", &[&input, &from, &to], "", &input.ty);
}

fn clamp(g: &mut Generator) {
    let input = g.tosa_tensor(ORDERED, 0);
    let element = input.ty.element;
    let rank = |bits: &Int| match element.storage() {
        Element::Float(format) => format.to_f64(bits),
        Element::Int(_) if element.is_int() => bits.to_i64().unwrap_or_default() as f64,
        _ => bits.low_u64() as f64,
    };
    // The least and the greatest of many numbers are often those of the type.
    let count = g.dice.pick(&[2, 2, 2, 30]);
    let numbers = std::iter::repeat_with(|| g.number(element.storage(), &Domain::Any));
    let numbers = numbers.filter(|bits| !rank(bits).is_nan()).take(count);
    let sorted = numbers
        .sorted_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.low_u64().cmp(&b.low_u64())))
        .collect_vec();
    let [low, high] = [&sorted[0], &sorted[count - 1]].map(|bound| literal(element, bound));
    let bounds =
        format!("min_val = {low} : {element}, max_val = {high} : {element}, {}", g.nan_mode());
    g.tosa("clamp", &[&input], &bounds, &input.ty);
}

fn cast(g: &mut Generator) {
    let (input, to) = (g.tosa_tensor(ANY, 0), g.dice.habit(ANY));
    let is_unsigned = g.leanings.llvm_24 && INTS.contains(&input.ty.element) && g.dice.chance(30);
    g.tosa(
        "cast",
        &[&input],
        if is_unsigned { "input_unsigned = true" } else { "" },
        &input.ty.of(to),
    );
}

fn table(g: &mut Generator) {
    let input = g.tosa_tensor(&[I8, I8, I16], 0);
    let (len, result, domain) = match input.ty.element {
        I8 => (256, I8, Domain::Any),
        _ => (513, I32, Domain::Between(-16384, 16383)),
    };
    let table = g.aside(|g| g.constant(&Type::tensor(input.ty.element, &[len]), &domain));
    g.tosa_typed("table", &[&input, &table], "", &input.ty.of(result));
}

fn rescale(g: &mut Generator) {
    let (input, to) = (g.tosa_tensor(&[I8, I8, I16, I32, I48], 1), g.dice.pick(&[I8, I16, I32]));
    let from = input.ty.element;
    let scale32 = from != I48 && g.dice.chance(70);
    let per_channel = input.ty.is_static() && g.dice.chance(40);
    let channels = if per_channel { input.ty.extents[input.ty.rank() - 1].size } else { 1 };
    let (element, greatest) = if scale32 { (I32, i32::MAX.into()) } else { (I16, i16::MAX.into()) };
    let multiplier =
        g.aside(|g| g.guarded(&Type::tensor(element, &[channels]), Domain::Between(0, greatest)));
    let least = i64::from(from.width()) + 1;
    let shifts = Domain::Between(least, g.dice.pick(&[least + 12, 62]));
    let shift = g.aside(|g| g.guarded(&Type::tensor(I8, &[channels]), shifts));
    let [input_zp, output_zp] = [from, to].map(|element| g.zero_point(element));
    let rounding = if scale32 && g.dice.chance(50) { "DOUBLE_ROUND" } else { "SINGLE_ROUND" };
    let unsigned_side = if from.width() <= 16 && to.width() <= 16 { g.dice.below(4) } else { 2 };
    let attributes = format!(
        "scale32 = {scale32}, rounding_mode = #tosa.rounding_mode<{rounding}>, per_channel = {per_channel}, \
         input_unsigned = {}, output_unsigned = {}",
        unsigned_side == 0,
        unsigned_side == 1,
    );
    g.tosa(
        "rescale",
        &[&input, &multiplier, &shift, &input_zp, &output_zp],
        &attributes,
        &input.ty.of(to),
    );
}

fn apply_scale(g: &mut Generator) {
    let value = g.tosa_tensor(&[I32], 0);
    let multiplier = g.guarded(&value.ty, Domain::Between(0, i32::MAX.into()));
    let shift = g.guarded(&value.ty.of(I8), Domain::Between(32, 62));
    let rounding = format!(
        "rounding_mode = #tosa.rounding_mode<{}>",
        g.dice.pick(&["SINGLE_ROUND", "DOUBLE_ROUND"])
    );
    g.tosa_typed("apply_scale", &[&value, &multiplier, &shift], &rounding, &value.ty);
}

fn reduce(g: &mut Generator) {
    let (name, elements) = g.dice.habit(&[
        ("reduce_sum", &[F32, F16, BF16, I32, I64][..]),
        ("reduce_product", &[F32, F16, I32]),
        ("reduce_max", ORDERED),
        ("reduce_min", ORDERED),
        ("reduce_all", &[BOOL]),
        ("reduce_any", &[BOOL]),
    ]);
    let input = g.tosa_tensor(elements, 1);
    let (axis, mut shape) = (g.dice.below(input.ty.rank()), input.ty.shape());
    shape[axis] = 1;
    let nan_mode = if elements == ORDERED { format!(", {}", g.nan_mode()) } else { String::new() };
    g.tosa(
        name,
        &[&input],
        &format!("axis = {axis} : i32{nan_mode}"),
        &Type::tensor(input.ty.element, &shape),
    );
}

fn arg_extremum(g: &mut Generator) {
    let name = if g.leanings.llvm_24 && g.dice.chance(60) { "argmin" } else { "argmax" };
    let input = g.tosa_tensor(NUMBERS, 1);
    let (axis, mut shape) = (g.dice.below(input.ty.rank()), input.ty.shape());
    shape.remove(axis);
    let attributes = format!("axis = {axis} : i32, {}", g.nan_mode());
    let result = Type::tensor(g.dice.pick(&[I32, I32, I64]), &shape);
    g.tosa(name, &[&input], &attributes, &result);
}
