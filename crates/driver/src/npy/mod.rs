//! NumPy's `.npy` files.
//!
//! An integer takes the next size that NumPy has, so `i4` is `int8` and `i48` is `int64`. Types
//! that NumPy lacks, such as `bf16` and the 8-bit floats, are raw bytes, as Arm's tools write them.

mod header;

use std::io::{self, Write};

use foldir_ir::{Signedness, Type, TypeKind};
use foldir_numeric::{Blob, Cast, Context, Element, Fault, FloatFormat, Source, Tensor};

use self::header::{BOOL, COMPLEX, Dtype, FLOAT, Header, INT, RAW, UINT};
use crate::values::number_type;

/// The dtype in which the numbers of `number` are written.
fn dtype_of(number: Type) -> Option<Dtype> {
    use FloatFormat::{F8E5M2, F16, F32, F64};
    let size = number.storage()?.stored_bytes();
    let (kind, size) = match *number.kind() {
        TypeKind::Int { width: 1, .. } => (BOOL, 1),
        TypeKind::Int { width: 2..=64, .. } | TypeKind::Index => {
            (if number.is_unsigned() { UINT } else { INT }, size.next_power_of_two())
        }
        TypeKind::Float(F16 | F32 | F64) => (FLOAT, size),
        // Arm's tools tell this format from `f8E4M3FN` so.
        TypeKind::Float(F8E5M2) => (UINT, size),
        TypeKind::Complex(part) if [Type::F32, Type::F64].contains(&part) => (COMPLEX, size),
        _ => (RAW, size),
    };
    Some(Dtype { kind, size })
}

/// Whether `given` can stand for `usual`, the dtype of `number`.
fn is_suitable(given: Dtype, usual: Dtype, number: Type) -> bool {
    let has_kind = match (given.kind, usual.kind) {
        (UINT, INT) => number.signedness().is_none_or(|own| own == Signedness::Signless),
        // These are how ml_dtypes writes `f8E5M2`, and integers of less than a byte.
        (RAW | FLOAT, UINT) if number.is_float() => true,
        (RAW, INT | UINT) => number.storage().is_some_and(|element| element.width() < 8),
        (given, usual) => given == usual,
    };
    has_kind && given.size == usual.size
}

/// The array in `source`, the contents of a `.npy` file, as a value of type `ty`.
///
/// # Errors
/// If the file is damaged or does not suit the type. The message continues a sentence that
/// starts with the name of the file.
pub fn read_npy(source: &Source, ty: Type) -> Result<Tensor, String> {
    let unknown = || format!("cannot hold {ty}, which is not made of numbers");
    let number = number_type(ty).ok_or_else(unknown)?;
    let (element, usual) = number.storage().zip(dtype_of(number)).ok_or_else(unknown)?;
    let Header { dtype, is_big_endian, is_fortran, shape, end } = header::read(source.bytes())?;
    let given = format!("holds {dtype} of shape {shape:?}");
    if !is_suitable(dtype, usual, number) {
        return Err(format!("{given}, not {usual}"));
    }
    if !ty.admits(&shape) {
        return Err(given);
    }

    let mut data = Blob::from_source(source, end..source.bytes().len());
    let part = if matches!(number.kind(), TypeKind::Complex(_)) { 2 } else { 1 };
    if is_big_endian && dtype.size > part {
        let mut bytes = data.to_vec();
        bytes.chunks_exact_mut(dtype.size / part).for_each(<[u8]>::reverse);
        data = bytes.into();
    }
    let mut axes: Vec<usize> = (0..shape.len()).collect();
    if is_fortran {
        axes.reverse();
    }
    let stored_shape: Vec<usize> = axes.iter().map(|&axis| shape[axis]).collect();
    let container = container_of(element, usual);
    let stored = Tensor::from_blob(container, &stored_shape, data)
        .ok_or_else(|| format!("{given}, but its data has the wrong length"))?;
    let stored = stored.transpose(&axes).map_err(|fault| fault.to_string())?;
    let value = resize(&stored, element, dtype).map_err(|fault| fault.to_string())?;
    if container != element && resize(&value, container, dtype).as_ref() != Ok(&stored) {
        return Err(format!("{given}, with values that do not fit in {number}"));
    }
    Ok(value)
}

/// How the file holds an `element`, whose usual dtype is `dtype`.
fn container_of(element: Element, dtype: Dtype) -> Element {
    match (element, dtype.kind) {
        (Element::Int(_), INT | UINT | BOOL) => Element::Int(dtype.size as u32 * 8),
        _ => element,
    }
}

fn resize(value: &Tensor, to: Element, dtype: Dtype) -> Result<Tensor, Fault> {
    if value.element() == to {
        return Ok(value.clone());
    }
    Cast::Extend { signed: dtype.kind == INT }.apply(value, to, &Context::default())
}

/// Writes `value`, of type `ty`, as a `.npy` file. Where it holds poison, the bits are arbitrary.
pub fn write_npy(value: &Tensor, ty: Type, out: &mut dyn Write) -> io::Result<()> {
    let dtype = number_type(ty)
        .and_then(dtype_of)
        .ok_or_else(|| io::Error::other(format!("a .npy file cannot hold {ty}")))?;
    header::write(dtype, value.shape(), out)?;
    resize(&value.clone().without_poison(), container_of(value.element(), dtype), dtype)
        .map_err(io::Error::other)?
        .write_bytes(out)
}
