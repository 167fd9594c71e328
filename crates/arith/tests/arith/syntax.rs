//! Reading, writing and verifying.

use foldir_ir::PrintOptions;
use foldir_testing::{listing, parse, try_parse};
use insta::assert_snapshot;

use crate::support::function;

#[test]
fn custom_and_generic_syntax_round_trip() {
    let arguments = "%arg0: i8, %arg1: f32, %arg2: vector<[2]xi1>";
    let ops = [
        "%c-1_i8 = arith.constant -1 : i8",
        "%0 = arith.addi %arg0, %c-1_i8 overflow<nsw, nuw> {note} : i8",
        "%1 = arith.muli %0, %0 : i8",
        "%2 = arith.divsi %0, %1 exact : i8",
        "%sum, %overflow = arith.addui_extended %0, %1 : i8, i1",
        "%low, %high = arith.mului_extended %0, %1 : i8",
        "%3 = arith.cmpf ueq, %arg1, %arg1 fastmath<nnan,nsz> : f32",
        "%4 = arith.truncf %arg1 upward fastmath<fast> : f32 to f16",
        "%5 = arith.extf %4 fastmath<none> : f16 to f32",
        "%6 = arith.scaling_truncf %arg1, %4 toward_zero : f32, f16 to f4E2M1FN",
        "%7 = vector.broadcast %arg0 : i8 to vector<[2]xi8>",
        "%8 = ub.poison : vector<[2]xi8>",
        "%9 = arith.select %arg2, %7, %8 : vector<[2]xi1>, vector<[2]xi8>",
        "%10 = arith.select %3, %7, %8 : vector<[2]xi8>",
        "%c4 = arith.constant 4 : index",
        "%vscale = vector.vscale",
        "%c4_vscale = arith.muli %vscale, %c4 : index",
        "return",
    ]
    .join("\n");
    let module = parse(&function(arguments, &ops));
    assert_eq!(listing(&module), ops);

    let mut generic = Vec::new();
    module.write(&PrintOptions { generic: true, ..Default::default() }, &mut generic).unwrap();
    assert_eq!(listing(&parse(str::from_utf8(&generic).unwrap())), ops);
}

#[test]
fn invalid_ops_are_explained() {
    let cases = [
        ("f32", "arith.addi %x, %x : f32"),
        ("i8", "arith.extui %x : i8 to i8"),
        ("f16", "arith.truncf %x : f16 to bf16"),
        ("i8", "arith.index_cast %x : i8 to i16"),
        ("i8", "arith.bitcast %x : i8 to f16"),
        ("vector<2xi8>", "arith.extsi %x : vector<2xi8> to tensor<2xi16>"),
        ("tensor<?xi8>", "arith.extsi %x : tensor<?xi8> to tensor<2xi16>"),
        ("vector<2xi1>", "arith.select %x, %p, %p : vector<2xi1>, i8"),
        ("vector<2xi8>", "vector.broadcast %x : vector<2xi8> to vector<4xi8>"),
    ];
    let message = |(ty, op)| {
        let text = function(&format!("%x: {ty}, %p: i8"), &format!("%r = {op}  return"));
        try_parse(&text).expect_err("the op is invalid").message().to_owned()
    };
    assert_snapshot!(cases.map(message).join("\n"), @r"
    'arith.addi' needs its operand 'lhs' to be a signless integer or index, or a vector or tensor of them, not f32
    'arith.extui' needs a result wider than i8, not i8
    'arith.truncf' needs a result narrower than f16, not bf16
    'arith.index_cast' needs index on exactly one side, not i8 to i16
    'arith.bitcast' needs a result as wide as i8, not f16
    'arith.extsi' works element by element, so vector<2xi8> and tensor<2xi16> must be of one kind and shape
    'arith.extsi' needs ranked tensors with the same extents, not tensor<?xi8> and tensor<2xi16>
    'arith.select' needs its condition to be i1 or to have the shape of i8, not vector<2xi1>
    'vector.broadcast' can only stretch a fixed extent of 1, so vector<2xi8> cannot become vector<4xi8>
    ");
}
