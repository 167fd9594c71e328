//! A function is built, verified, folded and printed with this dialect alone.

use foldir_control::{For, SCF, Yield};
use foldir_ir::{Module, Registry, RewriteOptions, Type};
use foldir_passes::Budget;
use foldir_testing::listing;

#[test]
fn a_built_loop_without_trips_goes() {
    let mut module = Module::build(|module| {
        module.function("main", &[Type::INDEX, Type::I8], |code, inputs| {
            let body = code.region(&[Type::INDEX, Type::I8], |code, arguments| {
                code.add_all(Yield::new([arguments[1]]));
            });
            let (n, initial) = (inputs[0], inputs[1]);
            code.add_all(For::new(n, n, n, [initial], false, [Type::I8]).with_region(body))
        });
    })
    .unwrap();
    foldir_passes::canonicalize(
        module.body_mut(),
        &RewriteOptions::default(),
        &mut Budget::Unlimited,
    )
    .unwrap();
    let reread = Module::parse(&module.to_string(), &Registry::new(&[&SCF])).unwrap();
    assert_eq!(listing(&reread), "return %arg1 : i8");
}
