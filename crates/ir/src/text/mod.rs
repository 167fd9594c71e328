//! MLIR's text syntax.

pub mod format;
mod parse;
mod print;
mod strings;

pub(crate) use self::format::Format;
pub use self::parse::{Argument, OperandName, OperandNames, Parsed, Parser, Types};
pub use self::print::{DictionaryStyle, PrintOptions, Printer, RegionStyle};
pub use self::strings::symbols_in;
pub(crate) use self::{parse::parse_module, print::write_module, print::write_op};

/// Whether `byte` can continue a bare identifier.
#[inline]
fn is_identifier_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < 256 {
            let byte = index as u8;
            table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[inline]
fn starts_identifier(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
