//! `.npy` files, each as an argument of every type that it suits.

#![no_main]

use std::sync::LazyLock;

use foldir::ir::numeric::Source;
use foldir::ir::{Attribute, Parser, Type};
use foldir::{read_npy, write_npy};
use foldir_fuzz_readers::{REGISTRY, exercise, parse};

const ELEMENTS: &str = "i0 i1 i4 i8 ui8 si16 i32 i48 ui64 i100 index f16 bf16 f32 f64 f80 f8E5M2 \
    f8E4M3FN f4E2M1FN complex<f32> complex<f64> complex<i8> !quant.uniform<i8:f32,0.5>";

static TYPES: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let unranked = |element| {
        let source = Source::from(format!("tensor<*x{element}>").into_bytes());
        Parser::new(&source, 0..source.bytes().len(), &REGISTRY).ty().unwrap()
    };
    ELEMENTS.split(' ').map(unranked).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::from(bytes.to_vec());
    for &ty in &*TYPES {
        let Ok(value) = read_npy(&source, ty) else { continue };
        let mut written = Vec::new();
        write_npy(&value, ty, &mut written).expect("what was read can be written");
        assert_eq!(read_npy(&written.into(), ty).as_ref(), Ok(&value));

        let ty = ty.with_extents(value.shape()).expect("the extents fit a type");
        let Some(constant) = Attribute::from_tensor(ty, value) else { continue };
        let add = if ty.element().is_float() { "addf" } else { "addi" };
        let text = format!(
            "func.func @twice() -> {ty} {{
               %x = arith.constant {constant}
               %sum = arith.{add} %x, %x : {ty}
               return %sum : {ty}
             }}"
        );
        exercise(parse(text.as_bytes()));
    }
});
