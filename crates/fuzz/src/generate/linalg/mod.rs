//! Steps of the linalg dialect.

mod named;

use itertools::Itertools;

use super::program::{Value, declared, typed, types};
use super::types::{Extent, F32, F64, Scalar, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] = &[
    generic,
    generic,
    generic,
    movement,
    map,
    reduce,
    transpose,
    transpose,
    broadcast,
    fill,
    pack,
    softmax,
    named::elementwise,
    named::elementwise,
    named::product,
    named::windowed,
];

impl Generator {
    /// A ranked tensor that loops can run over quickly.
    fn looped_tensor(&mut self) -> Value {
        self.subject(
            |ty| ty.is_ranked_tensor() && ty.count() <= 300 && ty.element != Scalar::Quantized,
            |this| {
                let (element, rank) = (this.any_element(), this.dice.count(0..=3));
                let shape = (0..rank).map(|_| this.extent().min(6)).collect_vec();
                this.blurred(element, &shape)
            },
        )
    }

    fn tensor_of(&mut self, element: Scalar, shape: &[usize]) -> Value {
        let ty = self.blurred(element, shape);
        self.operand(&ty)
    }

    /// An output: a new tensor, a fill, or any value.
    fn destination(&mut self, ty: &Type, is_read: bool) -> Value {
        if self.dice.chance(30) {
            return self.operand(ty);
        }
        let extents = self.dynamic_extents(ty);
        let empty = self.emit(ty, format!("tensor.empty({extents}) : {ty}"));
        self.scope.pop();
        if !is_read {
            return empty;
        }
        let scalar = self.operand(&Type::scalar(ty.element));
        self.named("fill", &[scalar], &empty)
    }

    /// Writes `linalg.HEAD ins(…) outs(…) -> type`.
    fn named(&mut self, head: &str, inputs: &[Value], output: &Value) -> Value {
        let operands = operands(inputs, std::slice::from_ref(output));
        self.emit(&output.ty, format!("linalg.{head} {operands} -> {}", output.ty))
    }

    /// Steps on `arguments`, and a yield of a value for each of `outputs`.
    fn payload(&mut self, loops: usize, outputs: &[Value]) -> String {
        for _ in 0..self.dice.pick(&[0, 0, 0, 1, 2]).min(loops) {
            let dim = self.dice.below(loops);
            self.emit(&Type::INDEX, format!("linalg.index {dim} : index"));
        }
        self.inner_steps();
        let yielded = outputs.iter().map(|output| self.outcome(&Type::scalar(output.ty.element)));
        format!("linalg.yield {}", typed(&yielded.collect_vec()))
    }

    /// A region argument for each of `inputs` and `outputs`.
    fn elements_of(&mut self, inputs: &[Value], outputs: &[Value]) -> Vec<Value> {
        inputs
            .iter()
            .chain(outputs)
            .map(|value| self.fresh(&Type::scalar(value.ty.element)))
            .collect()
    }

    /// The subscripts and extents of an operand of loops of this `shape`.
    fn subscripts(&mut self, shape: &[usize], is_output: bool) -> (Vec<String>, Vec<usize>) {
        let order = match self.dice.chance(60) {
            true => (0..shape.len()).collect(),
            false => self.dice.permutation(shape.len()),
        };
        let mut subscripts = Vec::new();
        for dim in order {
            let (size, other) = (shape[dim], self.dice.below(shape.len()));
            subscripts.extend(match self.dice.below(if is_output { 32 } else { 24 }) {
                0..3 => None,
                3..5 => Some(("0".into(), 1)),
                _ if shape.contains(&0) => Some((format!("d{dim}"), size)),
                5 => Some((format!("d{dim} * 2 + d{other}"), 2 * size + shape[other])),
                6 => Some((format!("d{dim} floordiv 2"), size.div_ceil(2))),
                7 => Some((format!("{} - d{dim}", size - 1), size)),
                8 => Some((format!("d{other}"), shape[other])),
                _ => Some((format!("d{dim}"), size)),
            });
        }
        subscripts.into_iter().unzip()
    }
}

fn operands(inputs: &[Value], outputs: &[Value]) -> String {
    format!("ins({}) outs({})", typed(inputs), typed(outputs))
}

fn affine_map(loops: usize, subscripts: &[String]) -> String {
    let dims = (0..loops).map(|dim| format!("d{dim}"));
    format!("affine_map<({}) -> ({})>", dims.format(", "), subscripts.join(", "))
}

fn counters(dims: impl IntoIterator<Item = usize>) -> Vec<String> {
    dims.into_iter().map(|dim| format!("d{dim}")).collect()
}

/// The start of a `linalg.generic`, whose last map tells which loops are reductions.
fn generic_head(loops: usize, maps: &[Vec<String>]) -> String {
    let is_kept = |dim| maps.last().is_some_and(|last| last.contains(&format!("d{dim}")));
    let kinds = (0..loops).map(|dim| if is_kept(dim) { "\"parallel\"" } else { "\"reduction\"" });
    format!(
        "linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}}",
        maps.iter().map(|map| affine_map(loops, map)).format(", "),
        kinds.format(", ")
    )
}

fn generic(g: &mut Generator) {
    let first = g.looped_tensor();
    let (shape, element) = (first.ty.shape(), first.ty.element);
    let (mut maps, mut inputs, mut outputs) = (vec![counters(0..shape.len())], vec![first], vec![]);
    for _ in 0..g.dice.count(0..=2) {
        let (subscripts, extents) = g.subscripts(&shape, false);
        inputs.push(g.tensor_of(element, &extents));
        maps.push(subscripts);
    }
    for _ in 0..g.dice.pick(&[1, 1, 1, 2]) {
        let (subscripts, extents) = g.subscripts(&shape, true);
        let (ty, is_read) = (g.blurred(element, &extents), g.dice.chance(85));
        outputs.push(g.destination(&ty, is_read));
        maps.push(subscripts);
    }
    let arguments = g.elements_of(&inputs, &outputs);
    let region = g.labelled_region(&arguments, |g| g.payload(shape.len(), &outputs));
    let (head, operands) = (generic_head(shape.len(), &maps), operands(&inputs, &outputs));
    let op = format!("{head} {operands} {region} -> ({})", types(&outputs));
    g.emit_all(outputs.iter().map(|output| &output.ty), op);
}

/// A `linalg.generic` that only permutes and repeats.
fn movement(g: &mut Generator) {
    let input = g.looped_tensor();
    let mut shape = input.ty.shape();
    shape.extend((0..g.dice.pick(&[0, 0, 1])).map(|_| g.extent().min(3)));
    let order = g.dice.permutation(shape.len());
    let ty = g.blurred(input.ty.element, &order.iter().map(|&dim| shape[dim]).collect_vec());
    let head = generic_head(shape.len(), &[counters(0..input.ty.rank()), counters(order)]);
    let (inputs, outputs) = ([input], [g.destination(&ty, false)]);
    let arguments = g.elements_of(&inputs, &outputs);
    let region =
        g.labelled_region(&arguments, |_| format!("linalg.yield {}", typed(&arguments[..1])));
    g.emit(&ty, format!("{head} {} {region} -> {ty}", operands(&inputs, &outputs)));
}

/// Writes a `linalg.map` or `linalg.reduce`.
fn with_region(g: &mut Generator, name: &str, inputs: &[Value], output: Value, list: &str) {
    let (ty, outputs) = (output.ty.clone(), [output]);
    let arguments = g.elements_of(inputs, &outputs);
    let region = g.region(&arguments, |g| g.payload(inputs[0].ty.rank(), &outputs));
    let operands = operands(inputs, &outputs);
    g.emit(&ty, format!("linalg.{name} {operands} {list} ({}) {region}", declared(&arguments)));
}

fn map(g: &mut Generator) {
    let first = g.looped_tensor();
    let (second, output) = (g.operand(&first.ty), g.destination(&first.ty, true));
    with_region(g, "map", &[first, second], output, "");
}

fn reduce(g: &mut Generator) {
    let input = g.looped_tensor();
    let (reduced, kept): (Vec<_>, Vec<_>) = (0..input.ty.rank()).partition(|_| g.dice.chance(50));
    let output = g.destination(&picked(&input.ty, &kept), true);
    with_region(g, "reduce", &[input], output, &format!("dimensions = {reduced:?}"));
}

fn picked(ty: &Type, dims: &[usize]) -> Type {
    Type::ranked(ty.element, dims.iter().map(|&dim| ty.extents[dim]).collect())
}

fn transpose(g: &mut Generator) {
    let input = g.looped_tensor();
    let order = g.dice.permutation(input.ty.rank());
    let ty = picked(&input.ty, &order);
    let operands = operands(&[input], &[g.destination(&ty, false)]);
    g.emit(&ty, format!("linalg.transpose {operands} permutation = {order:?}"));
}

fn broadcast(g: &mut Generator) {
    let input = g.looped_tensor();
    let (mut extents, mut added) = (Vec::new(), Vec::new());
    for own in input.ty.extents.iter().map(Some).chain([None]) {
        if g.dice.chance(30) {
            let size = g.extent().min(3);
            added.push(extents.len());
            extents.push(g.maybe_static(size));
        }
        extents.extend(own);
    }
    let ty = Type::ranked(input.ty.element, extents);
    let operands = operands(&[input], &[g.destination(&ty, false)]);
    g.emit(&ty, format!("linalg.broadcast {operands} dimensions = {added:?}"));
}

fn fill(g: &mut Generator) {
    let like = g.looped_tensor();
    g.destination(&like.ty, true);
}

/// A pack, and often the unpack that undoes it.
fn pack(g: &mut Generator) {
    let source = g.looped_tensor();
    let (plain, rank) = (source.ty.clone(), source.ty.rank());
    let (outer, mut inner) = (g.dice.permutation(rank), g.dice.permutation(rank));
    inner.truncate(g.dice.count(0..=2));
    let sides = inner.iter().map(|_| g.dice.count(1..=3)).collect_vec();
    let side_of = |dim| inner.iter().position(|&own| own == dim).map_or(1, |tile| sides[tile]);
    let tiles =
        outer.iter().map(|&dim| g.maybe_static(plain.extents[dim].size.div_ceil(side_of(dim))));
    let packed = Type::ranked(
        plain.element,
        tiles.chain(sides.iter().copied().map(Extent::fixed)).collect(),
    );
    let is_exact = (0..rank).all(|dim| plain.extents[dim].size.is_multiple_of(side_of(dim)));
    let padding = match is_exact && g.dice.chance(70) {
        true => String::new(),
        false => format!("padding_value({})", typed(&[g.operand(&Type::scalar(plain.element))])),
    };
    let tiling =
        format!("outer_dims_perm = {outer:?} inner_dims_pos = {inner:?} inner_tiles = {sides:?}");
    let dest = g.destination(&packed, false);
    let mut value = g.emit(
        &packed,
        format!("linalg.pack {source} {padding} {tiling} into {dest} : {plain} -> {packed}"),
    );
    if g.dice.chance(60) {
        value = if g.dice.chance(50) { value } else { g.operand(&packed) };
        let dest = g.destination(&plain, false);
        g.emit(&plain, format!("linalg.unpack {value} {tiling} into {dest} : {packed} -> {plain}"));
    }
}

fn softmax(g: &mut Generator) {
    let (element, shape) = (g.dice.pick(&[F32, F64]), [g.extent().min(4), g.extent().min(6)]);
    let (input, dimension) = (g.tensor_of(element, &shape), g.dice.below(2));
    let output = g.destination(&input.ty, false);
    g.named(&format!("softmax dimension({dimension})"), &[input], &output);
}
