//! Reading, printing and verifying.

use foldir_ir::{Module, PrintOptions, Version};
use foldir_testing::{parse, refusal};

use crate::support::{function, generic};

fn in_generic_form(module: &Module) -> String {
    let mut text = Vec::new();
    module.write(&PrintOptions { generic: true, ..PrintOptions::default() }, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn each_form_is_printed_as_it_was_read() {
    let text = include_str!("syntax.mlir");
    assert_eq!(parse(text).to_string().trim_end(), text.trim_end());
    assert_eq!(parse(&in_generic_form(&parse(text))).to_string().trim_end(), text.trim_end());
}

#[test]
fn only_generic_syntax_shows_the_maps_of_a_named_op() {
    let op = "%r = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
        ins(%x, %w : tensor<1x5x1xi8>, tensor<3xi8>) outs(%y : tensor<1x2x1xi8>) -> tensor<1x2x1xi8>";
    let text = function(
        "%x: tensor<1x5x1xi8>, %w: tensor<3xi8>, %y: tensor<1x2x1xi8>",
        op,
        "tensor<1x2x1xi8>",
    );
    let spelled = in_generic_form(&parse(&text));
    assert!(spelled.contains("(d0, d1 * 2 + d3, d2)"), "{spelled}");
    assert_eq!(in_generic_form(&parse(&spelled)), spelled);
    assert_eq!(parse(&spelled).to_string(), parse(&text).to_string());
}

#[test]
fn the_spelling_of_elementwise_tells_the_version() {
    let with = |head: &str| {
        let op = format!(
            "%r = linalg.{head} ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>"
        );
        function("%x: tensor<2xf32>", &op, "tensor<2xf32>")
    };
    let new = parse(&with("elementwise <sin>"));
    assert_eq!(new.version(), Version::Llvm24);
    assert!(new.to_string().contains("linalg.elementwise <sin> ins("));
    assert_eq!(
        parse(&with("elementwise kind=#linalg.elementwise_kind<exp>")).version(),
        Version::Llvm22
    );
}

#[test]
fn invalid_ops_are_refused() {
    let body = "{ ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> !v";
    let copy = |maps: &[&str], input: &str| {
        format!("{} ins({input}) outs(%v : !v) {body}", generic("i", maps))
    };
    for (op, expected) in [
        (copy(&["i"], "%v : !v"), "has 1 indexing maps for 2 operands"),
        (copy(&["i", "i"], "%m : !m"), "indexes operand #0 in 1 dimensions"),
        (copy(&["i + 1", "i"], "%v : !v"), "do not fit dimension 0 of operand #0"),
        (copy(&["0", "0"], "%v : !v"), "each loop to run along a dimension"),
        (copy(&["i", "i"], "%b : memref<2xf32>"), "either tensors or memrefs"),
        (
            copy(&["i", "i"], "%v : !v")
                .replace("linalg.y", "%i = linalg.index 1 : index linalg.y"),
            "linalg.index 1",
        ),
        ("linalg.add ins(%v : !v) outs(%v : !v) -> !v".into(), "needs 2 inputs and one output"),
        (
            "linalg.div_unsigned ins(%v, %v : !v, !v) outs(%v : !v) -> !v".into(),
            "cannot apply div_unsigned to f32",
        ),
        ("linalg.fill ins(%v : !v) outs(%v : !v) -> !v".into(), "needs a scalar"),
        (
            "linalg.matvec ins(%m, %v : !m, !v) outs(%v : !v) -> !v".into(),
            "do not fit dimension 0 of operand #1",
        ),
        (
            "linalg.transpose ins(%v : !v) outs(%v : !v) permutation = [1]".into(),
            "each dimension of",
        ),
        (
            "linalg.reduce { arith.addf } ins(%m : !m) outs(%v : !v) dimensions = [0]".into(),
            "needs tensor<3xf32>",
        ),
        (
            "linalg.unpack %m inner_dims_pos = [0] inner_tiles = [3] into %v : !m -> !v".into(),
            "packs tensor<2xf32> into",
        ),
    ] {
        let text = function("%v: !v, %m: !m, %b: memref<2xf32>", &format!("%r = {op}"), "!v");
        let message = refusal(&format!("!v = tensor<2xf32>\n!m = tensor<2x3xf32>\n{text}"));
        assert!(message.contains(expected), "{op}: {message}");
    }
}
