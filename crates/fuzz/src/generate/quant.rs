//! Casts to and from quantized types, whose values stay within one step.

use itertools::Itertools;

use super::numbers::Domain;
use super::types::{F32, I8, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] = &[convert];

fn convert(g: &mut Generator) {
    let (rows, stored) = (g.dice.count(1..=3), g.dice.pick(&["i8", "u8", "i8<-100:100>"]));
    let mut scales = |count| {
        (0..count)
            .map(|_| format!("{:?}:{}", g.dice.pick(&[0.5, 0.1, 3.0]), g.dice.int(0..=9)))
            .join(", ")
    };
    let blocks = (0..rows).map(|_| format!("{{{}}}", scales(2))).join(", ");
    let forms = [
        format!(", {}", scales(1)),
        format!(":0, {{{}}}", scales(rows)),
        format!(":{{0:1, 1:2}}, {{{blocks}}}"),
    ];
    let quantized = format!("tensor<{rows}x4x!quant.uniform<{stored}:f32{}>>", g.dice.pick(&forms));
    let [floats, bytes] = [F32, I8].map(|element| Type::tensor(element, &[rows, 4]));
    let ends = [(&floats, ["qcast", "dcast"]), (&bytes, ["scast"; 2])];
    let [(from, [into, _]), (to, [_, out_of])] = [(); 2].map(|()| g.dice.pick(&ends));
    let (source, middle) = (g.guarded(from, Domain::Between(0, 9)), g.fresh_name("%q"));
    g.write(format!("{middle} = quant.{into} {source} : {from} to {quantized}"));
    g.emit(to, format!("quant.{out_of} {middle} : {quantized} to {to}"));
}
