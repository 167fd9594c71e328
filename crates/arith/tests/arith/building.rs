//! A function is built, verified, folded and printed with this dialect alone.

use foldir_arith::{ARITH, ExtSI, Overflow, TruncI};
use foldir_ir::{Module, Registry, RewriteOptions, Type};
use foldir_passes::Budget;
use foldir_testing::listing;

#[test]
fn a_built_extension_is_undone() {
    let mut module = Module::build(|module| {
        module.function("main", &[Type::I8], |code, inputs| {
            let wide = code.add(ExtSI::new(inputs[0], Type::I32));
            vec![code.add(TruncI::new(wide, Overflow::NONE, Type::I8))]
        });
    })
    .unwrap();
    foldir_passes::canonicalize(
        module.body_mut(),
        &RewriteOptions::default(),
        &mut Budget::Unlimited,
    )
    .unwrap();
    let reread = Module::parse(&module.to_string(), &Registry::new(&[&ARITH])).unwrap();
    assert_eq!(listing(&reread), "return %arg0 : i8");
}
