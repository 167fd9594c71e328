//! Short spellings for programs, and tensors to run them on.

use foldir_numeric::{Element, FloatFormat, Tensor};

/// A function with these parameters, whose last op is `%r` of type `result`.
pub(crate) fn function(parameters: &str, ops: &str, result: &str) -> String {
    format!("func.func @main({parameters}) -> {result} {{\n{ops}\nreturn %r : {result}\n}}")
}

/// The start of a `linalg.generic` over `loops`, of which those in capitals are reductions.
pub(crate) fn generic(loops: &str, maps: &[&str]) -> String {
    let maps = Vec::from_iter(maps.iter().map(|map| format!("affine_map<({loops}) -> ({map})>")));
    let kind = |name: &str| if name == name.to_lowercase() { "parallel" } else { "reduction" };
    let kinds = Vec::from_iter(loops.split(", ").map(kind));
    format!("linalg.generic {{indexing_maps = [{}], iterator_types = {kinds:?}}}", maps.join(", "))
}

/// Numbers of many magnitudes, so that the order of a sum shows in its bits.
pub(crate) fn scattered(shape: &[usize], seed: usize) -> Tensor {
    let number = |at: usize| ((at * 7919 + seed * 104_729) % 2003) as f64 / 7.0 - 143.0;
    let bits = (0..shape.iter().product()).filter_map(|at| FloatFormat::F32.from_f64(number(at)));
    Tensor::from_ints(Element::Float(FloatFormat::F32), shape, bits).unwrap()
}
