//! A function is built, verified, folded and printed with this dialect alone.

use foldir_ir::{Module, Registry, RewriteOptions, Type};
use foldir_passes::Budget;
use foldir_tensor::{Rank, TENSOR};
use foldir_testing::listing;

#[test]
fn a_built_query_is_answered() {
    let mut module = Module::build(|module| {
        module.function("main", &[Type::tensor(&[2, 3], Type::I8)], |code, inputs| {
            vec![code.add(Rank::new(inputs[0], Type::INDEX))]
        });
    })
    .unwrap();
    foldir_passes::canonicalize(
        module.body_mut(),
        &RewriteOptions::default(),
        &mut Budget::Unlimited,
    )
    .unwrap();
    let reread = Module::parse(&module.to_string(), &Registry::new(&[&TENSOR])).unwrap();
    assert_eq!(listing(&reread), "%c2 = arith.constant 2 : index\nreturn %c2 : index");
}
