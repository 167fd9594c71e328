//! String literals, and the names and identities that an unknown dialect's type or attribute mentions.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::is_identifier_byte;
use crate::{Text, require};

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

/// The id of each `distinct[…]` in the text of a type or attribute, and where its digits lie.
pub(super) fn distinct_ids_in(text: &[u8]) -> impl Iterator<Item = (Range<usize>, u64)> {
    const KEYWORD: &[u8] = b"distinct";
    let id_in = |open: usize| {
        let before = text[..open].trim_ascii_end().strip_suffix(KEYWORD)?;
        require(before.last().is_none_or(|&byte| !is_identifier_byte(byte)))?;
        let close = open + text[open..].iter().take(32).position(|&byte| byte == b']')?;
        let id = str::from_utf8(&text[open + 1..close]).ok()?.trim().parse().ok()?;
        Some((open + 1..close, id))
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let found = at + memchr::memchr2(b'"', b'[', text.get(at..)?)?;
            at = found + 1;
            if text[found] == b'"' {
                at += closing_quote(&text[at..])? + 1;
            } else if let id @ Some(_) = id_in(found) {
                return id;
            }
        }
    })
}

/// The text of a type or attribute, with the id of each `distinct[…]` replaced as `renumber` says.
pub fn renumber_distinct(text: &[u8], mut renumber: impl FnMut(u64) -> u64) -> Cow<'_, [u8]> {
    let (mut renumbered, mut copied) = (Vec::new(), 0);
    for (digits, id) in distinct_ids_in(text) {
        renumbered.extend_from_slice(&text[copied..digits.start]);
        renumbered.extend_from_slice(itoa::Buffer::new().format(renumber(id)).as_bytes());
        copied = digits.end;
    }
    if copied == 0 { text.into() } else { [&renumbered, &text[copied..]].concat().into() }
}
