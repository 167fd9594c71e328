//! Reductions against a fold of the elementwise ops.

use foldir_numeric::{
    Cast, Element, Extremum, Fault, FloatFormat, FloatOp, Int, IntOp, NanMode, NoWrap, Order,
    Reduction, Rounding, Span, Tensor,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::CONTEXT;
use crate::samples::{any_element, dense, floats, ints, order, outcomes, value};

const SUM: Reduction = Reduction::Sum { signed: true };
const EVEN: Rounding = Rounding::NearestEven;

fn reduction() -> impl Strategy<Value = Reduction> {
    order().prop_flat_map(|order| {
        select(vec![
            Reduction::Sum { signed: order.signed },
            Reduction::Product,
            Reduction::Extreme(Extremum::Min, order),
            Reduction::Extreme(Extremum::Max, order),
        ])
    })
}

/// Reduces the middle axis of three, a slice at a time.
fn by_slices(reduction: Reduction, tensor: &Tensor) -> Result<Tensor, Fault> {
    let (&[outer, len, inner], element) = (tensor.shape(), tensor.element()) else { panic!() };
    let row = |at| tensor.slice(&[Span::new(0, outer), Span::new(at, 1), Span::new(0, inner)]);
    let mut rows = (0..len as i64).map(|at| row(at).unwrap());
    match (reduction, element) {
        (_, Element::Complex(_)) => unreachable!("the cases are real"),
        (Reduction::Extreme(which, order), _) => {
            rows.skip(1).try_fold(row(0)?, |best, row| which.apply(&best, &row, order, &CONTEXT))
        }
        (Reduction::Sum { signed }, Element::Int(_)) => {
            let add = IntOp::Add(NoWrap::reading(signed));
            rows.try_fold(Tensor::zeros(element, &[]), |sum, row| {
                add.apply_strictly(&sum, &row, &CONTEXT)
            })
        }
        (_, Element::Int(width)) => {
            let one = Tensor::scalar(element, Int::one(width));
            rows.try_fold(one, |product, row| {
                IntOp::Mul(NoWrap::NONE).apply(&product, &row, &CONTEXT)
            })
        }
        (_, Element::Float(format)) => {
            let is_widened = format == FloatFormat::BF16 && reduction != Reduction::Product;
            let wide = if is_widened { FloatFormat::F32 } else { format };
            let (op, start) = match reduction {
                Reduction::Product => (FloatOp::Mul(EVEN), 1.0),
                _ => (FloatOp::Add(EVEN), 0.0),
            };
            let start = wide.from_f64(start).ok_or(Fault::unsupported("a sum without a zero"))?;
            let total =
                rows.try_fold(Tensor::scalar(Element::Float(wide), start), |total, row| {
                    op.apply(
                        &total,
                        &Cast::Float(EVEN).apply(&row, Element::Float(wide), &CONTEXT)?,
                        &CONTEXT,
                    )
                })?;
            Cast::Float(EVEN).apply(&total, element, &CONTEXT)
        }
    }
}

fn sample(element: Element, shape: [usize; 3], seeds: &[u128]) -> Tensor {
    let values = seeds.iter().cycle().map(|&seed| value(element, seed));
    dense(element, &shape, values.take(shape.iter().product()))
}

proptest! {
    #[test]
    fn lines_fold_in_order(
        reduction in reduction(),
        element in any_element(),
        shape in [1..12usize, 1..6usize, 1..5usize],
        seeds in vec(any::<u128>(), 1..30),
    ) {
        let tensor = sample(element, shape, &seeds);
        prop_assert_eq!(reduction.apply(&tensor, 1, &CONTEXT).ok(), by_slices(reduction, &tensor).ok());
    }

    #[test]
    fn a_splat_reduces_as_its_copies_do(
        reduction in reduction(), element in any_element(), len in 2..40usize, seed: u128,
    ) {
        let splat = Tensor::splat(element, &[1, len, 2], value(element, seed));
        let copies = sample(element, [1, len, 2], &[seed]);
        prop_assert_eq!(reduction.apply(&splat, 1, &CONTEXT), reduction.apply(&copies, 1, &CONTEXT));
    }

    #[test]
    fn argmax_finds_the_first_maximum(
        order in order(), element in any_element(), seeds in vec(any::<u128>(), 1..9),
    ) {
        let tensor = sample(element, [1, 9, 1], &seeds);
        let greatest = Reduction::Extreme(Extremum::Max, order).apply(&tensor, 1, &CONTEXT).unwrap().get(0);
        let compare = |a: &Int, b: &Int| element.compare(a, b, order.signed);
        let first = tensor.iter().position(|value| match compare(&greatest, &greatest) {
            Some(_) => compare(&value, &greatest).is_some_and(|order| order.is_eq()),
            None => compare(&value, &value).is_none(),
        });
        let found = Reduction::ArgMax(order).apply(&tensor, 1, &CONTEXT).unwrap().get(0);
        prop_assert_eq!(found.to_u64(), first.map(|index| index as u64));
    }
}

#[test]
fn long_and_wide_lines_are_read_in_blocks() {
    for [outer, len, inner] in
        [[3, 5000, 1], [70, 200, 1], [1500, 3, 1], [2, 700, 7], [3, 3, 2500], [900, 2, 3]]
    {
        let number = |index: usize| (index * index % 1009) as i64;
        let values: Vec<_> = (0..outer * len * inner).map(number).collect();
        let sum = |line: usize| {
            (0..len).map(|row| values[(line / inner * len + row) * inner + line % inner]).sum()
        };
        let expected = ints(32, &(0..outer * inner).map(sum).collect::<Vec<_>>());
        let tensor = ints(32, &values).reshape(&[outer, len, inner]).unwrap();
        assert_eq!(SUM.apply(&tensor, 1, &CONTEXT), expected.reshape(&[outer, 1, inner]));
    }
}

#[test]
fn huge_splats_are_never_expanded() {
    let threes = Tensor::splat(Element::Int(64), &[1 << 40, 1 << 20], Int::from_u64(64, 3));
    assert_eq!(
        SUM.apply(&threes, 0, &CONTEXT).unwrap().splat_value(),
        Some(Int::from_u64(64, 3 << 40))
    );
    let minus_ones = floats(FloatFormat::F16, &[-1.0]).broadcast(&[(1 << 40) + 1]).unwrap();
    assert_eq!(
        Reduction::Product.apply(&minus_ones, 0, &CONTEXT),
        Ok(floats(FloatFormat::F16, &[-1.0]))
    );
}

#[test]
fn only_a_sum_of_bf16_has_a_wider_accumulator() {
    let sum = |format, values: &[f64]| SUM.apply(&floats(format, values), 0, &CONTEXT);
    assert_eq!(sum(FloatFormat::F16, &[2048.0, 1.0, 1.0]), Ok(floats(FloatFormat::F16, &[2048.0])));
    assert_eq!(sum(FloatFormat::BF16, &[256.0, 1.0, 1.0]), Ok(floats(FloatFormat::BF16, &[258.0])));
}

#[test]
fn a_partial_sum_must_fit() {
    assert!(matches!(
        SUM.apply(&ints(8, &[100, 100, -100]), 0, &CONTEXT),
        Err(Fault::Undefined(_))
    ));
    assert_eq!(SUM.apply(&ints(8, &[100, -100, 100]), 0, &CONTEXT), Ok(ints(8, &[100])));
}

#[test]
fn poison_takes_its_whole_line() {
    let tensor = ints(8, &[100, 100, 1, 1, 2, 3]).add_poison(&ints(1, &[0, 0, 1, 0, 0, 0]));
    let sums = SUM.apply(&tensor.unwrap().reshape(&[2, 3]).unwrap(), 1, &CONTEXT).unwrap();
    assert_eq!(outcomes(&sums), [None, Some(Int::from_u64(8, 6))]);
}

#[test]
fn empty_lines_give_the_identity() {
    let nothing = |width| Tensor::zeros(Element::Int(width), &[0]);
    assert_eq!(Reduction::Product.apply(&nothing(8), 0, &CONTEXT), Ok(ints(8, &[1])));
    assert_eq!(Reduction::ALL.apply(&nothing(1), 0, &CONTEXT), Ok(ints(1, &[1])));
    assert_eq!(Reduction::ANY.apply(&nothing(1), 0, &CONTEXT), Ok(ints(1, &[0])));
    let argmax = Reduction::ArgMax(Order { signed: true, nans: NanMode::Ignore });
    assert!(matches!(argmax.apply(&nothing(8), 0, &CONTEXT), Err(Fault::Unsupported(_))));
}
