//! MLIR's text syntax.

pub mod format;
mod parse;
mod print;
pub(crate) mod renamed;
mod strings;

pub(crate) use self::format::Format;
pub use self::parse::{Argument, OperandName, OperandNames, Parsed, Parser, Types};
pub use self::print::{DictionaryStyle, PrintOptions, Printer, RegionStyle};
pub use self::strings::{renumber_distinct, symbols_in};
pub(crate) use self::{parse::parse_module, print::write_module, print::write_op};

/// For each byte, whether it is a letter, a digit or one of `others`.
const fn alphanumeric_or(others: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < 256 {
        table[index] |= (index as u8).is_ascii_alphanumeric();
        if index < others.len() {
            table[others[index] as usize] = true;
        }
        index += 1;
    }
    table
}

/// Whether `byte` can continue a bare identifier.
#[inline]
fn is_identifier_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = alphanumeric_or(b"_$.");
    TABLE[usize::from(byte)]
}

/// Whether `byte` can be in the name that follows a `%`, `^`, `#` or `!`.
#[inline]
fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = alphanumeric_or(b"_$.-");
    TABLE[usize::from(byte)]
}

#[inline]
fn starts_identifier(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
