//! A function is built, verified, folded and printed with this dialect alone.

use foldir_ir::{Module, Registry, RewriteOptions, Type};
use foldir_passes::Budget;
use foldir_testing::listing;
use foldir_tosa::{Reverse, TOSA};

#[test]
fn a_built_reversal_of_one_row_goes() {
    let ty = Type::tensor(&[1, 3], Type::I8);
    let mut module = Module::build(|module| {
        module
            .function("main", &[ty], |code, inputs| vec![code.add(Reverse::new(inputs[0], 0, ty))]);
    })
    .unwrap();
    foldir_passes::canonicalize(
        module.body_mut(),
        &RewriteOptions::default(),
        &mut Budget::Unlimited,
    )
    .unwrap();
    let reread = Module::parse(&module.to_string(), &Registry::new(&[&TOSA])).unwrap();
    assert_eq!(listing(&reread), "return %arg0 : tensor<1x3xi8>");
}
