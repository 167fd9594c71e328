//! Data movement that copies agrees with a plain model, poison included.

mod model;

use std::sync::LazyLock;

use foldir_numeric::{Context, Element, Fault, Indexing, Int, Span, Tensor};
use model::{Model, coordinates};
use proptest::prelude::*;

static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);

fn indices(shape: &[usize], values: impl IntoIterator<Item = i64>) -> Tensor {
    let values = values.into_iter().map(|value| Int::from_i64(32, value));
    Tensor::from_ints(Element::Int(32), shape, values).unwrap()
}

proptest! {
    #[test]
    fn concat(mut rng in model::rng(), element in model::element()) {
        let mut shape = [model::shape(&mut rng), vec![2]].concat();
        let axis = rng.random_range(0..shape.len());
        let (mut tensors, mut owners) = (Vec::new(), Vec::new());
        for _ in 0..rng.random_range(1..4) {
            shape[axis] = rng.random_range(0..4);
            let (tensor, model) = model::operand(&mut rng, element, &shape);
            owners.extend((0..shape[axis]).map(|index| (model.clone(), index)));
            tensors.push(tensor);
        }
        shape[axis] = owners.len();
        let expected = Model::from_fn(&shape, |at| {
            let (part, index) = &owners[at[axis]];
            part.at([&at[..axis], &[*index], &at[axis + 1..]].concat())
        });
        expected.assert_matches(&Tensor::concat(&tensors.iter().collect::<Vec<_>>(), axis, &CONTEXT).unwrap());
    }

    #[test]
    fn pad(mut rng in model::rng(), element in model::element()) {
        let shape = model::shape(&mut rng);
        let (tensor, inner) = model::operand(&mut rng, element, &shape);
        let (fill, outer) = model::operand(&mut rng, element, &[1]);
        let padding: Vec<_> = shape.iter().map(|_| [0; 2].map(|_| rng.random_range(0..3))).collect();
        let padded: Vec<_> = shape.iter().zip(&padding).map(|(n, [a, b])| n + (a + b) as usize).collect();
        let expected = Model::from_fn(&padded, |at| {
            let at = at.iter().zip(&padding).map(|(i, [before, _])| i.wrapping_sub(*before as usize));
            if at.clone().zip(&shape).all(|(i, &n)| i < n) { inner.at(at) } else { outer.at([0]) }
        });
        expected.assert_matches(&tensor.pad(&padding, &fill, &CONTEXT).unwrap());
    }

    #[test]
    fn insert_slice(mut rng in model::rng(), element in model::element()) {
        let shape = model::shape(&mut rng);
        let (tensor, mut expected) = model::operand(&mut rng, element, &shape);
        let spans: Vec<_> = shape.iter().map(|&extent| model::span(&mut rng, extent)).collect();
        let lens: Vec<_> = spans.iter().map(|span| span.len).collect();
        let (source, inserted) = model::operand(&mut rng, element, &lens);
        let result = tensor.insert_slice(&source, &spans, &CONTEXT);
        if !source.is_empty() && spans.iter().any(|span| span.step == 0 && span.len > 1) {
            prop_assert!(matches!(result, Err(Fault::Undefined(_))));
            return Ok(());
        }
        for (at, value) in coordinates(&lens).zip(inserted.values) {
            let index = expected.index(spans.iter().zip(at).map(|(s, i)| model::position(s, i)));
            expected.values[index] = value;
        }
        expected.assert_matches(&result.unwrap());
    }

    #[test]
    fn gather_and_scatter(mut rng in model::rng(), element in model::element()) {
        let shape: Vec<_> = model::shape(&mut rng).iter().map(|&n| n.max(1)).chain([3]).collect();
        let batch_dims = rng.random_range(0..shape.len().min(2));
        let (mut dims, rest): (Vec<_>, Vec<_>) =
            (batch_dims..shape.len()).partition(|_| rng.random_bool(0.6));
        dims.reverse();
        let positions = [&shape[..batch_dims], &[rng.random_range(0..4)]].concat();
        let picks: Vec<Vec<usize>> = coordinates(&positions)
            .map(|_| dims.iter().map(|&dim| rng.random_range(0..shape[dim])).collect())
            .collect();
        let flat = picks.iter().flatten().map(|&index| index as i64);
        let indices = indices(&[&positions[..], &[dims.len()]].concat(), flat);
        let indexing = Indexing { batch_dims, dims: &dims };

        let (tensor, mut model) = model::operand(&mut rng, element, &shape);
        let picked: Vec<_> = positions.iter().copied().chain(rest.iter().map(|&d| shape[d])).collect();
        let row_len = picked[positions.len()..].iter().product::<usize>();
        let addressed = coordinates(&picked).enumerate().map(|(index, mut at)| {
            let within = at.split_off(positions.len());
            at.resize(shape.len(), 0);
            dims.iter().zip(&picks[index / row_len]).for_each(|(&dim, &i)| at[dim] = i);
            rest.iter().zip(within).for_each(|(&dim, i)| at[dim] = i);
            model.index(at)
        });
        let addressed: Vec<_> = addressed.collect();
        let values = addressed.iter().map(|&index| model.values[index].clone()).collect();
        Model { shape: picked.clone(), values }.assert_matches(&tensor.gather(&indices, indexing, &CONTEXT).unwrap());

        let (updates, written) = model::operand(&mut rng, element, &picked);
        let result = tensor.scatter(&indices, &updates, indexing, &CONTEXT);
        if addressed.iter().collect::<std::collections::HashSet<_>>().len() < addressed.len() {
            prop_assert!(matches!(result, Err(Fault::Undefined(_))));
            return Ok(());
        }
        addressed.iter().zip(written.values).for_each(|(&index, value)| model.values[index] = value);
        model.assert_matches(&result.unwrap());
    }
}

#[test]
fn large_parts_are_placed_by_several_tasks() {
    let (rows, columns) = (1100, 250);
    let part = indices(&[rows, columns], 0..(rows * columns) as i64);
    let joined = Tensor::concat(&[&part, &part.reverse(1).unwrap()], 1, &CONTEXT).unwrap();
    let row = |row| (0..250).chain((0..250).rev()).map(move |column| row * 250 + column);
    assert_eq!(joined, indices(&[rows, 2 * columns], (0..rows as i64).flat_map(row)));
}

#[test]
fn the_first_sparse_value_at_a_place_counts() {
    let places = indices(&[3, 2], [1, 2, 0, 1, 1, 2]);
    let dense = Tensor::from_sparse(&[2, 3], &places, &indices(&[3], [7, 8, 9]));
    assert_eq!(dense, Ok(indices(&[2, 3], [0, 8, 0, 0, 0, 7])));
}

#[test]
fn scalars_keep_their_poison() {
    let (five, poison) = (indices(&[], [5]), Tensor::poison(Element::Int(32), &[]));
    let pair = Tensor::from_scalars(Element::Int(32), &[2], &[&five, &poison]).unwrap();
    assert_eq!((pair.extract(&[0]), pair.extract(&[1])), (Ok(five.clone()), Ok(poison)));
    assert_eq!(pair.insert(&five, &[1], &CONTEXT), Ok(indices(&[2], [5, 5])));
}

#[test]
fn huge_splats_stay_splats_or_are_refused() {
    let zeros = |shape: &[usize]| Tensor::zeros(Element::Int(32), shape);
    let huge = zeros(&[1 << 40]);
    assert_eq!(Tensor::concat(&[&huge, &huge], 0, &CONTEXT), Ok(zeros(&[1 << 41])));
    assert_eq!(huge.pad(&[[1 << 40, 0]], &zeros(&[]), &CONTEXT), Ok(zeros(&[1 << 41])));
    assert!(matches!(huge.insert(&indices(&[], [1]), &[0], &CONTEXT), Err(Fault::Limit(_))));
}

#[test]
fn bad_arguments_are_undefined() {
    let tensor = indices(&[2, 3], 0..6);
    let along = |dims| Indexing { batch_dims: 0, dims };
    for result in [
        Tensor::concat(&[], 0, &CONTEXT),
        Tensor::concat(&[&tensor], 2, &CONTEXT),
        Tensor::concat(&[&tensor, &indices(&[1, 2], 0..2)], 0, &CONTEXT),
        tensor.pad(&[[0, 0], [-1, 1]], &indices(&[], [0]), &CONTEXT),
        tensor.clone().insert_slice(&tensor, &[Span::new(1, 2), Span::new(0, 3)], &CONTEXT),
        tensor.extract(&[0, 3]),
        tensor.gather(&indices(&[1], [2]), along(&[0]), &CONTEXT),
        tensor.gather(&indices(&[1], [-1]), along(&[0]), &CONTEXT),
        tensor.gather(&indices(&[1], [0]), along(&[2]), &CONTEXT),
        tensor.gather(&indices(&[2], [0, 0]), along(&[1, 1]), &CONTEXT),
        tensor.gather(&Tensor::poison(Element::Int(32), &[1]), along(&[0]), &CONTEXT),
        Tensor::from_sparse(&[2], &indices(&[1], [2]), &indices(&[1], [7])),
    ] {
        assert!(matches!(result, Err(Fault::Undefined(_))), "{result:?}");
    }
}
