//! String literals, and the names that an unknown dialect's type or attribute mentions.

use std::borrow::Cow;

use memchr::memmem;

use super::is_identifier_byte;
use crate::Text;

/// The position of the quote that ends a literal, in the `text` after the one that opens it.
#[inline]
pub(super) fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'\\' => at += 2,
            last => return (last == b'"').then_some(at),
        }
    }
}

/// The bytes that the `contents` of a literal stand for, or the position of an unknown escape.
#[inline]
pub(super) fn unescape(contents: &[u8]) -> Result<Cow<'_, [u8]>, usize> {
    let (mut rest, mut bytes) = (contents, Vec::new());
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..backslash]);
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let (byte, len) = match rest[backslash + 1..] {
            [byte @ (b'"' | b'\\'), ..] => (byte, 1),
            [b'n', ..] => (b'\n', 1),
            [b't', ..] => (b'\t', 1),
            [a, b, ..] if let Some((high, low)) = digit(a).zip(digit(b)) => {
                ((high << 4 | low) as u8, 2)
            }
            _ => return Err(contents.len() - rest.len() + backslash),
        };
        bytes.push(byte);
        rest = &rest[backslash + 1 + len..];
    }
    Ok(if bytes.is_empty() { rest.into() } else { [&bytes, rest].concat().into() })
}

/// The name, bare or in quotes, that `text` starts with.
fn leading_name(text: &[u8]) -> Option<Text> {
    match text.strip_prefix(b"\"") {
        Some(quoted) => Some((*unescape(&quoted[..closing_quote(quoted)?]).ok()?).into()),
        None => text.split(|&byte| !is_identifier_byte(byte)).next().map(Text::from),
    }
}

/// The symbols that `text`, of an unknown dialect's type or attribute, may refer to.
pub fn symbols_in(text: &[u8]) -> impl Iterator<Item = Text> {
    memchr::memchr_iter(b'@', text).filter_map(|at| leading_name(&text[at + 1..]))
}

/// The resources that `text`, of an unknown dialect's type or attribute, may refer to.
pub(super) fn resources_in(text: &[u8]) -> impl Iterator<Item = Text> {
    const KEYWORD: &str = "dense_resource";
    memmem::find_iter(text, KEYWORD).filter_map(|at| {
        let rest = text[at + KEYWORD.len()..].trim_ascii_start().strip_prefix(b"<")?;
        leading_name(rest.trim_ascii_start())
    })
}
