//! Fourier transforms.

use foldir_ir::{
    Bool, DYNAMIC, Eval, Evaluated, Implied, InferredTypes, Latitude, Op, Value, Verified, ensure,
    op,
};
use foldir_numeric::Fourier;
use smallvec::smallvec;

use crate::TOSA;
use crate::common::extent::{common_extent, extent, known};
use crate::common::inference::tensor_like;
use crate::constraints::{FORMAT, TENSOR_3D};

op! {
    /// The discrete Fourier transform of each complex `[H, W]` plane, without normalization.
    Fft2d = "tosa.fft2d" in TOSA {
        operands: (input_real: TENSOR_3D, input_imag: TENSOR_3D),
        attributes: (inverse: Bool, local_bound: Implied<Bool>),
        results: (output_real: TENSOR_3D, output_imag: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding],
        verify: verify_complex,
        infer: |op: Fft2d| {
            let parts = op.results().zip(op.operands());
            Some(parts.map(|(output, input)| tensor_like(output.ty(), input.ty().shape())).collect())
        },
        evaluate: evaluate_complex,
    }
}

op! {
    /// The first `W / 2 + 1` columns of the discrete Fourier transform of each real `[H, W]` plane.
    Rfft2d = "tosa.rfft2d" in TOSA {
        operands: (input_real: TENSOR_3D),
        attributes: (local_bound: Implied<Bool>),
        results: (output_real: TENSOR_3D, output_imag: TENSOR_3D),
        traits: PURE,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding],
        verify: verify_real,
        infer: infer_real,
        evaluate: evaluate_real,
    }
}

const AXES: [&str; 3] = ["batch", "height", "width"];

fn verify_floats(op: Op<'_>) -> Verified {
    let element = op.ty().element();
    let is_alike = op.operands().chain(op.results()).all(|part| part.ty().element() == element);
    ensure!(is_alike && element.is_float(), "needs one float type in its operands and results");
    Ok(())
}

fn verify_powers_of_two([_, height, width]: [i64; 3]) -> Verified {
    for size in [height, width].into_iter().filter_map(known) {
        ensure!(size.count_ones() == 1, "needs sizes that are powers of two, not {size}");
    }
    Ok(())
}

fn verify_one_shape<const N: usize>(shapes: [[i64; 3]; N]) -> Verified {
    AXES.iter().enumerate().try_for_each(|(axis, name)| {
        common_extent(name, &shapes.map(|shape| shape[axis])).map(drop)
    })
}

fn shape_of(value: Value<'_>) -> [i64; 3] {
    [0, 1, 2].map(|axis| extent(value.ty(), axis))
}

fn verify_complex(op: Fft2d) -> Verified {
    verify_floats(*op)?;
    let (real, imaginary) = (op.input_real(), op.input_imag());
    verify_one_shape([real, imaginary, op.output_real(), op.output_imag()].map(shape_of))?;
    // MLIR looks only at sizes that both parts state.
    let [real_shape, imaginary_shape] = [real, imaginary].map(shape_of);
    let stated =
        |axis: usize| if real_shape[axis] == DYNAMIC { DYNAMIC } else { imaginary_shape[axis] };
    verify_powers_of_two([0, 1, 2].map(stated))
}

fn half_spectrum(input: Value<'_>) -> [i64; 3] {
    let [batches, height, width] = shape_of(input);
    [batches, height, known(width).map_or(DYNAMIC, |width| width / 2 + 1)]
}

fn verify_real(op: Rfft2d) -> Verified {
    verify_floats(*op)?;
    let real = shape_of(op.output_real());
    verify_one_shape([real, shape_of(op.output_imag())])?;
    verify_powers_of_two(shape_of(op.input_real()))?;
    verify_one_shape([half_spectrum(op.input_real()), real])
}

fn infer_real(op: Rfft2d) -> InferredTypes {
    op.input_real().ty().rank()?;
    Some(smallvec![op.ty().with_shape(&half_spectrum(op.input_real())); 2])
}

fn evaluate_complex(op: Fft2d, eval: &mut Eval) -> Evaluated {
    let [real, imaginary] = eval.operands();
    let kernel = Fourier { inverse: op.inverse(), local_bound: op.local_bound() };
    eval.charge(kernel.work(real.shape()))?;
    Ok(kernel.complex(real, imaginary, eval.context())?.into_iter().collect())
}

fn evaluate_real(op: Rfft2d, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    let kernel = Fourier { inverse: false, local_bound: op.local_bound() };
    eval.charge(kernel.work(input.shape()))?;
    Ok(kernel.real(input, eval.context())?.into_iter().collect())
}
