//! Steps of the tensor dialect.

mod reshape;
mod slice;

use itertools::Itertools;

pub(super) use self::slice::Window;
use super::arith::{cast_index, reinterpreted};
use super::numbers::Domain;
use super::program::{Value, names, types};
use super::types::{Extent, I32, Scalar, Type};
use super::{Generator, Size, Step};

pub(super) const STEPS: &[Step] = &[
    cast,
    cast,
    bitcast,
    measure,
    measure,
    empty,
    splat,
    from_elements,
    generate,
    extract,
    extract,
    insert,
    concat,
    pad,
    pad,
    gather_or_scatter,
    index_cast,
    slice::tile,
    slice::extract,
    slice::extract,
    slice::insert,
    slice::insert,
    reshape::collapse,
    reshape::collapse,
    reshape::expand,
    reshape::expand,
    reshape::reshape,
];

impl Generator {
    fn any_tensor_type(&mut self, least_rank: usize) -> Type {
        let (element, shape) = (self.any_element(), self.any_shape(least_rank));
        self.blurred(element, &shape)
    }

    fn ranked_tensor(&mut self, least_rank: usize) -> Value {
        self.subject(
            |ty| ty.is_ranked_tensor() && ty.rank() >= least_rank,
            |this| this.any_tensor_type(least_rank),
        )
    }

    fn non_empty_tensor(&mut self, least_rank: usize) -> Value {
        self.subject(
            |ty| ty.is_ranked_tensor() && ty.rank() >= least_rank && ty.count() > 0,
            |this| {
                let ty = this.any_tensor_type(least_rank);
                this.blurred(ty.element, &ty.shape().iter().map(|&size| size.max(1)).collect_vec())
            },
        )
    }

    /// A number that is static unless the function leans toward dynamic ones.
    pub(super) fn maybe_static(&mut self, size: usize) -> Extent {
        Extent { size, is_static: !self.dice.chance(self.leanings.dynamic) }
    }

    /// `[2, %n]`
    pub(super) fn mixed_list(&mut self, numbers: &[Extent]) -> String {
        let item = |number: &Extent| match number.is_static {
            true => number.size.to_string(),
            false => self.index(number.size).name,
        };
        format!("[{}]", numbers.iter().map(item).join(", "))
    }

    pub(super) fn dynamic_extents(&mut self, ty: &Type) -> String {
        let dynamic = ty.extents.iter().filter(|extent| !extent.is_static);
        dynamic.map(|extent| self.index(extent.size)).join(", ")
    }

    /// The position of one element of a tensor of type `ty`.
    fn position(&mut self, ty: &Type) -> String {
        let index = |size: usize| {
            let last = size as i64 - i64::from(!self.dice.chance(self.leanings.reckless));
            match self.dice.chance(20) {
                true => self.leaf(&Type::INDEX, Domain::Between(0, last)),
                false => {
                    let place = self.dice.habit(&[0, 1, 2, last]).min(last);
                    self.exactly(&Type::INDEX, &[place])
                }
            }
        };
        ty.shape().into_iter().map(index).join(", ")
    }

    /// A region that gives the element at a position in a tensor of type `ty`.
    fn element_region(&mut self, ty: &Type, reads_position: bool) -> String {
        let position = (0..ty.rank()).map(|_| self.fresh(&Type::INDEX)).collect_vec();
        let scalar = Type::scalar(ty.element);
        let outer = (!reads_position).then(|| self.outcome(&scalar));
        self.labelled_region(&position, |this| {
            let element = outer.unwrap_or_else(|| match position.last() {
                Some(last) if ty.element.is_int() && this.dice.chance(60) => {
                    this.emit(&scalar, format!("arith.index_cast {last} : index to {scalar}"))
                }
                _ => {
                    if this.leanings.size != Size::LargeTensors && ty.count() < 30 {
                        this.inner_steps();
                    }
                    this.outcome(&scalar)
                }
            });
            format!("tensor.yield {element} : {scalar}")
        })
    }
}

fn cast(g: &mut Generator) {
    let source = g.subject(Type::is_tensor, |g| g.any_tensor_type(0));
    let mut ty = g.very_blurred(source.ty.element, &source.ty.shape());
    if !source.ty.is_ranked_tensor() && !ty.is_ranked_tensor() {
        ty = ty.to_static();
    }
    g.cast(&source, &ty);
}

fn bitcast(g: &mut Generator) {
    let source = g.ranked_tensor(0);
    if source.ty.element != Scalar::Index {
        let ty = source.ty.of(reinterpreted(g, source.ty.element));
        g.emit(&ty, format!("tensor.bitcast {source} : {} to {ty}", source.ty));
    }
}

fn index_cast(g: &mut Generator) {
    let source = g.ranked_tensor(0);
    if source.ty.element.is_int_or_index() {
        cast_index(g, &source);
    }
}

fn measure(g: &mut Generator) {
    let tensor = g.subject(Type::is_tensor, |g| g.any_tensor_type(1));
    if tensor.ty.rank() == 0 || g.dice.chance(10) {
        g.emit(&Type::INDEX, format!("tensor.rank {tensor} : {}", tensor.ty));
    } else {
        let axis = g.dice.below(tensor.ty.rank());
        g.dim(&tensor, axis);
    }
}

fn empty(g: &mut Generator) {
    let ty = g.any_tensor_type(0);
    let extents = g.dynamic_extents(&ty);
    g.emit(&ty, format!("tensor.empty({extents}) : {ty}"));
}

fn splat(g: &mut Generator) {
    let ty = g.any_tensor_type(0);
    let (element, extents) = (g.outcome(&Type::scalar(ty.element)), g.dynamic_extents(&ty));
    let extents = if extents.is_empty() { extents } else { format!("[{extents}]") };
    g.emit(&ty, format!("tensor.splat {element}{extents} : {ty}"));
}

fn from_elements(g: &mut Generator) {
    let shapes: [&[usize]; 7] = [&[], &[1], &[2], &[3], &[2, 2], &[1, 3], &[2, 1, 3]];
    let ty = Type::tensor(g.any_element(), g.dice.pick(&shapes));
    let elements = (0..ty.count()).map(|_| g.operand(&Type::scalar(ty.element))).collect_vec();
    g.emit(&ty, format!("tensor.from_elements {} : {ty}", names(&elements)));
}

fn generate(g: &mut Generator) {
    let ty = g.any_tensor_type(1);
    let (extents, reads_position) = (g.dynamic_extents(&ty), g.dice.chance(80));
    let region = g.element_region(&ty, reads_position);
    g.emit(&ty, format!("tensor.generate {extents} {region} : {ty}"));
}

fn extract(g: &mut Generator) {
    let tensor = g.non_empty_tensor(0);
    let position = g.position(&tensor.ty);
    let op = format!("tensor.extract {tensor}[{position}] : {}", tensor.ty);
    g.emit(&Type::scalar(tensor.ty.element), op);
}

fn insert(g: &mut Generator) {
    let tensor = g.non_empty_tensor(0);
    let (element, position) = (g.operand(&Type::scalar(tensor.ty.element)), g.position(&tensor.ty));
    g.emit(
        &tensor.ty,
        format!("tensor.insert {element} into {tensor}[{position}] : {}", tensor.ty),
    );
}

fn concat(g: &mut Generator) {
    let first = g.ranked_tensor(1);
    let (axis, inputs, shape) = g.concatenation(first);
    let ty = g.blurred(inputs[0].ty.element, &shape);
    g.emit(
        &ty,
        format!("tensor.concat dim({axis}) {} : ({}) -> {ty}", names(&inputs), types(&inputs)),
    );
}

impl Generator {
    /// An axis, tensors with `member` among them that can be joined along it, and their joint shape.
    pub(super) fn concatenation(&mut self, member: Value) -> (usize, Vec<Value>, Vec<usize>) {
        let axis = self.dice.habit(&[0, 1, 2, 3, 4]) % member.ty.rank();
        let mut shape = member.ty.shape();
        let mut other = || {
            shape[axis] = self.dice.pick(&[member.ty.extents[axis].size, 1, 2]);
            let ty = self.blurred(member.ty.element, &shape);
            self.operand(&ty)
        };
        let mut inputs = vec![other(), other()];
        inputs.truncate(self.dice.pick(&[0, 1, 1, 1, 2, 2]));
        inputs.insert(self.dice.count(0..=inputs.len()), member);
        shape[axis] = inputs.iter().map(|input| input.ty.extents[axis].size).sum();
        (axis, inputs, shape)
    }
}

fn pad(g: &mut Generator) {
    let source = g.ranked_tensor(1);
    let (mut low, mut high, mut extents) = (Vec::new(), Vec::new(), Vec::new());
    let most = g.dice.pick(&[0, 1, 1, 2]);
    for extent in &source.ty.extents {
        let [before, after] = [(); 2].map(|()| {
            let size = g.dice.count(0..=most) * g.dice.habit(&[0, 1, 1]);
            g.maybe_static(size)
        });
        let is_implied = extent.is_static && before.is_static && after.is_static;
        let size = before.size + extent.size + after.size;
        extents.push(Extent { size, is_static: is_implied || g.dice.chance(30) });
        low.push(before);
        high.push(after);
    }
    let ty = Type::ranked(source.ty.element, extents);
    let (low, high, nofold) =
        (g.mixed_list(&low), g.mixed_list(&high), g.dice.maybe(10, " nofold"));
    let reads_position = g.dice.chance(25);
    let region = g.element_region(&ty, reads_position);
    g.emit(
        &ty,
        format!("tensor.pad {source}{nofold} low{low} high{high} {region} : {} to {ty}", source.ty),
    );
}

fn gather_or_scatter(g: &mut Generator) {
    let whole = g.non_empty_tensor(1);
    let axis = g.dice.below(whole.ty.rank());
    let mut places = g.dice.permutation(whole.ty.extents[axis].size);
    places.truncate(g.dice.count(1..=3));
    let indices = Type::tensor(g.dice.pick(&[Scalar::Index, I32]), &[places.len(), 1]);
    let indices = g.exactly(&indices, &places.iter().map(|&place| place as i64).collect_vec());
    let mut extents = whole.ty.extents.clone();
    extents[axis] = Extent::fixed(1);
    if g.dice.chance(50) {
        extents.remove(axis);
    }
    extents.insert(0, Extent::fixed(places.len()));
    let (part, ty) = (Type::ranked(whole.ty.element, extents), &whole.ty);
    if g.dice.chance(50) {
        let signature = format!("({ty}, {}) -> {part}", indices.ty);
        g.emit(
            &part,
            format!("tensor.gather {whole}[{indices}] gather_dims([{axis}]) : {signature}"),
        );
    } else {
        let (source, signature) =
            (g.operand(&part), format!("({part}, {ty}, {}) -> {ty}", indices.ty));
        let op = format!(
            "tensor.scatter {source} into {whole}[{indices}] scatter_dims([{axis}]) unique"
        );
        g.emit(ty, format!("{op} : {signature}"));
    }
}
