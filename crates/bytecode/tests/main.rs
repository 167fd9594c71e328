//! Tests of bytecode. Each `data/v*.mlirbc` is `data/sample.mlir` as mlir-opt 22 writes it with that
//! `--emit-bytecode-version`, and `data/llvm24.mlirbc` is the same from LLVM 24. `data/released.mlirbc` is
//! `data/released.mlir` as foldir 0.1.0 writes it.

use std::path::Path;

use foldir_ir::{Diagnostic, Module, PrintOptions, Registry, SourceFile, Version};
use insta::assert_snapshot;
use proptest::prelude::*;

fn registry() -> Registry {
    Registry::new(&[
        &foldir_control::CF,
        &foldir_control::SCF,
        &foldir_tosa::TOSA,
        &foldir_tosa::QUANT,
    ])
    .allowing_unregistered(true)
}

fn data(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

fn sample() -> Module {
    let file = SourceFile::new("sample.mlir", data("sample.mlir").into());
    Module::parse_file(&file, 0..file.source().bytes().len(), &registry()).unwrap()
}

fn read(bytes: Vec<u8>) -> Result<Module, Diagnostic> {
    foldir_bytecode::read(&SourceFile::new("input", bytes.into()), &registry())
}

fn written(module: &Module) -> Vec<u8> {
    let mut bytes = Vec::new();
    foldir_bytecode::write(module, &registry(), &mut bytes).unwrap();
    bytes
}

fn with_locations(module: &Module) -> String {
    let mut text = Vec::new();
    module.write(&PrintOptions { locations: true, ..PrintOptions::default() }, &mut text).unwrap();
    String::from_utf8_lossy(&text).into_owned()
}

/// `data/native.mlirbc` is this as mlir-opt 22 writes it.
const NATIVE: &str = "func.func @f(%x: index) {
  %0 = affine.linearize_index disjoint [%x, %x] by (4) : index
  %1 = affine.linearize_index [%x, %x] by (%x) {note} : index
  return
}";

#[test]
fn a_native_property_is_read_and_written() {
    let module = Module::parse(NATIVE, &registry()).unwrap();
    for bytes in [data("native.mlirbc"), written(&module)] {
        assert_eq!(read(bytes).unwrap().to_string(), module.to_string());
    }
}

#[test]
fn every_version_reads_as_the_text_does() {
    let expected = with_locations(&sample());
    for version in 0..=6 {
        let actual = with_locations(&read(data(&format!("v{version}.mlirbc"))).unwrap());
        // The first versions have no place for the properties of an unknown op.
        let lost = if version < 5 { " <{own = 1 : i64}>" } else { "" };
        assert_eq!(actual, expected.replace(lost, ""), "version {version}");
    }
}

#[test]
fn llvm_24_reads_as_the_text_does_and_stays_llvm_24() {
    let mut module = read(written(&read(data("llvm24.mlirbc")).unwrap())).unwrap();
    assert_eq!(module.version(), Version::Llvm24);
    module.convert(Version::Llvm22).unwrap();
    assert_eq!(with_locations(&module), with_locations(&sample()));
}

#[test]
fn llvm_24_has_dense_data_of_dialect_types() {
    let module = read(written(&read(data("block_scaled.mlirbc")).unwrap())).unwrap();
    assert_snapshot!(module, @r#"
    module {
      "t.a"() {a = dense<tensor<2x!tosa.mxint8> : [1 : i8, 2 : i8]>, b = dense<tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>> : 1.000000e+00 : f4E2M1FN>} : () -> ()
    }
    "#);
}

#[test]
fn the_types_of_llvm_24_read_as_their_text_does() {
    let text = String::from_utf8(data("llvm24_types.mlir")).unwrap();
    assert_eq!(read(data("llvm24_types.mlirbc")).unwrap().to_string(), parse(&text).to_string());
}

#[test]
fn what_is_written_reads_back() {
    assert_eq!(with_locations(&read(written(&sample())).unwrap()), with_locations(&sample()));
}

fn parse(text: &str) -> Module {
    Module::parse(text, &registry()).unwrap()
}

#[test]
fn what_the_first_release_wrote_opens_whole() {
    let text = String::from_utf8(data("released.mlir")).unwrap();
    assert_eq!(read(data("released.mlirbc")).unwrap().to_string(), parse(&text).to_string());
}

#[test]
fn properties_of_unknown_ops_go_by_name_and_come_back_as_properties() {
    let module = parse(
        r#""t.a"() <{value = 3 : i32}> : () -> ()
        "t.a"() {value = 3 : i32} : () -> ()
        "t.a"() <{a, b}> {c} : () -> ()
        "t.a"() <{a}> {b, c} : () -> ()
        "t.a"() <{a = 1}> {a = 2} : () -> ()
        "t.a"() <[7]> : () -> ()"#,
    );
    let mut bytes = written(&module);
    assert_eq!(read(bytes.clone()).unwrap().to_string(), module.to_string());

    // Without foldir's note, this is what MLIR sees.
    let note = bytes.windows(7).position(|own| own == b"foldir:").unwrap();
    bytes[note] = 0;
    assert_snapshot!(read(bytes).unwrap(), @r#"
    module {
      "t.a"() {value = 3 : i32} : () -> ()
      "t.a"() {value = 3 : i32} : () -> ()
      "t.a"() {a, b, c} : () -> ()
      "t.a"() {a, b, c} : () -> ()
      "t.a"() {a = 1 : i64} : () -> ()
      "t.a"() <[7]> : () -> ()
    }
    "#);
}

#[test]
fn identities_are_kept_or_the_module_is_refused() {
    let apart = parse(
        r#""t.a"() {a = #t.x<distinct[7]<>, distinct[7]<>>, b = distinct[0]<>, c = !t.y<distinct[3]<>>} : () -> ()
        "t.a"() {a = #t.x<distinct[7]<>, distinct[7]<>>, b = distinct[0]<>} : () -> ()"#,
    );
    assert_eq!(read(written(&apart)).unwrap().to_string(), apart.to_string());
    for other in ["distinct[7]<>", "#t.y<distinct[7]<>>", "tensor<f32, distinct[7]<>>"] {
        let module =
            parse(&format!(r#""t.a"() {{a = #t.x<distinct[7]<>>, b = {other}}} : () -> ()"#));
        let mut bytes = Vec::new();
        let error = foldir_bytecode::write(&module, &registry(), &mut bytes).unwrap_err();
        assert!(error.downcast::<foldir_bytecode::SharedIdentity>().is_ok() && bytes.is_empty());
    }
}

#[test]
fn each_text_entry_from_mlir_has_identities_of_its_own() {
    let text = r#""t.a"() {a = #t.x<distinct[0]<>>, b = #t.y<distinct[1]<>>} : () -> ()"#;
    let mut bytes = written(&parse(text));
    for (old, new) in [(&b"foldir"[..], &b"others"[..]), (b"[1]", b"[0]")] {
        let at = bytes.windows(old.len()).position(|own| own == old).unwrap();
        bytes[at..][..old.len()].copy_from_slice(new);
    }
    assert!(read(bytes).unwrap().to_string().contains(text));
}

#[test]
fn elided_constants_share_a_name_and_stay_unequal() {
    let constant = "arith.constant dense_resource<__elided__> : tensor<4xi32>\n";
    let module = read(written(&parse(&constant.repeat(2)))).unwrap();
    let mut values = Vec::new();
    module.body().for_each_attribute(&mut |value| values.push(value));
    assert_ne!(values[0], values[1]);
    assert_eq!(module.to_string().matches(constant).count(), 2);
}

#[test]
fn an_encoding_keeps_its_resource_and_identity() {
    let module = parse(
        r#""t.a"() {id = distinct[0]<>} : () -> tensor<f32, [distinct[0]<>, dense_resource<r> : tensor<1xi8>]>
        {-# dialect_resources: {builtin: {r: "0x0100000007"}} #-}"#,
    );
    assert_eq!(read(written(&module)).unwrap().to_string(), module.to_string());
}

#[test]
fn versions_of_dialects_pass_through() {
    let mut module = parse(r#""t.a"() : () -> ()"#);
    module.set_dialect_versions(vec![("t".into(), [5, 3][..].into())]);
    assert_eq!(read(written(&module)).unwrap().dialect_versions(), module.dialect_versions());
}

#[test]
fn numbers_of_no_bits_read_back() {
    let text = r#""any.op"() {
        a = array<i0: 0, 0, 0>, b = array<ui0>, c = 0 : i0, d = dense<0> : tensor<3xi0>,
        e = sparse<[[1]], [0]> : tensor<3xi0>
    } : () -> ()"#;
    let module = Module::parse(text, &registry()).unwrap();
    assert!(module.to_string().contains("array<i0: 0, 0, 0>"));
    assert_eq!(read(written(&module)).unwrap().to_string(), module.to_string());
}

/// Enough functions to be read on several threads, in two runs, all with one distinct attribute.
fn many_functions() -> Module {
    let function = |index| {
        let body = "%y = arith.constant 7 : i32\n".to_owned()
            + &"\"t.op\"(%x, %y) : (i32, i32) -> ()\n".repeat(20);
        format!(
            "func.func @f{index}(%x: i32) attributes {{t.id = distinct[0]<1>}} {{\n{body}return\n}}\n"
        )
    };
    let [first, second] = [0..400, 400..800].map(|run| String::from_iter(run.map(function)));
    Module::parse(&format!("{first}\"t.between\"() : () -> ()\n{second}"), &registry()).unwrap()
}

#[test]
fn functions_read_in_parallel_keep_their_order_and_what_they_share() {
    let module = many_functions();
    let text = with_locations(&read(written(&module)).unwrap());
    assert!(!text.contains("distinct[1]"));
    assert!(text == with_locations(&module));
}

#[test]
fn equal_constants_are_written_once_and_lookalikes_are_not_merged() {
    let constant = |changed: usize| {
        let digits = (0..4096).map(|index| if index == changed { "01" } else { "00" });
        format!("arith.constant dense<\"0x{}\"> : tensor<4096xi8>\n", String::from_iter(digits))
    };
    let text = [1001, 1002, 1003, 1001, 1002, 1003].map(constant).concat();
    let module = Module::parse(&text, &registry()).unwrap();
    assert_eq!(written(&module).len() / 4096, 3);
    assert_eq!(read(written(&module)).unwrap().to_string(), module.to_string());
}

#[test]
fn an_unknown_encoding_names_its_dialect_and_the_way_round() {
    let error = |name| read(data(name)).unwrap_err().message().to_owned();
    assert_snapshot!(error("foreign_properties.mlirbc"), @"the properties of 'memref.load' are in an encoding of the memref dialect that foldir does not know; have the file printed as text with --mlir-print-op-generic, or written with --emit-bytecode-version=4");
    assert_snapshot!(error("foreign_attribute.mlirbc"), @"an attribute is in an encoding of the llvm dialect that foldir does not know; have the file printed as text with --mlir-print-op-generic");
}

#[test]
fn an_error_names_the_file_and_the_location_of_the_op() {
    let text = "func.func @f() {\n  return loc(\"a.py\":7:9)\n}";
    let module = read(written(&Module::parse(text, &registry()).unwrap())).unwrap();
    let mut errors = Vec::new();
    module
        .body()
        .walk_all(&mut |op| errors.push(op.error("is here").in_file(module.file()).to_string()));
    assert_snapshot!(errors.join("\n"), @r#"
    input: error: 'func.func' is here
    note: at "<string>":1:1
    input: error: 'func.return' is here
    note: at "a.py":7:9
    "#);
}

#[test]
fn every_truncation_is_an_error() {
    let bytes = data("v6.mlirbc");
    assert!((0..bytes.len()).all(|len| read(bytes[..len].to_vec()).is_err()));
}

/// A file of version 0 with one op. Its location is the last of some fused locations, each of which
/// lists these others by number. Number 0 is unknown.
fn fused_locations(parts: impl Iterator<Item = [usize; 2]>) -> Vec<u8> {
    let number = |value: usize| ((value << 2 | 2) as u16).to_le_bytes().to_vec();
    let numbers = |values: &[usize]| values.iter().copied().flat_map(number).collect::<Vec<_>>();
    let section = |id: u8, contents: Vec<u8>| [vec![id], number(contents.len()), contents].concat();
    let mut entries = vec![numbers(&[15])];
    entries.extend(parts.map(|[first, second]| numbers(&[12, 2, first, second])));
    let sizes: Vec<_> = entries.iter().map(|entry| entry.len() << 1 | 1).collect();
    [
        b"ML\xEFR\x01\0".to_vec(),
        section(0, [numbers(&[2, 5, 8]), b"builtin\0test\0".to_vec()].concat()),
        section(1, numbers(&[2, 0, 1, 1, 1, 1])),
        section(2, entries.concat()),
        section(3, [numbers(&[entries.len(), 0, 0, entries.len()]), numbers(&sizes)].concat()),
        section(4, [numbers(&[2, 0]), vec![0], number(entries.len() - 1)].concat()),
    ]
    .concat()
}

#[test]
fn entries_may_not_be_circular_too_deep_or_exponential() {
    // An unoptimized build needs a main thread's stack to reach the limit.
    let error = |bytes| {
        let thread = std::thread::Builder::new().stack_size(16 << 20);
        thread.spawn(|| read(bytes).unwrap_err().message().to_owned()).unwrap().join().unwrap()
    };
    assert!(read(fused_locations((0..10).map(|below| [below, below]))).is_ok());
    assert_snapshot!(error(fused_locations([[1, 1]].into_iter())), @"nesting is limited to 256 levels");
    assert_snapshot!(error(fused_locations((0..2000).map(|below| [below, 0]))), @"nesting is limited to 256 levels");
    assert_snapshot!(error(fused_locations((0..60).map(|below| [below, below]))), @"this expands to far more than the size of the file");
}

proptest! {
    #[test]
    fn a_damaged_file_is_refused_or_survives_a_round_trip(
        name in prop::sample::select(&["v0.mlirbc", "v5.mlirbc", "llvm24.mlirbc"][..]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..3),
    ) {
        let mut bytes = data(name);
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        if let Ok(module) = read(bytes) {
            prop_assert_eq!(with_locations(&read(written(&module)).unwrap()), with_locations(&module));
        }
    }
}
