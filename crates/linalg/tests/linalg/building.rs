//! Making ops from Rust.

use foldir_ir::{Module, Type};
use foldir_linalg::Matmul;

fn product_of(element: Type) -> Result<Module, foldir_ir::Diagnostic> {
    let (narrow, wide) = (Type::tensor(&[2, 2], element), Type::tensor(&[2, 2], Type::I32));
    Module::build(|module| {
        module.function("main", &[narrow, wide], |body, arguments| {
            let &[x, sums] = arguments else { unreachable!() };
            vec![body.add(Matmul::new([x, x], [sums], None, None, [wide]))]
        });
    })
}

#[test]
fn a_named_op_is_given_its_region() {
    let mut names = Vec::new();
    product_of(Type::int(8)).unwrap().body().walk_all(&mut |op| names.push(op.name()));
    names.retain(|name| name.starts_with("arith"));
    assert_eq!(names, ["arith.extsi", "arith.extsi", "arith.muli", "arith.addi"]);
}

#[test]
fn types_that_have_no_region_are_an_error() {
    let error = product_of(Type::NONE).unwrap_err();
    assert!(error.message().contains("cannot convert none to i32"), "{error}");
}
