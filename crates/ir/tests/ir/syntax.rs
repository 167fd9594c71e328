//! Reading and writing.

use foldir_ir::{Module, PrintOptions, Version};
use insta::assert_snapshot;
use proptest::prelude::*;

use crate::toy::{parse, registry};

fn printed(text: &str, options: &PrintOptions) -> String {
    let mut out = Vec::new();
    parse(text).write(options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// How `attribute` is printed, which must read back as the same.
fn spelled(attribute: &str) -> String {
    let read = |text: &str| {
        let module = parse(&format!("module attributes {{a.b = {text}}} {{}}"));
        module.op().attribute("a.b").unwrap().clone()
    };
    let value = read(attribute);
    assert_eq!(read(&value.to_string()), value);
    value.to_string()
}

#[test]
fn types_and_attributes_take_their_normal_spelling() {
    for (written, normal) in [
        ("tensor<2 x ? x 0xf32>", "tensor<2x?x0xf32>"),
        ("tensor<*xcomplex<f16>>", "tensor<*xcomplex<f16>>"),
        ("tensor<2xsi4, [1]>", "tensor<2xsi4, [1]>"),
        ("vector<2x[4]xindex>", "vector<2x[4]xindex>"),
        ("memref<2xi8, affine_map<(i) -> (i)>, 0>", "memref<2xi8>"),
        ("memref<2xi8, strided<[?], offset: 0>, 3 : i64>", "memref<2xi8, strided<[?]>, 3>"),
        (
            "memref<2xi8, #other.tiled<2>, #other.fast>",
            "memref<2xi8, #other.tiled<2>, #other.fast>",
        ),
        ("(tuple<>) -> (() -> (none))", "(tuple<>) -> (() -> none)"),
        ("!other<name<1>>", "!other.name<1>"),
        ("#other<a b> : i8", "#other<a b> : i8"),
        ("255 : i8", "-1 : i8"),
        ("0xFF : ui8", "255 : ui8"),
        ("-1 : i1", "true"),
        ("[1, 2.5, 0x7FF0000000000000 : f64]", "[1, 2.500000e+00, 0x7FF0000000000000 : f64]"),
        (r#""a\"\n\\é""#, r#""a\22\0A\\\C3\A9""#),
        (r#"{b, "a b" = @x::@"y z"}"#, r#"{"a b" = @x::@"y z", b}"#),
        ("array<i8: 255, 1>", "array<i8: -1, 1>"),
        ("array<i128: -18446744073709551617>", "array<i128: -18446744073709551617>"),
        ("dense<[[7, 7]]> : tensor<1x2xi8>", "dense<7> : tensor<1x2xi8>"),
        (r#"dense<"0x0100ff00"> : vector<2xi16>"#, "dense<[1, 255]> : vector<2xi16>"),
        (
            r#"dense<"0x0501"> : tensor<9xi1>"#,
            "dense<[true, false, true, false, false, false, false, false, true]> : tensor<9xi1>",
        ),
        (
            "dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i4>>",
            "dense<[(1,2), (3,4)]> : tensor<2xcomplex<i4>>",
        ),
        ("dense<[[], []]> : tensor<2x0xf32>", "dense<> : tensor<2x0xf32>"),
        (r#"dense<["a", "a"]> : tensor<2x!other.text>"#, r#"dense<"a"> : tensor<2x!other.text>"#),
        ("sparse<[[0, 1]], [3]> : tensor<2x2xi8>", "sparse<[[0, 1]], 3> : tensor<2x2xi8>"),
        (
            "affine_map<(i, j)[n] -> (2 + j + i, n + i * -2, (i * 4) floordiv 2)>",
            "affine_map<(d0, d1)[s0] -> (d0 + d1 + 2, d0 * -2 + s0, d0 * 2)>",
        ),
        ("affine_set<(i) : (i <= 5)>", "affine_set<(d0) : (-d0 + 5 >= 0)>"),
        (r#"loc(fused["a":1:2, unknown, "a":1:2])"#, r#"loc("a":1:2)"#),
    ] {
        assert_eq!(spelled(written), normal);
    }
}

const PROGRAM: &str = r#"
#layout = affine_map<(i) -> (i + 1)>
func.func private @sink(memref<2xi8, #layout> {other.note}) -> i1
func.func @f(%m: memref<2xi8, #layout> loc("input")) {
  %pair:2 = "other.branchy"() <{p = #other.uses<#layout>}> ({
    "other.jump"()[^next] : () -> ()
  ^next(%n: i8):
    "other.jump"(%n)[^next] : (i8) -> ()
  }) : () -> (i1, i1) loc(#later)
  %w = toy.constant {note} dense_resource<kept> : tensor<1xi8>
  %r = call @sink(%m) : (memref<2xi8, #layout>) -> i1
  "other.use"(%pair#1) : (i1) -> ()
  return
}
#later = loc(callsite("f" at "model.py":3:4))
{-#
  dialect_resources: { builtin: { unused: "0x0100000001", kept: "0x0100000002" } },
  external_resources: { tool: { flag: true } }
#-}"#;

#[test]
fn custom_form() {
    assert_snapshot!(printed(PROGRAM, &PrintOptions::default()), @r#"
    #map = affine_map<(d0) -> (d0 + 1)>
    module {
      func.func private @sink(memref<2xi8, #map> {other.note}) -> i1
      func.func @f(%arg0: memref<2xi8, #map>) {
        %0:2 = "other.branchy"() <{p = #other.uses<affine_map<(d0) -> (d0 + 1)>>}> ({
          "other.jump"()[^bb1] : () -> ()
        ^bb1(%3: i8):  // 2 preds: ^bb0, ^bb1
          "other.jump"(%3)[^bb1] : (i8) -> ()
        }) : () -> (i1, i1)
        %1 = toy.constant {note} dense_resource<kept> : tensor<1xi8>
        %2 = call @sink(%arg0) : (memref<2xi8, #map>) -> i1
        "other.use"(%0#1) : (i1) -> ()
        return
      }
    }

    {-#
      dialect_resources: {
        builtin: {
          kept: "0x0100000002"
        }
      },
      external_resources: {
        tool: {
          flag: true
        }
      }
    #-}
    "#);
}

#[test]
fn generic_form_with_locations() {
    let options = PrintOptions { generic: true, locations: true, ..PrintOptions::default() };
    let generic = printed(PROGRAM, &options);
    assert_eq!(printed(&generic, &options), generic);
    assert_snapshot!(generic, @r#"
    #loc3 = loc("input")
    #loc7 = loc("<string>":7:9)
    #map = affine_map<(d0) -> (d0 + 1)>
    "builtin.module"() ({
      "func.func"() <{arg_attrs = [{other.note}], function_type = (memref<2xi8, #map>) -> i1, sym_name = "sink", sym_visibility = "private"}> ({
      }) : () -> () loc(#loc1)
      "func.func"() <{function_type = (memref<2xi8, #map>) -> (), sym_name = "f"}> ({
      ^bb0(%arg0: memref<2xi8, #map> loc("input")):
        %0:2 = "other.branchy"() <{p = #other.uses<affine_map<(d0) -> (d0 + 1)>>}> ({
          "other.jump"()[^bb1] : () -> () loc(#loc6)
        ^bb1(%3: i8 loc("<string>":7:9)):  // 2 preds: ^bb0, ^bb1
          "other.jump"(%3)[^bb1] : (i8) -> () loc(#loc8)
        }) : () -> (i1, i1) loc(#loc13)
        %1 = "toy.constant"() <{value = dense_resource<kept> : tensor<1xi8>}> {note} : () -> tensor<1xi8> loc(#loc9)
        %2 = "func.call"(%arg0) <{callee = @sink}> : (memref<2xi8, #map>) -> i1 loc(#loc10)
        "other.use"(%0#1) : (i1) -> () loc(#loc11)
        "func.return"() : () -> () loc(#loc12)
      }) : () -> () loc(#loc2)
    }) : () -> () loc(#loc)
    #loc = loc("<string>":0:0)
    #loc1 = loc("<string>":3:1)
    #loc2 = loc("<string>":4:1)
    #loc4 = loc("f")
    #loc5 = loc("model.py":3:4)
    #loc6 = loc("<string>":6:5)
    #loc8 = loc("<string>":8:5)
    #loc9 = loc("<string>":10:8)
    #loc10 = loc("<string>":11:8)
    #loc11 = loc("<string>":12:3)
    #loc12 = loc("<string>":13:3)
    #loc13 = loc(callsite(#loc4 at #loc5))

    {-#
      dialect_resources: {
        builtin: {
          kept: "0x0100000002"
        }
      },
      external_resources: {
        tool: {
          flag: true
        }
      }
    #-}
    "#);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let clean = parse(PROGRAM).to_string();
    for variant in [
        PROGRAM.replace('\n', "\r\n"),
        PROGRAM.replace("  ", "\t"),
        format!("\u{feff}// é{PROGRAM}"),
    ] {
        assert_eq!(parse(&variant).to_string(), clean);
    }
}

#[test]
fn a_module_large_enough_for_threads_keeps_its_order() {
    let function = |n| {
        format!(
            "  func.func @f{n}() -> i32 {{\n    %0 = toy.constant {n} : i32\n    return %0 : i32\n  }}\n"
        )
    };
    let text = format!("module {{\n{}}}\n\n", (0..20_000).map(function).collect::<String>());
    assert!(parse(&text).to_string() == text);
}

proptest! {
    #[test]
    fn any_string_round_trips(bytes: Vec<u8>) {
        let attribute = foldir_ir::Attribute::string(bytes.as_slice());
        prop_assert_eq!(spelled(&attribute.to_string()), attribute.to_string());
    }

    #[test]
    fn lists_and_hex_hold_the_same_elements(values in prop::collection::vec(any::<i16>(), 1..200)) {
        let hex: String = values.iter().map(|value| format!("{:04x}", value.swap_bytes())).collect();
        let ty = format!("tensor<{}xi16>", values.len());
        prop_assert_eq!(spelled(&format!("dense<{values:?}> : {ty}")), spelled(&format!("dense<\"0x{hex}\"> : {ty}")));
    }

    #[test]
    fn a_truncated_file_is_read_or_refused_with_a_place(cut in 0..PROGRAM.len()) {
        if let Err(error) = Module::parse(&PROGRAM[..cut], &registry()) {
            prop_assert!(error.line_and_column().is_some());
        }
    }
}

#[test]
fn identities_reach_into_the_text_of_other_dialects() {
    let text = r#"#held = distinct[9]<>
    "any.op"() {
        a = distinct[5]<>, b = #x.ref<distinct[0]<>, distinct[5]<>, "distinct[5]<>", indistinct[5]>,
        c = distinct[0]<>, d = !x.ref<#held>, e = #held
    } : () -> ()"#;
    assert_snapshot!(parse(text), @r#"
    module {
      "any.op"() {a = distinct[0]<>, b = #x.ref<distinct[1]<>, distinct[0]<>, "distinct[5]<>", indistinct[5]>, c = distinct[1]<>, d = !x.ref<distinct[2]<>>, e = distinct[2]<>} : () -> ()
    }
    "#);
}

#[test]
fn an_attribute_of_an_argument_uses_an_alias_but_makes_none() {
    let text = "func.func @f(%x: i1 {x.a = affine_map<() -> (1)>, x.b = affine_map<() -> (2)>})
        attributes {x.b = affine_map<() -> (2)>} { return }";
    assert_snapshot!(parse(text), @r"
    #map = affine_map<() -> (2)>
    module {
      func.func @f(%arg0: i1 {x.a = affine_map<() -> (1)>, x.b = #map}) attributes {x.b = #map} {
        return
      }
    }
    ");
}

#[test]
fn a_token_is_of_llvm_24_and_only_for_ops_that_are_made_for_it() {
    let mut module = parse(r#"func.func private @f(token)  %t = "any.op"() : () -> token"#);
    assert_snapshot!(module.convert(Version::Llvm22).unwrap_err().message(), @"'func.func' uses token, which LLVM 22 does not have");
    for text in [
        "func.func @f(%t: token) { return }",
        r#"func.func @f() -> token { %t = "any.op"() : () -> token  return %t : token }"#,
        "func.func private @f(tensor<2xtoken>)",
    ] {
        assert!(Module::parse(text, &registry()).unwrap_err().message().contains("token"));
    }
}

#[test]
fn any_op_around_another_may_give_the_width_of_index() {
    let module = parse(
        r#""any.outer"() ({
            "any.inner"() <{layout = #dlti.dl_spec<index = 16>}> ({ "any.a"() : () -> () }) : () -> ()
            func.func @f() { return }
        }) {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} : () -> ()
        "any.b"() : () -> ()"#,
    );
    let mut widths = Vec::new();
    module.body().walk_all(&mut |op| widths.push(op.index_width()));
    assert_eq!(widths, [64, 32, 16, 32, 32, 64]);
}

#[test]
fn the_unsigned_float_of_llvm_24_is_read() {
    let numbers = "dense<[0.000000e+00, 1.000000e+00, 0xFF, 1.146880e+05]> : tensor<4xf8E5M3FNU>";
    assert_eq!(spelled("dense<[0.0, 0x78, 1.0e9, 0xFE]> : tensor<4xf8E5M3FNU>"), numbers);
    assert_eq!(parse("func.func private @f(f8E5M3FNU)").version(), Version::Llvm24);
    assert!(Module::parse("module attributes {a.b = -1.0 : f8E5M3FNU} {}", &registry()).is_err());
}

#[test]
fn a_character_that_does_not_show_is_named() {
    for (text, message) in [
        ("func.func\u{a0}@f()", ", not the character U+00A0"),
        ("\u{1b}[1mmodule {}", "expected an op, not the character U+001B"),
    ] {
        let error = Module::parse(text, &registry()).unwrap_err();
        assert!(error.message().ends_with(message), "{error}");
    }
}
