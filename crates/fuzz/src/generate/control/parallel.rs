//! Loops whose trips are independent.

use itertools::Itertools;

use crate::generate::Generator;
use crate::generate::numbers::Domain;
use crate::generate::program::{declared, names};
use crate::generate::types::{I32, Type};

/// Each trip writes its own element of the result, or none does.
pub(super) fn forall(g: &mut Generator) {
    let (element, rank) = (g.any_element(), g.dice.count(1..=2));
    let shape = (0..rank).map(|_| g.dice.count(1..=3)).collect_vec();
    let ty = g.blurred(element, &shape);
    let (initial, shared) = (g.operand(&ty), g.fresh(&ty));
    let trips = shape.iter().map(|&size| {
        let count = g.dice.pick(&[size, size, size, 1, 0]);
        g.maybe_static(count)
    });
    let trips = trips.collect_vec();
    let bounds = g.mixed_list(&trips).replace('[', "(").replace(']', ")");
    let position = (0..rank).map(|_| g.fresh(&Type::INDEX)).collect_vec();
    let body = g.region(&position, |g| {
        g.inner_steps();
        if g.dice.chance(15) {
            return "scf.forall.in_parallel {}".into();
        }
        let (ones, unit) = (vec![1; rank], Type::tensor(element, &vec![1; rank]));
        let value = g.outcome(&Type::scalar(element));
        let piece = g.emit(&unit, format!("tensor.splat {value} : {unit}"));
        let place = format!("{shared}[{}] {ones:?} {ones:?}", names(&position));
        format!("scf.forall.in_parallel {{ tensor.parallel_insert_slice {piece} into {place} : {unit} into {ty} }}")
    });
    let mapping = match rank == 1 && g.dice.chance(30) {
        true => " {mapping = [#gpu.thread<x>]}",
        false => "",
    };
    let head =
        format!("scf.forall ({}) in {bounds} shared_outs({shared} = {initial})", names(&position));
    let result = g.emit(&ty, format!("{head} -> ({ty}) {body}{mapping}"));
    if g.dice.chance(20) {
        g.dim(&result, 0);
    }
}

/// The trips' values are combined by an op for which their order does not matter.
pub(super) fn parallel(g: &mut Generator) {
    let (ty, rank) = (Type::scalar(I32), g.dice.count(1..=2));
    let [low, high, step] = [(0, 1), (1, 3), (1, 2)].map(|(least, most)| {
        names(&(0..rank).map(|_| g.leaf(&Type::INDEX, Domain::Between(least, most))).collect_vec())
    });
    if g.dice.chance(15) {
        return nest(g);
    }
    let (initial, position) =
        (g.operand(&ty), (0..rank).map(|_| g.fresh(&Type::INDEX)).collect_vec());
    let body = g.region(&position, |g| {
        let counter = g.dice.pick(&position);
        g.emit(&ty, format!("arith.index_cast {counter} : index to {ty}"));
        g.inner_steps();
        let (value, [a, b]) = (g.outcome(&ty), [g.fresh(&ty), g.fresh(&ty)]);
        let (name, joint) = (g.dice.pick(&["addi", "xori", "maxsi"]), g.fresh(&ty));
        let combine =
            format!("{joint} = arith.{name} {a}, {b} : {ty} scf.reduce.return {joint} : {ty}");
        format!("scf.reduce({value} : {ty}) {{ ^entry({}): {combine} }}", declared(&[a, b]))
    });
    let head = format!("scf.parallel ({}) = ({low}) to ({high}) step ({step})", names(&position));
    g.emit(&ty, format!("{head} init ({initial}) -> {ty} {body}"));
}

/// One loop directly in another. They have no result, so each trip asserts that it is in bounds.
fn nest(g: &mut Generator) {
    let [low, outer_high, inner_high, step] = [(0, 1), (1, 3), (1, 3), (1, 2)]
        .map(|(least, most)| g.leaf(&Type::INDEX, Domain::Between(least, most)));
    let [outer, inner] = [(); 2].map(|()| g.fresh(&Type::INDEX));
    let inner_high = if g.dice.chance(20) { outer.clone() } else { inner_high };
    let body = g.region(&[outer.clone(), inner.clone()], |g| {
        for (counter, high) in [(&outer, &outer_high), (&inner, &inner_high)] {
            let holds = g.fresh_name("%holds");
            g.write(format!("{holds} = arith.cmpi slt, {counter}, {high} : index"));
            g.write(format!("cf.assert {holds}, \"in bounds\""));
        }
        "scf.reduce".into()
    });
    let head =
        |counter, high| format!("scf.parallel ({counter}) = ({low}) to ({high}) step ({step})");
    g.write(format!("{} {{ {} {body} }}", head(&outer, &outer_high), head(&inner, &inner_high)));
}
