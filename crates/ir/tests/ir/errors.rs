//! Input that is refused, and where the error points.

use foldir_ir::{Module, Registry, SourceFile};
use insta::assert_snapshot;

use crate::toy::registry;

fn error(text: &str) -> String {
    let error = Module::parse(text, &registry()).unwrap_err();
    let (line, column) = error.line_and_column().unwrap();
    format!("{line}:{column} {}", error.message())
}

fn errors(texts: &[&str]) -> String {
    texts.iter().map(|text| error(text) + "\n").collect()
}

#[test]
fn syntax() {
    assert_snapshot!(errors(&[
        "%a = toy.constant 256 : i8",
        "%a = toy.constant 1 : f32",
        "%a = toy.constant dense<[1, 2]> : tensor<3xi8>",
        r#"%a = toy.constant dense<"0x010"> : tensor<3xi8>"#,
        r#"%a = toy.constant dense<"0x0102"> : tensor<3xi8>"#,
        "%a = toy.constant dense<1> : tensor<?xi8>",
        "%a = toy.constant sparse<[[2]], [1]> : tensor<2xi8>",
        "%a = toy.constant {b, b} 1 : i8",
        "%a, %b = toy.constant 1 : i8",
        "%a = toy.add %b, %b : i8",
        "%a = toy.constant 1 : i8\n%a = toy.constant 2 : i8",
        "%a = toy.constant 1 : i8\n%b = toy.add %a, %a : i16",
        "%a = toy.add %a, %a : vector<0xi8>",
        "%a = toy.add %a, %a : !undefined",
        "toy.unheard_of",
        "other.custom %a",
        r#""other.op"() ({ "other.jump"()[^nowhere] : () -> () }) : () -> ()"#,
        r#""other.op"() : () -> () loc(#never)"#,
    ]), @r#"
    1:19 this integer is out of range for i8
    1:19 expected an f32 literal: a number with a '.', or bits in hex
    1:25 the shape of this literal is not that of tensor<3xi8>
    1:25 expected an even number of hex digits after "0x
    1:25 2 bytes of data do not fill tensor<3xi8>
    1:30 a constant needs a static shape of under 2^63 elements, not tensor<?xi8>
    1:26 a sparse index lies outside tensor<2xi8>
    1:23 'b' is given twice
    1:1 'toy.constant' has 1 results, not 2
    1:14 %b is not defined here
    2:1 %a is defined twice
    2:14 %a is i8, but is used here as i16
    1:23 a vector's extents must be positive
    1:23 !undefined is not defined
    1:1 there is no op called 'toy.unheard_of' here
    1:1 foldir does not know the custom syntax of 'other.custom'; print the file with --mlir-print-op-generic to have it pass through
    1:32 this region has no block ^nowhere
    1:29 #never is not defined as a location
    "#);
}

#[test]
fn structure() {
    assert_snapshot!(errors(&[
        "func.func @f() {}",
        "func.func @f()",
        "func.func @f() { toy.restless }",
        "func.func @f() { return\nreturn }",
        "func.func @f() -> i8 { return }",
        "func.func @f() { call @g() : () -> ()\nreturn }",
        "func.func private @f()\nfunc.func private @f()",
        "func.func @f() { %b = toy.add %a, %a : i8\n%a = toy.constant 1 : i8\nreturn }",
        "%a = toy.constant 1 : i8\nfunc.func @f() -> i8 { return %a : i8 }",
        "func.return",
        r#""toy.add"() : () -> i8"#,
        r#""toy.constant"() : () -> i8"#,
        r#""toy.constant"() <{value = 1 : i8}> : () -> i16"#,
        r#"func.func @f() -> i8 {
             "other.jump"()[^a, ^b] : () -> ()
           ^a:
             %a = toy.constant 1 : i8
             "other.jump"()[^b] : () -> ()
           ^b:
             return %a : i8
           }"#,
    ]), @"
    1:1 'func.func' has an empty block in region #0, where a terminator is needed
    1:1 'func.func' has no body, so it cannot be public
    1:18 'toy.restless' is the last op of its block, but is not a terminator
    1:18 'func.return' must be the last op of its block
    1:24 'func.return' returns [], but its function's results are [i8]
    1:18 'func.call' refers to @g, which is no function
    2:1 'func.func' defines the symbol @f a second time
    1:23 'toy.add' uses its operand #0 where that is not yet defined
    2:31 %a is not defined here
    1:1 'func.return' must be in func.func, not in builtin.module
    1:1 'toy.add' takes 2 operands, but has 0
    1:1 'toy.constant' needs the attribute 'value'
    1:1 'toy.constant' needs 'result' to be i8 as 'value' is i8, not i16
    7:14 'func.return' uses its operand #0 where that is not yet defined
    ");
}

#[test]
fn unknown_dialects_need_leave_to_pass() {
    let error = Module::parse(r#""other.op"() : () -> ()"#, &Registry::new(&[])).unwrap_err();
    assert_snapshot!(error, @r#"
    <string>:1:1: error: the op 'other.op' belongs to no known dialect; --allow-unregistered-dialect lets it pass through
    "other.op"() : () -> ()
    ^
    "#);
}

#[test]
fn an_excerpt_is_short_and_harmless() {
    let text = format!("#a = [{0}\"\x1b[2J\" ? {0}]", "1, ".repeat(100_000));
    assert_snapshot!(Module::parse(&text, &registry()).unwrap_err(), @r#"
    <string>:1:300014: error: expected ',' or ']'
    , 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, "�[2J" ? 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
                                                                ^
    "#);
}

#[test]
fn range_outside_the_file() {
    let file = SourceFile::new("short", b"module {}".to_vec().into());
    let parsed = Module::parse_file(&file, 0..99, &registry());
    assert_eq!(parsed.unwrap_err().to_string(), "short: error: the file has no bytes 0..99");
}
