//! What a `.npy` file says of its array.

use std::fmt;
use std::io::{self, Write};

use py_literal::Value;

/// NumPy's letter for a kind of number, and the size of one in bytes. It displays as the name by
/// which NumPy's users know it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dtype {
    pub(super) kind: char,
    pub(super) size: usize,
}

pub(super) const BOOL: char = 'b';
pub(super) const INT: char = 'i';
pub(super) const UINT: char = 'u';
pub(super) const FLOAT: char = 'f';
pub(super) const COMPLEX: char = 'c';
pub(super) const RAW: char = 'V';

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stem = match self.kind {
            BOOL => return f.write_str("bool"),
            INT => "int",
            UINT => "uint",
            FLOAT => "float",
            COMPLEX => "complex",
            'O' => return f.write_str("Python objects"),
            kind => return write!(f, "{kind}{}", self.size),
        };
        write!(f, "{stem}{}", self.size.saturating_mul(8))
    }
}

pub(super) struct Header {
    pub(super) dtype: Dtype,
    pub(super) is_big_endian: bool,
    pub(super) is_fortran: bool,
    pub(super) shape: Vec<usize>,
    /// Where the data starts.
    pub(super) end: usize,
}

/// The header at the start of `bytes`.
pub(super) fn read(bytes: &[u8]) -> Result<Header, &'static str> {
    let (len, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, _, low, high, rest @ ..] | [2 | 3, _, low, high, 0, 0, rest @ ..]) => {
            (usize::from(u16::from_le_bytes([*low, *high])), rest)
        }
        _ => return Err("is not a .npy file"),
    };
    let text = rest.get(..len).ok_or("ends within its header")?;
    // Only records need more brackets, on which the parser would recurse.
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err("does not hold plain numbers");
    }
    parse(text, bytes.len() - rest.len() + len).ok_or("has a damaged header")
}

fn parse(text: &[u8], end: usize) -> Option<Header> {
    let fields: Value = str::from_utf8(text).ok()?.trim().parse().ok()?;
    let field = |name: &str| {
        let is_named = |key: &Value| key.as_string().is_some_and(|key| key == name);
        fields.as_dict()?.iter().find_map(|(key, value)| is_named(key).then_some(value))
    };
    let descr = field("descr")?.as_string()?;
    let mut letters = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr).chars();
    let kind = letters.next().filter(char::is_ascii_alphabetic)?;
    let (Value::Tuple(extents) | Value::List(extents)) = field("shape")? else { return None };
    let extents = extents.iter().map(|extent| extent.as_integer()?.try_into().ok());
    let shape: Vec<usize> = extents.collect::<Option<_>>()?;
    shape.iter().try_fold(1_usize, |count, &extent| count.checked_mul(extent.max(1)))?;
    Some(Header {
        dtype: Dtype { kind, size: letters.as_str().parse().unwrap_or(0) },
        is_big_endian: descr.starts_with('>')
            || (cfg!(target_endian = "big") && !descr.starts_with('<')),
        is_fortran: field("fortran_order")?.as_boolean()?,
        shape,
        end,
    })
}

/// Writes a header for little-endian data. Arm's tools take one only as NumPy spells it.
pub(super) fn write(dtype: Dtype, shape: &[usize], out: &mut dyn Write) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let Dtype { kind, size } = dtype;
    let order = if size == 1 && kind != RAW { '|' } else { '<' };
    let extents: Vec<_> = shape.iter().map(usize::to_string).collect();
    let shape = extents.join(", ") + if shape.len() == 1 { "," } else { "" };
    let text =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = MAGIC.len() + size_of::<u16>();
    let len = (start + text.len() + 1).next_multiple_of(64) - start;
    out.write_all(MAGIC)?;
    out.write_all(&u16::try_from(len).map_err(io::Error::other)?.to_le_bytes())?;
    writeln!(out, "{text:0$}", len - 1)
}
