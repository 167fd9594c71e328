//! The indexing maps of the structured ops. Those of a convolution or pool are read off its name.

use foldir_ir::AffineExpr::{self, Constant, Dim};
use foldir_ir::{AffineMap, Attribute};

use crate::Outcome;
use crate::step::Step;

pub(super) fn of(step: &Step<'_>, name: &str) -> Outcome<Vec<AffineMap>> {
    if let Some(listed) = step.op.attribute("indexing_maps").and_then(Attribute::as_array) {
        let map = |map: &Attribute| match map {
            Attribute::AffineMap(map) => Ok((**map).clone()),
            _ => Err(step.unreadable("indexing_maps")),
        };
        return listed.iter().map(map).collect();
    }
    let ranks = Vec::from_iter(step.operands.iter().map(|operand| operand.shape().len()));
    let rank = ranks.iter().copied().max().unwrap_or(0);
    let all = AffineMap::identity(rank);
    let without = |name| {
        let dropped = step.integers(name)?;
        Ok(AffineMap::projection(rank, (0..rank).filter(|&dim| !dropped.contains(&(dim as i64)))))
    };
    let letters = match name {
        "transpose" => {
            let order = step.integers("permutation")?.into_iter().map(|dim| dim as usize);
            return Ok(vec![all, AffineMap::projection(rank, order)]);
        }
        "broadcast" => return Ok(vec![without("dimensions")?, all]),
        "reduce" => {
            return Ok([all, without("dimensions")?]
                .map(|map| vec![map; ranks.len() / 2])
                .concat());
        }
        "dot" => ["k", "k", ""],
        "matvec" => ["mk", "k", "m"],
        "vecmat" => ["k", "kn", "n"],
        "batch_matvec" => ["bmk", "bk", "bm"],
        "batch_vecmat" => ["bk", "bkn", "bn"],
        "matmul" | "quantized_matmul" => ["mk", "kn", "mn"],
        "batch_matmul" | "quantized_batch_matmul" => ["bmk", "bkn", "bmn"],
        "batch_reduce_matmul" => ["bmk", "bkn", "mn"],
        "mmt4d" => ["MKmk", "NKnk", "MNmn"],
        "batch_mmt4d" => ["bMKmk", "bNKnk", "bMNmn"],
        _ if name.contains("conv_") || name.starts_with("pooling_") => return windowed(step, name),
        _ if step.op.has_regions() => {
            return Ok(ranks.iter().map(|&own| AffineMap::projection(rank, 0..own)).collect());
        }
        _ => return Err(step.unknown()),
    };
    Ok(from_letters(step, letters, |_, counter| counter))
}

/// The maps of a sum over the letters that the second input has and the output lacks, in that order.
/// `slide` adapts each subscript of the first input.
fn from_letters(
    step: &Step<'_>,
    [first, second, output]: [&str; 3],
    slide: impl Fn(char, AffineExpr) -> AffineExpr,
) -> Vec<AffineMap> {
    let loops = loops_of(second, output);
    let counter = |letter| Dim(loops.find(letter).unwrap_or(0));
    let map = |letters: &str| AffineMap::new(loops.len(), 0, letters.chars().map(counter));
    let slid = first.chars().map(|letter| slide(letter, counter(letter)));
    let mut maps = vec![AffineMap::new(loops.len(), 0, slid), map(second)];
    maps.resize(step.operands.len() - 1, map(""));
    maps.push(map(output));
    maps
}

fn loops_of(second: &str, output: &str) -> String {
    output.chars().chain(second.chars().filter(|&letter| !output.contains(letter))).collect()
}

/// A capital letter stands for the place within a window along `d`, `h` or `w`.
fn windowed(step: &Step<'_>, name: &str) -> Outcome<Vec<AffineMap>> {
    let is_spatial = |letter: char| "dhw".contains(letter);
    let words = Vec::from_iter(name.trim_end_matches("_q").split('_'));
    let (input, filter, output): (&str, String, String) = match words[..] {
        ["pooling", input, ..] => (input, input.matches(is_spatial).collect(), input.into()),
        ["conv", _] => {
            let spatial = &"dhw"[3 - step.operands[0].shape().len().min(3)..];
            (spatial, spatial.into(), spatial.into())
        }
        ["conv", _, input, filter] => (input, filter.into(), input.replace('c', "f")),
        ["depthwise", _, _, input, filter] => (
            input,
            filter.into(),
            input.chars().chain(filter.chars().filter(|&own| own == 'm')).collect(),
        ),
        _ => return Err(step.unknown()),
    };
    let capital =
        |letter: char| if is_spatial(letter) { letter.to_ascii_uppercase() } else { letter };
    let filter = String::from_iter(filter.chars().map(capital));
    let steps = |name| step.op.attribute(name).map(|own| step.constant(own)?.to_i64s()).transpose();
    let (lists, loops) = ([steps("strides")?, steps("dilations")?], loops_of(&filter, &output));
    Ok(from_letters(step, [input, &filter, &output], |letter, counter| {
        let window = input.chars().filter(|&own| is_spatial(own)).position(|own| own == letter);
        let Some((window, place)) = window.zip(loops.find(capital(letter))) else { return counter };
        let [stride, dilation] =
            lists.each_ref().map(|list| list.as_ref().map_or(1, |all| all[window]));
        counter * Constant(stride) + Dim(place) * Constant(dilation)
    }))
}
