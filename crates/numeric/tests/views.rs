//! Chains of views over every kind of storage agree with a plain model.

mod model;

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::sync::LazyLock;

use foldir_numeric::{
    Blob, Cast, Context, Element, Fault, Int, IntOp, Piece, Source, Span, Tensor, write_pieces,
};
use model::Model;
use proptest::prelude::*;
use proptest::test_runner::TestRng;

static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);

fn random_view(rng: &mut TestRng, tensor: &Tensor, model: &Model) -> (Tensor, Model) {
    let shape = &model.shape;
    let rank = shape.len();
    let mut perms: Vec<_> = (0..rank).collect();
    (1..rank).for_each(|i| perms.swap(i, rng.random_range(0..=i)));
    let permuted: Vec<_> = perms.iter().map(|&dim| shape[dim]).collect();
    let is_small = model.values.len() < 200;
    let (view, model) = match rng.random_range(0..7) {
        0 => (tensor.reshape(&permuted), Model { shape: permuted, ..model.clone() }),
        1 => {
            let spans: Vec<_> = shape.iter().map(|&extent| model::span(rng, extent)).collect();
            let lens: Vec<_> = spans.iter().map(|span| span.len).collect();
            let value =
                |at: &[usize]| model.at(spans.iter().zip(at).map(|(s, &i)| model::position(s, i)));
            (tensor.slice(&spans), Model::from_fn(&lens, value))
        }
        2 if rank > 0 => {
            let axis = perms[0];
            let flip = |dim: usize, i: usize| if dim == axis { shape[dim] - 1 - i } else { i };
            let value = |at: &[usize]| model.at((0..rank).map(|dim| flip(dim, at[dim])));
            (tensor.reverse(axis), Model::from_fn(shape, value))
        }
        3 if is_small => {
            let multiples: Vec<_> = shape.iter().map(|_| rng.random_range(1..3)).collect();
            let tiled: Vec<_> = shape.iter().zip(&multiples).map(|(a, b)| a * b).collect();
            let value = |at: &[usize]| model.at(at.iter().zip(shape).map(|(i, n)| i % n));
            (tensor.tile(&multiples), Model::from_fn(&tiled, value))
        }
        4 if is_small => {
            let mut wide: Vec<_> = shape.iter().map(|&n| if n == 1 { 2 } else { n }).collect();
            wide.insert(0, 2);
            let value = |at: &[usize]| model.at(at[1..].iter().zip(shape).map(|(i, n)| i % n));
            (tensor.broadcast(&wide), Model::from_fn(&wide, value))
        }
        5 => (Ok(tensor.clone().compact()), model.clone()),
        _ => {
            let source = |dim| perms.iter().position(|&from| from == dim).unwrap();
            let value = |at: &[usize]| model.at((0..rank).map(|dim| at[source(dim)]));
            (tensor.transpose(&perms), Model::from_fn(&permuted, value))
        }
    };
    (view.unwrap(), model)
}

fn dense_bytes(tensor: &Tensor) -> Vec<u8> {
    let mut bytes = Vec::new();
    (0..tensor.len()).for_each(|index| tensor.get(index).write_le_bytes(&mut bytes));
    bytes
}

fn written(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    out
}

proptest! {
    #[test]
    fn views_match_the_model(mut rng in model::rng(), element in model::element()) {
        let shape = model::shape(&mut rng);
        let (mut tensor, mut model) = model::operand(&mut rng, element, &shape);
        for _ in 0..4 {
            (tensor, model) = random_view(&mut rng, &tensor, &model);
            model.assert_matches(&tensor);
        }
        let bytes = dense_bytes(&tensor);
        prop_assert_eq!(&written(|out| tensor.write_bytes(out)), &bytes);
        prop_assert_eq!(written(|out| write_pieces([Piece::TensorHex(&tensor)], out)), const_hex::encode_upper(bytes).into_bytes());
    }

    #[test]
    fn comparison_ignores_storage(mut rng in model::rng(), element in model::element()) {
        let shape = model::shape(&mut rng);
        let (tensor, model) = model::stored(&mut rng, element, &shape);
        let (tensor, model) = random_view(&mut rng, &tensor, &model);
        let mut values: Vec<_> = model.values.into_iter().flatten().collect();
        let copy = Tensor::from_ints(element, &model.shape, values.clone()).unwrap();
        let hasher = RandomState::new();
        prop_assert_eq!(&tensor, &copy);
        prop_assert_eq!(hasher.hash_one(&tensor), hasher.hash_one(&copy));
        prop_assert_eq!(tensor.digest(), copy.digest());
        let uniform = values.first().filter(|&first| values.iter().all(|value| value == first));
        prop_assert_eq!(copy.splat_value(), uniform.cloned());
        prop_assert_eq!(tensor.splat_value(), uniform.cloned());
        if !values.is_empty() {
            let changed = rng.random_range(0..values.len());
            values[changed] = Int::from_u64(element.width(), values[changed].is_zero().into());
            let changed = Tensor::from_ints(element, &model.shape, values).unwrap();
            let are_splats = tensor.splat_value().is_some() && changed.splat_value().is_some();
            prop_assert!(are_splats || tensor.digest() != changed.digest());
            // Having met a lookalike, a tensor is compared by its digest first.
            prop_assert_ne!(&tensor, &changed);
            prop_assert_ne!(&tensor, &changed);
            prop_assert_eq!(tensor, copy);
        }
    }

    #[test]
    fn kernel_after_kernel_reads_the_same(mut rng in model::rng(), element in model::element()) {
        let shape = model::shape(&mut rng);
        let (tensor, model) = model::operand(&mut rng, element, &shape);
        for _ in 0..3 {
            model.assert_matches(&IntOp::And.apply(&tensor, &tensor, &CONTEXT).unwrap());
        }
    }

    #[test]
    fn packed_bits_round_trip(flags: Vec<bool>) {
        let values = flags.iter().map(|&flag| Int::from_bool(flag));
        let tensor = Tensor::from_ints(Element::BOOL, &[flags.len()], values).unwrap();
        let packed = tensor.to_packed_bits().unwrap();
        for (index, &flag) in flags.iter().enumerate() {
            prop_assert_eq!(packed[index / 8] >> (index % 8) & 1 == 1, flag);
        }
        prop_assert_eq!(Tensor::from_packed_bits(&[flags.len()], &packed), Some(tensor));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn views_of_widened_bytes_match_the_model(mut rng in model::rng(), to in model::element()) {
        let from = Element::Int([1, 4, 8][rng.random_range(0..3)]);
        let (bytes, model) = model::operand(&mut rng, from, &[17, 19, 13]);
        let mut tensor = Cast::Extend { signed: true }.apply(&bytes, to, &CONTEXT).unwrap();
        let widen = |value: Option<Int>| value.map(|value| value.sign_extend(to.width()));
        let mut model = Model { values: model.values.into_iter().map(widen).collect(), ..model };
        for _ in 0..3 {
            model.assert_matches(&tensor);
            assert_eq!(written(|out| tensor.write_bytes(out)), dense_bytes(&tensor));
            (tensor, model) = random_view(&mut rng, &tensor, &model);
        }
    }
}

#[test]
fn hex_ends_at_the_last_whole_pair() {
    for digits in [0, 1, 2, 33, 1024, 4097, 2 << 20, (4 << 20) + 71] {
        for tail in ["", &format!("\"{}", "0".repeat(3 << 20))] {
            let source = Source::from(format!("0x{}{tail}", "a".repeat(digits)).into_bytes());
            let (blob, end) = Blob::scan_hex(&source, 2);
            assert_eq!((blob.len(), end), (digits / 2, 2 + digits / 2 * 2));
            let last = blob.slice(blob.len().saturating_sub(1)..blob.len());
            assert_eq!(last.to_vec(), vec![0xAA; blob.len().min(1)]);
        }
    }
}

#[test]
fn runs_of_hex_that_an_earlier_scan_has_passed_end_in_the_right_place() {
    let lengths = [600_000, 2, 32_766, 32_768, 100_000, 65_536, 0, 700_000];
    let source = Source::from(lengths.map(|len| "7".repeat(len)).join(",").into_bytes());
    let mut start = 0;
    for len in lengths {
        assert_eq!(Blob::scan_hex(&source, start).1, start + len);
        start += len + 1;
    }
}

#[test]
#[expect(unsafe_code, reason = "it tests a mapped file")]
fn a_large_mapped_document_is_written_in_order() {
    let (rows, columns) = (515, 900);
    let counting: Vec<u8> = (0..(rows * columns) as u32).flat_map(u32::to_le_bytes).collect();
    let hex = const_hex::encode_upper(&counting);
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(format!("{hex} ").repeat(4).as_bytes()).unwrap();
    // SAFETY: the file has no name by which another program could reach it.
    let source = unsafe { Source::map(&file) }.unwrap();
    let (blob, _) = Blob::scan_hex(&source, hex.len() + 1);
    source.release(0..source.bytes().len());

    let tensor = Tensor::from_blob(Element::Int(32), &[rows, columns], blob.clone()).unwrap();
    let tensor = tensor.transpose(&[1, 0]).unwrap();
    let pieces = [Piece::BlobHex(&blob), Piece::Bytes(b"|"), Piece::TensorBytes(&tensor)];
    let transposed = (0..rows * columns).map(|i| (i % rows * columns + i / rows) as u32);
    let transposed: Vec<u8> = transposed.flat_map(u32::to_le_bytes).collect();
    assert!(
        written(|out| write_pieces(pieces, out)) == [hex.as_bytes(), b"|", &transposed].concat()
    );
    assert!(write_pieces(pieces, &mut &mut vec![0; 2 << 20][..]).is_err());
}

#[test]
fn bad_arguments_are_faults() {
    let values = (0..6).map(|value| Int::from_u64(8, value));
    let tensor = Tensor::from_ints(Element::Int(8), &[2, 3], values).unwrap();
    let slice = |start, len, step| tensor.slice(&[Span::new(0, 2), Span { start, len, step }]);
    for result in [
        tensor.reshape(&[5]),
        tensor.transpose(&[1, 1]),
        tensor.reverse(2),
        tensor.broadcast(&[4, 3]),
        tensor.tile(&[1]),
        slice(-1, 1, 1),
        slice(1, 3, 1),
        slice(1, 3, -1),
        slice(2, usize::MAX, i64::MAX),
    ] {
        assert!(matches!(result, Err(Fault::Undefined(_))), "{result:?}");
    }
    for result in [tensor.tile(&[1 << 30, 1 << 30]), tensor.tile(&[usize::MAX, 1])] {
        assert!(matches!(result, Err(Fault::Limit(_))), "{result:?}");
    }
}

#[test]
fn a_huge_splat_is_never_expanded() {
    let seven = Int::from_u64(32, 7);
    let splat = Tensor::splat(Element::Int(32), &[1 << 40, 1], seven.clone());
    let splat = splat.tile(&[1, 1 << 40]).unwrap().transpose(&[1, 0]).unwrap();
    assert_eq!(splat, Tensor::splat(Element::Int(32), &[1 << 40, 1 << 40], seven));
}
