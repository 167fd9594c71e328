//! The builder.

use foldir_ir::func::Call;
use foldir_ir::numeric::Int;
use foldir_ir::{Attribute, Elements, Module, NewOp, OpDef, Type, ValueId};
use insta::assert_snapshot;

use crate::toy::{Add, Constant, Restless};

#[test]
fn builds_regions_blocks_and_calls() {
    let other = |name| NewOp::new(OpDef::unregistered(name));
    let module = Module::build(|module| {
        module.function("f", &[Type::I8], |code, inputs| {
            let one = code.add(Constant::new(Attribute::int(Type::I8, 1), Type::I8));
            let region = code.region(&[Type::I8], |code, inner| {
                code.add(Add::new(inner[0], one, Type::I8));
            });
            code.add_all(other("other.loop").with_region(region));
            let (exit, _) = code.block(&[]);
            code.add_all(other("other.jump").with_successor(exit));
            code.continue_in(exit);
            code.add_all(Call::new([inputs[0]], &"f".into(), None, None, false, [Type::I8]))
        });
    });
    assert_snapshot!(module.unwrap(), @r#"
    module {
      func.func @f(%arg0: i8) -> i8 {
        %0 = toy.constant 1 : i8
        "other.loop"() ({
        ^bb0(%arg1: i8):
          %2 = toy.add %arg1, %0 : i8
        }) : () -> ()
        "other.jump"()[^bb1] : () -> ()
      ^bb1:  // pred: ^bb0
        %1 = call @f(%arg0) : (i8) -> i8
        return %1 : i8
      }
    }
    "#);
}

#[test]
fn mistakes_are_errors() {
    let mistyped = Module::build(|module| {
        module
            .function("f", &[Type::I8], |code, x| vec![code.add(Add::new(x[0], x[0], Type::I16))]);
    });
    assert_snapshot!(mistyped.unwrap_err(), @"error: 'toy.add' needs 'lhs' to be i16 as 'result' is i16, not i8");

    let resultless = Module::build(|module| {
        module.function("f", &[], |code, _| vec![code.add(Restless::new())]);
    });
    assert_snapshot!(resultless.unwrap_err(), @"error: 'toy.restless' has no result to use");

    let smuggled = Module::build(|module| {
        let mut id: Option<ValueId> = None;
        module.function("f", &[Type::I8], |_, inputs| {
            id = Some(inputs[0].into());
            Vec::new()
        });
        module.function("g", &[], |code, _| {
            code.add_all(Add::new(id.unwrap(), id.unwrap(), Type::I8))
        });
    });
    assert_snapshot!(smuggled.unwrap_err(), @"error: 'toy.add' has parts of another function");
}

#[test]
fn malformed_types_and_attributes_are_errors() {
    let negative = Type::tensor(&[-1], Type::I8);
    let attributes = [
        Attribute::int(Type::F32, 1),
        Attribute::Int(Type::I32, Int::from_i64(8, 1)),
        Attribute::Float(Type::I32, Int::from_i64(32, 1)),
        Attribute::Array([Attribute::Float(Type::F32, Int::from_i64(64, 1))].into()),
        Attribute::Type(Type::function(&[], &[negative])),
    ];
    let errors = attributes.map(|attribute| {
        let mut op = NewOp::new(OpDef::unregistered("other.op"));
        op.set_attribute("a", attribute);
        Module::build(|module| drop(module.add_all(op))).unwrap_err().to_string()
    });
    assert_snapshot!(errors.join("\n"), @r"
    error: 'other.op' has an integer attribute of type f32
    error: 'other.op' has an attribute of type i32 with 8 bits
    error: 'other.op' has a float attribute of type i32
    error: 'other.op' has an attribute of type f32 with 64 bits
    error: 'other.op' uses tensor<-1xi8>, but an extent cannot be negative
    ");
    assert!(Module::build(|module| module.function("f", &[negative], |_, _| vec![])).is_err());
}

#[test]
fn the_parts_of_a_sparse_constant_must_fit_it() {
    let zeros = |shape: &[i64], element: Type| {
        let bits = Int::zero(element.width().unwrap());
        Elements::splat(Type::tensor(shape, element), bits).unwrap()
    };
    let sparse =
        |indices, values| Elements::sparse(Type::tensor(&[4, 4], Type::I8), indices, values);
    assert!(sparse(zeros(&[3, 2], Type::I64), zeros(&[3], Type::I8)).is_ok());
    let errors = [
        sparse(zeros(&[2, 3], Type::I64), zeros(&[3], Type::I8)),
        sparse(zeros(&[6], Type::I64), zeros(&[3], Type::I8)),
        sparse(zeros(&[3, 2, 1], Type::I64), zeros(&[3], Type::I8)),
        sparse(zeros(&[3, 2], Type::I32), zeros(&[3], Type::I8)),
        sparse(zeros(&[3, 2], Type::I64), zeros(&[3, 1], Type::I8)),
        sparse(zeros(&[3, 2], Type::I64), zeros(&[3], Type::I32)),
    ];
    assert_snapshot!(errors.map(Result::unwrap_err).join("\n"), @r"
    each sparse value needs one index
    each sparse value needs one index
    each sparse value needs one index
    sparse indices must be i64
    the sparse values of tensor<4x4xi8> cannot be tensor<3x1xi8>
    the sparse values of tensor<4x4xi8> cannot be tensor<3xi32>
    ");
}
