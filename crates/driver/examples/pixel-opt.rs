//! A dialect outside foldir, with a type, two ops and a binary like `foldir-opt`.

use foldir::ir::numeric::{Cast, Tensor};
use foldir::ir::*;
use foldir::{arith, tensor};

static PIXEL: Dialect = Dialect {
    ops: &[Invert::DEF, Levels::DEF],
    types: &[&GRAY],
    dependencies: &[&tensor::TENSOR],
    materialize: Some(tensor::materialize),
    ..Dialect::new("pixel")
};

/// `!pixel.gray<8>`: a shade of that many bits. Constants hold it as an integer.
static GRAY: ParametricDef = ParametricDef {
    name: "pixel.gray",
    parse: |parser| {
        let bits: u8 = parser.enclosed("<", ">", Parser::integer)?;
        Ok(vec![Attribute::Type(Type::int(bits.into()))])
    },
    print: |parameters, printer| {
        printer.list("<", ">", storage(parameters).and_then(Type::width), Printer::integer);
    },
    storage: Some(storage),
    since: |_| Version::Llvm22,
};

fn storage(parameters: &[Attribute]) -> Option<Type> {
    AnyType::from_attribute(parameters.first()?)
}

const IMAGE: TypeConstraint = TypeConstraint::new("a tensor of shades or integers", |ty| {
    ty.is_tensor() && (ty.element().is_int() || ty.element().parameters_of(&GRAY).is_some())
});
const FLOATS: TypeConstraint =
    TypeConstraint::new("a tensor of floats", |ty| ty.is_tensor() && ty.element().is_float());

op! {
    /// The negative of an image.
    Invert = "pixel.invert" in PIXEL {
        operands: (image: IMAGE = same(result)),
        results: (result: IMAGE),
        traits: PURE,
        format: "$image attr-dict `:` type($result)",
        evaluate: |_: Invert, eval: &mut Eval| {
            let [image] = eval.operands();
            one(Tensor::map([image], image.element(), |[shade]| Ok(Some(shade.not()))))
        },
        rules: [invert_twice, fold_constants],
    }
}

/// `invert(invert(x))` → `x`
fn invert_twice(op: Invert, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(op.image().defined_by::<Invert>()?.image())
}

op! {
    /// The brightness of each pixel, as a float.
    Levels = "pixel.levels" in PIXEL {
        operands: (image: IMAGE),
        results: (result: FLOATS),
        traits: PURE,
        format: "$image attr-dict `:` type($image) `to` type($result)",
        verify: |op: Levels| {
            ensure!(op.image().ty().shape_agrees_with(op.ty()), "cannot change the shape");
            Ok(())
        },
        evaluate: |op: Op, eval: &mut Eval| {
            arith::evaluate_cast(op, Cast::IntToFloat { signed: false }, eval)
        },
        rules: [levels_of_cast, fold_constants],
    }
}

/// `levels(tensor.cast(x))` → `levels(x)`
fn levels_of_cast(op: Op, rewrite: &mut Rewrite) -> Matched {
    tensor::fold_cast_into_consumer(op, rewrite, |_, _| Some(()))
}

fn main() -> std::process::ExitCode {
    foldir::opt_main(Registry::new(&[&PIXEL]))
}

#[test]
fn folds() -> Result<(), Diagnostic> {
    let mut module = Module::parse(include_str!("pixel.mlir"), &Registry::new(&[&PIXEL]))?;
    foldir::fold(&mut module, None)?;
    assert!(module.to_string().contains("pixel.levels %arg0 : tensor<2x!pixel.gray<8>>"));
    assert!(module.to_string().contains("dense<[2.550000e+02, 2.000000e+02]>"));
    Ok(())
}
