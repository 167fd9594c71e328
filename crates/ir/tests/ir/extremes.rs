//! Input at and past the limits, and the odd corners of constants and unknown dialects.

use std::thread;

use foldir_ir::{Module, PrintOptions};
use insta::assert_snapshot;

use crate::toy::registry;

const TOO_DEEP: &str = "nesting is limited to 256 levels";
const TOO_LARGE: &str = "this expands to far more than the size of the file";

/// Without optimization, the deepest input takes more stack than a test's thread has.
fn with_room<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let roomy = thread::Builder::new().stack_size(4 << 20);
    thread::scope(|scope| roomy.spawn_scoped(scope, job).unwrap().join().unwrap())
}

fn error(text: &str) -> String {
    with_room(|| Module::parse(text, &registry()).map(drop).unwrap_err().message().into())
}

/// What `text` is printed as, which must read back as the same.
#[track_caller]
fn printed(text: &str) -> String {
    let print = |text: &str| {
        let options = PrintOptions { locations: text.contains("loc("), ..PrintOptions::default() };
        let mut out = Vec::new();
        Module::parse(text, &registry()).unwrap().write(&options, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let once = print(text);
    assert!(once == print(&once));
    once
}

/// `first`, and then `link` for each `N` up to `count`, where `P` is the number before.
fn chain(first: &str, link: &str, count: usize) -> String {
    let line = |n: usize| link.replace('N', &n.to_string()).replace('P', &(n - 1).to_string());
    (1..=count).fold(format!("{first}\n"), |text, n| text + &line(n) + "\n")
}

#[test]
fn nesting_is_bounded() {
    for (head, level) in [
        ("", "module {"),
        ("", r#""a.b"() ({"#),
        ("#a = ", "["),
        ("#a = ", "{a = "),
        ("#a = ", "distinct[0]<"),
        ("#a = ", "1 : tensor<i8, "),
        ("#a = sparse<", "["),
        ("!a = ", "tuple<"),
        ("!a = ", "() -> ("),
        ("#a = loc(", "callsite("),
        ("#a = loc(", "fused["),
        ("#a = loc(", r#""a"("#),
        ("#a = loc(", "#a.b : tensor<i8, loc("),
        ("#a = affine_map<() -> (", "("),
        ("#a = affine_map<() -> (", "-"),
    ] {
        assert_eq!(error(&format!("{head}{}", level.repeat(200_000))), TOO_DEEP, "{level}");
    }
    assert_eq!(error(&chain("#a0 = 1", "#aN = [#aP]", 300)), TOO_DEEP);
    assert_eq!(error(&chain("!a0 = i8", "!bN = tuple<!aP>\n!aN = tuple<!aP>", 300)), TOO_DEEP);
    let sums = "(".repeat(100) + "d" + &(" + d mod 2 + d mod 3".repeat(50) + ")").repeat(100);
    let map = format!("#a = affine_map<(d) -> ({sums})>");
    assert_eq!(error(&map), "an expression is limited to 512 operators");
}

#[test]
fn the_deepest_python_stack_is_a_location() {
    let frames = r#"callsite("f"("a.py":1:2) at "#.repeat(1000) + "unknown" + &")".repeat(1000);
    let text = format!("func.func @f() {{ return loc({frames}) }}");
    assert_eq!(with_room(|| printed(&text)).matches("callsite").count(), 1000);
}

#[test]
fn expansion_is_bounded() {
    let long = "1".repeat(10_000);
    for leaf in [
        format!(r#"dense<"0x{long}"> : tensor<5000xi8>"#),
        format!("array<i8: {}1>", "1,".repeat(5000)),
        format!("[{}1]", "1,".repeat(5000)),
        format!("{{a{long}}}"),
        format!("@a{long}"),
        format!("#a.b<{long}>"),
        format!("tensor<{}i8>", "1x".repeat(5000)),
    ] {
        assert_eq!(error(&chain(&format!("#a0 = {leaf}"), "#aN = [#aP, #aP]", 15)), TOO_LARGE);
    }
    assert_eq!(error(&chain("!a0 = i8", "!aN = tuple<!aP, !aP>", 60)), TOO_LARGE);
    let quoted = chain(&format!("#a0 = #a.b<{long}>"), "#aN = #a.b<#aP, #aP>", 60);
    assert_eq!(error(&quoted), TOO_LARGE);
    let locations = |count| chain("#a0 = loc(unknown)", "#aN = loc(callsite(#aP at #aP))", count);
    assert_eq!(error(&locations(60)), TOO_LARGE);
    assert_eq!(error(&("module {} loc(#a20)\n".repeat(100) + &locations(20))), TOO_LARGE);
    assert_eq!(error(&format!("#a = array<i16777208: {}1>", "1,".repeat(100))), TOO_LARGE);
}

#[test]
fn odd_constants_keep_their_values() {
    assert_snapshot!(printed(r#""a.b"() {
        a = dense<1> : tensor<0xi8>, b = dense<> : tensor<0xi8>, c = sparse<[[]], [5]> : tensor<i8>,
        d = sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<2x2xi8>} : () -> ()"#), @r#"
    module {
      "a.b"() {a = dense<1> : tensor<0xi8>, b = dense<> : tensor<0xi8>, c = sparse<[[]], 5> : tensor<i8>, d = sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<2x2xi8>} : () -> ()
    }
    "#);
}

#[test]
fn an_unknown_dialect_keeps_the_resources_that_it_names() {
    assert_snapshot!(printed(r#"
        #w = dense_resource<"by\22alias"> : tensor<1xi8>
        "a.b"() {a = #a.c<#w>} : () -> !a.t<dense_resource<direct> : tensor<1xi8>>
        {-# dialect_resources: {builtin: {
          direct: "0x0100000001", unused: "0x0100000002", "by\22alias": "0x0100000003"}} #-}"#), @r#"
    module {
      %0 = "a.b"() {a = #a.c<dense_resource<"by\22alias"> : tensor<1xi8>>} : () -> !a.t<dense_resource<direct> : tensor<1xi8>>
    }

    {-#
      dialect_resources: {
        builtin: {
          "by\22alias": "0x0100000003",
          direct: "0x0100000001"
        }
      }
    #-}
    "#);
}

#[test]
fn line_ends_within_an_unknown_attribute_are_plain() {
    let text = "\"a.b\"() {a = #a.c<1,\n2>} : () -> ()";
    assert_eq!(printed(&text.replace('\n', "\r\n")), printed(text));
}

#[test]
fn an_unknown_attribute_holds_no_zero_byte() {
    assert_eq!(error("#a = #a.b<\0>"), "this attribute holds a zero byte");
}
