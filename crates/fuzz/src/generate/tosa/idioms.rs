//! Short chains that peepholes look for, and that chance would seldom line up.

use itertools::Itertools;

use super::{ANY, ELEMENTWISE, FLOATS, NETWORKS, NUMBERS, signed};
use crate::generate::numbers::{Domain, attribute};
use crate::generate::program::Value;
use crate::generate::types::{BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, Scalar, Type};
use crate::generate::{Generator, Step};

pub(in crate::generate) const IDIOMS: &[Step] = &[
    widened_comparison,
    masked_rows,
    constants_in_a_row,
    bounds,
    split_and_joined,
    stretched_operand,
    gathered_rows,
    padded_with_infinity,
    offset,
];

impl Generator {
    /// A constant that broadcasts to `input`.
    fn constant_for(&mut self, input: &Value, domain: &Domain) -> Value {
        let is_single = self.dice.chance(60);
        let extent = |size| if is_single || self.dice.chance(50) { 1 } else { size };
        let shape = input.ty.shape().into_iter().map(extent).collect_vec();
        self.aside(|this| this.constant(&Type::tensor(input.ty.element, &shape), domain))
    }

    /// A constant of one infinity, nearly always the negative one.
    fn infinity(&mut self, element: Scalar, rank: usize) -> Value {
        let Scalar::Float(format) = element else { unreachable!("the elements are floats") };
        let bits = format.infinity(self.dice.chance(90)).expect("they have infinities");
        let ty = Type::tensor(element, &vec![1; rank]);
        let values = format!("values = {}", attribute(&ty, &[bits]));
        self.aside(|this| this.emit(&ty, format!("\"tosa.const\"() <{{{values}}}> : () -> {ty}")))
    }
}

fn widened_comparison(g: &mut Generator) {
    let narrow = g.tosa_tensor(&[F32, F16, BF16, I16, I32], 0);
    let wider: &[Scalar] = if narrow.ty.element.is_float() { &[F32, F64] } else { &[I32, I64] };
    let ty = narrow.ty.of(g.dice.pick(wider));
    let wide = g.tosa_typed("cast", &[&narrow], "", &ty);
    let other = if g.dice.chance(30) {
        let other = g.operand(&narrow.ty);
        g.tosa_typed("cast", &[&other], "", &ty)
    } else {
        let domain = g.dice.pick(&[Domain::Landmarks, Domain::Any]);
        g.constant_for(&wide, &domain)
    };
    let pair = if g.dice.chance(70) { [&wide, &other] } else { [&other, &wide] };
    let name = g.dice.pick(&["equal", "greater", "greater_equal"]);
    g.tosa_typed(name, &pair, "", &ty.of(BOOL));
}

fn masked_rows(g: &mut Generator) {
    let (element, shape) = (g.dice.pick(FLOATS), [g.dice.count(1..=3), g.dice.count(2..=6)]);
    let (ty, axis) = (g.blurred(element, &shape), g.dice.pick(&[0, 1, 1]));
    let (scores, least) = (g.parameter(&ty, Domain::Landmarks), g.infinity(element, 2));
    let are_least = g.tosa_typed("equal", &[&scores, &least], "", &ty.of(BOOL));
    let mut rows = shape;
    rows[axis] = 1;
    g.tosa(
        "reduce_all",
        &[&are_least],
        &format!("axis = {axis} : i32"),
        &Type::tensor(BOOL, &rows),
    );
}

fn constants_in_a_row(g: &mut Generator) {
    let mut value = g.tosa_tensor(&[I8, I32, I32, I64, Scalar::Unsigned(8)], 0);
    let names = g.dice.pick(&[
        &["add", "sub"][..],
        &["add", "sub"],
        &["mul"],
        &["maximum", "minimum"],
        &["bitwise_and", "bitwise_or", "bitwise_xor"],
    ]);
    for _ in 0..2 {
        let domain = g.dice.pick(&[Domain::Between(0, 3), Domain::Any]);
        let (constant, name) = (g.constant_for(&value, &domain), g.dice.pick(names));
        value = g.combined(name, &value, &constant);
    }
}

fn bounds(g: &mut Generator) {
    let mut value = g.tosa_tensor(NUMBERS, 0);
    let names = g.dice.pick(&[["maximum", "minimum"], ["minimum", "maximum"]]);
    for name in names {
        let (bound, nan_mode) = (g.constant_for(&value, &Domain::Landmarks), g.nan_mode());
        value = g.tosa_typed(name, &[&value, &bound], nan_mode, &value.ty);
    }
}

fn split_and_joined(g: &mut Generator) {
    let input = g.tosa_tensor(ANY, 1);
    let (mut shape, axis) = (input.ty.shape(), g.dice.below(input.ty.rank()));
    let (whole, mut starts, mut parts) = (shape[axis], vec![0; shape.len()], Vec::new());
    while starts[axis] < whole && parts.len() < 3 {
        shape[axis] = g.dice.count(1..=whole - starts[axis]);
        let [start, size] = [&starts, &shape].map(|list| g.constant_shape(&signed(list)));
        let ty = Type::tensor(input.ty.element, &shape);
        parts.push(g.tosa_typed("slice", &[&input, &start, &size], "", &ty));
        starts[axis] += shape[axis] + usize::from(g.dice.chance(10));
    }
    shape[axis] = parts.iter().map(|part| part.ty.extents[axis].size).sum();
    let ty = Type::tensor(input.ty.element, &shape);
    g.tosa("concat", &parts.iter().collect_vec(), &format!("axis = {axis} : i32"), &ty);
}

/// Leaves a tile as the latest value, and applies any op to it.
fn stretched_operand(g: &mut Generator) {
    let (element, shape) = (g.dice.pick(&[F32, F32, I32, I32, I8, BOOL]), g.any_shape(1));
    let own = shape.iter().map(|&size| if g.dice.chance(50) { 1 } else { size }).collect_vec();
    let multiples = shape.iter().zip(&own).map(|(whole, own)| whole / own).collect_vec();
    let input = g.aside(|g| g.parameter(&Type::tensor(element, &own), Domain::Any));
    let multiples = g.constant_shape(&signed(&multiples));
    g.tosa_typed("tile", &[&input, &multiples], "", &Type::tensor(element, &shape));
    g.dice.pick(ELEMENTWISE)(g);
}

fn gathered_rows(g: &mut Generator) {
    let values = g.tosa_tensor_of_rank(ANY, 3);
    let [batches, rows] = [0, 1].map(|axis| values.ty.extents[axis].size);
    let mut order =
        |_| if g.dice.chance(80) { (0..rows).collect() } else { g.dice.permutation(rows) };
    let indices = signed(&(0..batches).flat_map(&mut order).collect_vec());
    let indices = g.aside(|g| g.exactly(&Type::tensor(I32, &[batches, rows]), &indices));
    g.tosa_typed("gather", &[&values, &indices], "", &values.ty);
}

fn padded_with_infinity(g: &mut Generator) {
    let (element, [height, width]) = (g.dice.pick(FLOATS), [(); 2].map(|()| g.dice.count(1..=3)));
    let image = g.parameter(&Type::tensor(element, &[1, height, width, 1]), Domain::Landmarks);
    let (top, fill) = (g.dice.count(1..=2), g.infinity(element, 1));
    let padding = g.constant_shape(&[0, 0, top as i64, 0, 0, 1, 0, 0]);
    let ty = Type::tensor(element, &[1, height + top, width + 1, 1]);
    let padded = g.tosa_typed("pad", &[&image, &padding, &fill], "", &ty);
    let window =
        "kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>";
    let attributes = format!("{window}, {}", g.nan_mode());
    g.tosa(
        "max_pool2d",
        &[&padded],
        &attributes,
        &Type::tensor(element, &[1, height + top - 1, width, 1]),
    );
}

/// Adds a constant to a convolution, a matrix product or the like.
fn offset(g: &mut Generator) {
    g.dice.pick(NETWORKS)(g);
    let is_number =
        |value: &&Value| value.ty.is_ranked_tensor() && NUMBERS.contains(&value.ty.element);
    let Some(sums) = g.scope.last().filter(is_number).cloned() else { return };
    let domain = g.dice.pick(&[Domain::Between(0, 0), Domain::Between(-9, 9), Domain::Landmarks]);
    let (offset, name) = (g.constant_for(&sums, &domain), g.dice.pick(&["add", "sub"]));
    g.combined(name, &sums, &offset);
}
