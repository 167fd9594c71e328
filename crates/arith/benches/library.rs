//! Times what a program does with the library, in nanoseconds for each op that it builds.
//!
//! `cargo bench -p foldir-arith` runs it on functions of three sizes.

use std::error::Error;
use std::time::Instant;

use foldir_arith::{AddI, Constant, MulI, Overflow};
use foldir_ir::{Attribute, Diagnostic, Module, PrintOptions, RewriteOptions, Rewriter, Type};

const OPS_PER_STEP: usize = 4;

/// A chain of sums and products, half of which fold.
fn build(steps: usize) -> Result<Module, Diagnostic> {
    let (ty, wrap) = (Type::I64, Overflow::NONE);
    Module::build(|module| {
        module.function("chain", &[ty], |code, inputs| {
            let mut value = inputs[0];
            for step in 0..steps {
                let number = code.add(Constant::new(Attribute::int(ty, step as i64 % 5), ty));
                let square = code.add(MulI::new(number, number, wrap, ty));
                let sum = code.add(AddI::new(square, value, wrap, ty));
                value = code.add(MulI::new(sum, inputs[0], wrap, ty));
            }
            vec![value]
        });
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Ops | Build and verify | Rewrite | Print |\n|--:|--:|--:|--:|");
    let options = RewriteOptions::default();
    for ops in [100, 10_000, 1_000_000] {
        let (rounds, mut seconds) = (2_000_000 / ops, [0.0; 3]);
        for _ in 0..rounds {
            let mut start = Instant::now();
            let mut lap = || std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64();
            let mut module = build(ops / OPS_PER_STEP)?;
            seconds[0] += lap();
            Rewriter::new(&options).run_all(module.body_mut())?;
            seconds[1] += lap();
            module.write(&PrintOptions::default(), &mut std::io::sink())?;
            seconds[2] += lap();
        }
        let [build, rewrite, print] = seconds.map(|own| own * 1e9 / (rounds * ops) as f64);
        println!("| {ops} | {build:.0} ns | {rewrite:.0} ns | {print:.0} ns |");
    }
    Ok(())
}
