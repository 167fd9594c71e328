//! Builds a function, folds it and runs it, with the arith dialect alone.

use foldir_arith::{AddI, Constant, MulI, Overflow};
use foldir_ir::numeric::{Element, Int, Tensor};
use foldir_ir::{Attribute, Module, RewriteOptions, Type};
use foldir_passes::{Budget, Interpreter, canonicalize};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ty = Type::I32;
    let mut module = Module::build(|module| {
        module.function("add_42", &[ty], |code, inputs| {
            let [six, seven] = [6, 7].map(|n| code.add(Constant::new(Attribute::int(ty, n), ty)));
            let product = code.add(MulI::new(six, seven, Overflow::NONE, ty));
            vec![code.add(AddI::new(product, inputs[0], Overflow::NSW, ty))]
        });
    })?;

    canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited)?;
    print!("{module}");
    assert!(module.to_string().contains("arith.addi %arg0, %c42_i32 overflow<nsw>"));

    let hundred = Tensor::scalar(Element::Int(32), Int::from_i64(32, 100));
    let results = Interpreter::new(&module).call("add_42", vec![hundred])?;
    assert_eq!(results[0].get(0).to_i64(), Some(142));
    Ok(())
}
