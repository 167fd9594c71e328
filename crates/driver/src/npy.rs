//! NumPy's `.npy` files.
//!
//! An integer takes the next size that NumPy has, so `i4` is `int8` and `i48` is `int64`. Types
//! that NumPy lacks, such as `bf16` and the 8-bit floats, are raw bytes, as Arm's tools write them.

use std::io::{self, Write};

use foldir_ir::{Signedness, Type, TypeKind};
use foldir_numeric::{Blob, Cast, Element, Fault, FloatFormat, Source, Tensor};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use crate::values::number_type;

/// NumPy's kind for the numbers of `number`, and their size in bytes.
fn dtype_of(number: Type) -> Option<(TypeChar, usize)> {
    use FloatFormat::{F8E5M2, F16, F32, F64};
    let size = number.storage()?.stored_bytes();
    Some(match *number.kind() {
        TypeKind::Int { width: 1, .. } => (TypeChar::Bool, 1),
        TypeKind::Int { width: 2..=64, .. } if number.is_unsigned() => {
            (TypeChar::Uint, size.next_power_of_two())
        }
        TypeKind::Int { width: 2..=64, .. } | TypeKind::Index => {
            (TypeChar::Int, size.next_power_of_two())
        }
        TypeKind::Float(F16 | F32 | F64) => (TypeChar::Float, size),
        // Arm's tools tell this format from `f8E4M3FN` so.
        TypeKind::Float(F8E5M2) => (TypeChar::Uint, size),
        TypeKind::Complex(part) if [Type::F32, Type::F64].contains(&part) => {
            (TypeChar::Complex, size)
        }
        _ => (TypeChar::RawData, size),
    })
}

/// The name by which NumPy users know a dtype.
fn dtype_name((kind, size): (TypeChar, usize)) -> String {
    let stem = match kind {
        TypeChar::Bool => return "bool".into(),
        TypeChar::Int => "int",
        TypeChar::Uint => "uint",
        TypeChar::Float => "float",
        TypeChar::Complex => "complex",
        TypeChar::Object => return "Python objects".into(),
        _ => return format!("{kind}{size}"),
    };
    format!("{stem}{}", size.saturating_mul(8))
}

/// The header, the dtype of one element, and where the data starts.
fn read_header(bytes: &[u8]) -> Result<(NpyHeader, TypeStr, usize), String> {
    // The library allocates whatever length the header claims, and recurses on its brackets.
    let (len, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, _, low, high, rest @ ..] | [2 | 3, _, low, high, 0, 0, rest @ ..]) => {
            (usize::from(u16::from_le_bytes([*low, *high])), rest)
        }
        _ => return Err("is not a .npy file".into()),
    };
    let text = rest.get(..len).ok_or("ends within its header")?;
    let not_numbers = || "does not hold plain numbers".to_owned();
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(not_numbers());
    }
    let header = has_countable_shape(text).then(|| NpyHeader::from_reader(bytes).ok());
    let header = header.flatten().ok_or("has a damaged header")?;
    let DType::Plain(dtype) = header.dtype() else { return Err(not_numbers()) };
    Ok((header, dtype, bytes.len() - rest.len() + len))
}

/// The library multiplies the extents without a check, which panics in a debug build.
fn has_countable_shape(header: &[u8]) -> bool {
    let extents = header.split(|byte| b"([".contains(byte)).nth(1).unwrap_or_default();
    let extents = extents.split(|byte| b")]".contains(byte)).next().unwrap_or_default();
    let mut extents =
        extents.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|own| !own.is_empty());
    let times = |product: u64, extent| {
        product.checked_mul(str::from_utf8(extent).ok()?.parse::<u64>().ok()?.max(1))
    };
    extents.try_fold(1, times).is_some()
}

/// The array in `source`, the contents of a `.npy` file, as a value of type `ty`.
///
/// # Errors
/// If the file is damaged or does not suit the type. The message continues a sentence that
/// starts with the name of the file.
pub fn read_npy(source: &Source, ty: Type) -> Result<Tensor, String> {
    let unknown = || format!("cannot hold {ty}, which is not made of numbers");
    let number = number_type(ty).ok_or_else(unknown)?;
    let (element, (wanted, size)) = number.storage().zip(dtype_of(number)).ok_or_else(unknown)?;
    let (header, dtype, start) = read_header(source.bytes())?;
    let (kind, given_size) = (dtype.type_char(), dtype.num_bytes().unwrap_or(0));
    let shape: Vec<usize> =
        header.shape().iter().map(|&extent| extent.try_into().unwrap_or(usize::MAX)).collect();
    let takes_either_sign = number.signedness().is_none_or(|own| own == Signedness::Signless);
    let is_suitable = match (kind, wanted) {
        (TypeChar::Uint, TypeChar::Int) => takes_either_sign,
        (TypeChar::RawData, TypeChar::Uint) => number.is_float(),
        _ => kind == wanted,
    };
    let given = format!("holds {} of shape {shape:?}", dtype_name((kind, given_size)));
    if !is_suitable || given_size != size {
        return Err(format!("{given}, not {}", dtype_name((wanted, size))));
    }
    if !ty.admits(&shape) {
        return Err(given);
    }

    let mut data = Blob::from_source(source, start..source.bytes().len());
    if dtype.endianness() == Endianness::Big && kind != TypeChar::RawData {
        let mut bytes = data.to_vec();
        let part = if kind == TypeChar::Complex { size / 2 } else { size };
        bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
        data = bytes.into();
    }
    let mut axes: Vec<usize> = (0..shape.len()).collect();
    if header.order() == Order::Fortran {
        axes.reverse();
    }
    let stored_shape: Vec<usize> = axes.iter().map(|&axis| shape[axis]).collect();
    let container = container_of(element, kind, size);
    let stored = Tensor::from_blob(container, &stored_shape, data)
        .ok_or_else(|| format!("{given}, but its data has the wrong length"))?;
    let stored = stored.transpose(&axes).map_err(|fault| fault.to_string())?;
    let value = resize(&stored, element, kind).map_err(|fault| fault.to_string())?;
    if container != element && resize(&value, container, kind).as_ref() != Ok(&stored) {
        return Err(format!("{given}, with values that do not fit in {number}"));
    }
    Ok(value)
}

/// How the file holds an `element`.
fn container_of(element: Element, kind: TypeChar, size: usize) -> Element {
    match (element, kind) {
        (Element::Int(_), TypeChar::Int | TypeChar::Uint | TypeChar::Bool) => {
            Element::Int(size as u32 * 8)
        }
        _ => element,
    }
}

fn resize(value: &Tensor, to: Element, kind: TypeChar) -> Result<Tensor, Fault> {
    if value.element() == to {
        return Ok(value.clone());
    }
    Cast::Extend { signed: kind == TypeChar::Int }.apply(value, to)
}

/// Arm's tools take a header only as NumPy spells it, which the library does not.
fn write_header(dtype: &str, shape: &[usize], out: &mut dyn Write) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let extents: Vec<_> = shape.iter().map(usize::to_string).collect();
    let shape = extents.join(", ") + if shape.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = MAGIC.len() + size_of::<u16>();
    let len = (start + text.len() + 1).next_multiple_of(64) - start;
    out.write_all(MAGIC)?;
    out.write_all(&u16::try_from(len).map_err(io::Error::other)?.to_le_bytes())?;
    writeln!(out, "{text:0$}", len - 1)
}

/// Writes `value`, of type `ty`, as a `.npy` file. Where it holds poison, the bits are arbitrary.
pub fn write_npy(value: &Tensor, ty: Type, out: &mut dyn Write) -> io::Result<()> {
    let (kind, size) = number_type(ty)
        .and_then(dtype_of)
        .ok_or_else(|| io::Error::other(format!("a .npy file cannot hold {ty}")))?;
    let order = if size == 1 && kind != TypeChar::RawData { '|' } else { '<' };
    write_header(&format!("{order}{kind}{size}"), value.shape(), out)?;
    let container = container_of(value.element(), kind, size);
    resize(&value.clone().without_poison(), container, kind)
        .map_err(io::Error::other)?
        .write_bytes(out)
}
