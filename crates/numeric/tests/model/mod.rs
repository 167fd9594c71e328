//! A plain model of a tensor, and real tensors to match it that are stored in every way there is.

use foldir_numeric::{Blob, Element, Int, Source, Span, Tensor};
use proptest::prelude::*;
use proptest::test_runner::TestRng;

/// Row-major values, `None` for poison.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<Option<Int>>,
}

/// Every coordinate of `shape`, in row-major order.
pub(crate) fn coordinates(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(move |mut index: usize| {
        let mut at = shape.to_vec();
        for extent in at.iter_mut().rev() {
            (*extent, index) = (index % *extent, index / *extent);
        }
        at
    })
}

impl Model {
    pub(crate) fn from_fn(shape: &[usize], mut value: impl FnMut(&[usize]) -> Option<Int>) -> Self {
        Self { shape: shape.to_vec(), values: coordinates(shape).map(|at| value(&at)).collect() }
    }

    pub(crate) fn index(&self, at: impl IntoIterator<Item = usize>) -> usize {
        self.shape.iter().zip(at).fold(0, |index, (extent, at)| index * extent + at)
    }

    pub(crate) fn at(&self, at: impl IntoIterator<Item = usize>) -> Option<Int> {
        self.values[self.index(at)].clone()
    }

    #[track_caller]
    pub(crate) fn assert_matches(&self, tensor: &Tensor) {
        assert_eq!(tensor.shape(), self.shape);
        let values = tensor.iter().enumerate();
        let values: Vec<_> =
            values.map(|(i, value)| (!tensor.is_poison_at(i)).then_some(value)).collect();
        assert!(values == self.values, "{tensor:?} differs from its model");
        assert_eq!(tensor.has_poison(), self.values.contains(&None));
    }
}

pub(crate) fn rng() -> impl Strategy<Value = TestRng> {
    Just(()).prop_perturb(|(), rng| rng)
}

pub(crate) fn element() -> impl Strategy<Value = Element> {
    prop::sample::select(&[1, 4, 8, 12, 16, 19, 32, 48, 64, 80, 128, 130][..])
        .prop_map(Element::Int)
}

pub(crate) fn shape(rng: &mut TestRng) -> Vec<usize> {
    let rank = rng.random_range(0..5);
    let longest = [0, 70, 40, 9, 5][rank];
    let shortest = usize::from(rng.random_bool(0.9));
    (0..rank).map(|_| rng.random_range(shortest..=longest)).collect()
}

/// A span within `extent`, with any step.
pub(crate) fn span(rng: &mut TestRng, extent: usize) -> Span {
    if extent == 0 {
        return Span::new(0, 0);
    }
    let (start, step) = (rng.random_range(0..extent), rng.random_range(-3..=11_i64) % 10);
    let room = if step < 0 { start } else { extent - 1 - start };
    let len = rng.random_range(0..=room / step.unsigned_abs().max(1) as usize) + 1;
    Span { start: start as i64, len, step }
}

pub(crate) fn position(span: &Span, index: usize) -> usize {
    (span.start + span.step * index as i64) as usize
}

/// Random values without poison: a splat, lanes, unaligned input bytes or hex of either case.
pub(crate) fn stored(rng: &mut TestRng, element: Element, shape: &[usize]) -> (Tensor, Model) {
    let size = element.stored_bytes();
    let mut bytes = vec![0; shape.iter().product::<usize>() * size + size];
    rng.fill_bytes(&mut bytes);
    let mut cells = bytes.chunks(size).map(|cell| Int::from_le_bytes(element.width(), cell));
    let spare = cells.next().unwrap();
    let model = Model { shape: shape.to_vec(), values: cells.map(Some).collect() };
    let blob = match rng.random_range(0..7) {
        0 => {
            let model = Model::from_fn(shape, |_| Some(spare.clone()));
            return (Tensor::splat(element, shape, spare), model);
        }
        1 => {
            let values = model.values.iter().flatten().cloned();
            return (Tensor::from_ints(element, shape, values).unwrap(), model);
        }
        2 => Blob::from_source(&[&[0], &bytes[..]].concat().into(), 1..1 + bytes.len()),
        3 => Blob::from(bytes),
        case => {
            // The padding keeps a short run from being decoded at once.
            let text = "0".repeat(2048) + &const_hex::encode(&bytes);
            let text = if case == 4 { text } else { text.to_uppercase() };
            Blob::scan_hex(&Source::from(text.into_bytes()), 0).0.slice(1024..1024 + bytes.len())
        }
    };
    (Tensor::from_blob(element, shape, blob.slice(size..blob.len())).unwrap(), model)
}

/// Like [`stored`], but at times a transposed view, and at times partly poison.
pub(crate) fn operand(rng: &mut TestRng, element: Element, shape: &[usize]) -> (Tensor, Model) {
    let (mut tensor, mut model) = stored(rng, element, shape);
    if rng.random_bool(0.3) {
        let perms: Vec<_> = (0..shape.len()).rev().collect();
        let flipped: Vec<_> = shape.iter().rev().copied().collect();
        tensor = tensor.reshape(&flipped).unwrap().transpose(&perms).unwrap();
        let flipped = Model { shape: flipped, ..model };
        model = Model::from_fn(shape, |at| flipped.at(at.iter().rev().copied()));
    }
    if rng.random_bool(0.3) {
        let (mask, flags) = stored(rng, Element::BOOL, shape);
        tensor = tensor.add_poison(&mask).unwrap();
        for (value, flag) in model.values.iter_mut().zip(flags.values.iter().flatten()) {
            value.take_if(|_| flag.is_one());
        }
    }
    (tensor, model)
}
