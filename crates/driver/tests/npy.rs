//! `.npy` files

use foldir::ir::numeric::{Source, Tensor};
use foldir::ir::{Parser, Type};
use foldir::{read_npy, write_npy};
use insta::assert_snapshot;

/// A file laid out by hand, as NumPy's description of the format has it.
pub(crate) fn file(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn value(literal: &str) -> (Type, Tensor) {
    let (source, registry) = (Source::from(literal.as_bytes().to_vec()), foldir::registry());
    let attribute = Parser::new(&source, 0..literal.len(), &registry).attribute().unwrap();
    (attribute.ty().unwrap(), attribute.to_tensor().unwrap())
}

#[test]
fn files_are_read_and_written_as_numpy_and_arms_tools_have_them() {
    for (literal, descr, shape, data) in [
        ("dense<[true, false]> : tensor<2xi1>", "'|b1'", "(2,)", &[1, 0][..]),
        ("dense<[-8, 7]> : tensor<2xi4>", "'|i1'", "(2,)", &[0xF8, 7]),
        ("dense<[[255], [1]]> : tensor<2x1xui8>", "'|u1'", "(2, 1)", &[255, 1]),
        ("-2 : i48", "'<i8'", "()", &(-2i64).to_le_bytes()),
        ("1.5 : f32", "'<f4'", "()", &1.5f32.to_le_bytes()),
        ("dense<1.0> : vector<2xbf16>", "'<V2'", "(2,)", &[0x80, 0x3F, 0x80, 0x3F]),
        ("dense<[1.0]> : tensor<1xf8E4M3FN>", "'<V1'", "(1,)", &[0x38]),
        ("dense<[1.0]> : tensor<1xf8E5M2>", "'|u1'", "(1,)", &[0x3C]),
        ("dense<> : tensor<0x3xf16>", "'<f2'", "(0, 3)", &[]),
    ] {
        let (ty, value) = value(literal);
        assert_eq!(read_npy(&file(descr, false, shape, data).into(), ty).as_ref(), Ok(&value));
        let mut written = Vec::new();
        write_npy(&value, ty, &mut written).unwrap();
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
        assert!(written[10..].starts_with(header.as_bytes()) && written[128..] == *data);
        assert_eq!(read_npy(&written.into(), ty), Ok(value));
    }
}

#[test]
fn fortran_order_and_big_endian_are_read() {
    let (ty, expected) = value("dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>");
    let data = [1i16, 4, 2, 5, 3, 6].map(i16::to_be_bytes).concat();
    assert_eq!(read_npy(&file("'>i2'", true, "(2, 3)", &data).into(), ty), Ok(expected));
}

#[test]
fn other_spellings_of_a_dtype_are_read() {
    let [one, native] = [1f32.to_le_bytes(), 1f32.to_ne_bytes()];
    for (literal, descr, data) in [
        ("1.0 : bf16", "'>V2'", &[0x3F, 0x80][..]),
        ("-1 : i4", "'<V1'", &[0x0F]),
        ("15 : ui4", "'<V1'", &[0x0F]),
        ("-2 : i2", "'|V1'", &[0x02]),
        ("1.0 : f8E5M2", "'<f1'", &[0x3C]),
        ("1.0 : f32", "\"<f4\"", &one),
        ("1.0 : f32", "'=f4'", &native),
        ("1.0 : f32", "'|f4'", &native),
        ("1.0 : f32", "'f4'", &native),
    ] {
        let (ty, value) = value(literal);
        assert_eq!(read_npy(&file(descr, false, "()", data).into(), ty), Ok(value), "{descr}");
    }
    assert!(read_npy(&file("'<V1'", false, "()", &[0x1F]).into(), Type::int(4)).is_err());
}

#[test]
fn a_bad_file_gets_an_error() {
    let ty = Type::tensor(&[foldir::ir::DYNAMIC; 2], Type::int(4));
    let errors = [
        b"1,2\n".to_vec(),
        file("'|i1'", false, "(1, 1)", &[0])[..30].to_vec(),
        b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF".to_vec(),
        file("'|i1'", false, "(1, -1)", &[]),
        file("[('a', '<i4')]", false, "(1, 1)", &[0; 4]),
        file("'|O'", false, "(1, 1)", &[]),
        file("'<f8'", false, "(1, 1)", &[0; 8]),
        file("'|i1'", false, "(1,)", &[0]),
        file("'|i1'", false, "(2, 2)", &[0]),
        file("'|i1'", false, "(4611686018427387904, 4)", &[]),
        file("'|i1'", false, "(1, 1)", &[8]),
    ];
    assert_snapshot!(errors.map(|own| read_npy(&own.into(), ty).unwrap_err()).join("\n"), @"
    is not a .npy file
    ends within its header
    is not a .npy file
    has a damaged header
    does not hold plain numbers
    holds Python objects of shape [1, 1], not int8
    holds float64 of shape [1, 1], not int8
    holds int8 of shape [1]
    holds int8 of shape [2, 2], but its data has the wrong length
    has a damaged header
    holds int8 of shape [1, 1], with values that do not fit in i4
    ");
}
