//! What follows a `!` or `#`: an alias, or a dialect's type or attribute in either of its
//! spellings, `dialect.name<…>` and `dialect<name<…>>`.

use super::{Parsed, Parser};
use crate::Text;
use crate::text::starts_identifier;
use crate::text::strings::resources_in;

impl<'s> Parser<'s> {
    /// Takes the name of an alias, with its sigil, if that is what comes next.
    pub(super) fn alias_name(&mut self) -> Parsed<Option<&'s [u8]>> {
        let end = self.end_of_sigil_name()?;
        let is_alias = !self.text[self.at..end].contains(&b'.') && self.byte_at(end) != b'<';
        Ok(is_alias.then(|| self.take_until(end)))
    }

    /// Calls `read` just past the full name. If that does not know the name, nothing is taken.
    pub(super) fn declared_symbol<T>(
        &mut self,
        read: impl FnOnce(&mut Self, &[u8]) -> Option<Parsed<T>>,
    ) -> Parsed<Option<T>> {
        let start = self.at;
        let name = &self.take_until(self.end_of_sigil_name()?)[1..];
        let value = if name.contains(&b'.') {
            read(self, name).transpose()?
        } else {
            self.expect("<")?;
            let full_name = [name, b".", self.keyword().unwrap_or_default()].concat();
            let value = read(self, &full_name).transpose()?;
            value.map(|value| self.expect(">").map(|()| value)).transpose()?
        };
        if value.is_none() {
            self.at = start;
        }
        Ok(value)
    }

    /// The text of an undeclared type or attribute, without its sigil, as MLIR would print it.
    pub(super) fn opaque_symbol(&mut self, what: &str) -> Parsed<Text> {
        let (start, name_end) = (self.at, self.end_of_sigil_name()?);
        let name = &self.text[start + 1..name_end];
        self.registry.admit_undeclared(what, name).map_err(|why| self.error(why))?;
        let mut text = name.to_vec();
        self.at = name_end;
        if self.peek() == b'<' {
            self.copy_bracketed(&mut text)?;
            // Bytecode ends such a text with a zero byte.
            if text.contains(&0) {
                return Err(self.error_at(start, format_args!("this {what} holds a zero byte")));
            }
            self.quoted_resources.extend(resources_in(&text));
        }
        self.advance(0);
        if let [b'<', inner @ .., b'>'] = &text[name.len()..]
            && !name.contains(&b'.')
            && can_follow_a_dot(inner)
        {
            text = [name, b".", inner].concat();
        }
        Ok(text.as_slice().into())
    }

    /// The names of the resources that unknown dialects' types and attributes have mentioned.
    pub fn quoted_resources(&self) -> &[Text] {
        &self.quoted_resources
    }

    /// Copies `<…>` to `out`. Aliases are spelled out, since their definitions are not kept.
    fn copy_bracketed(&mut self, out: &mut Vec<u8>) -> Parsed {
        let start = self.at;
        let mut closers = Vec::new();
        loop {
            let mut end = self.at + 1;
            match *self.rest() {
                [] => return Err(self.error_at(start, "this '<' is never closed")),
                [b'-', b'>', ..] | [b'>', b'=', ..] if closers.len() > 1 || self.peek() == b'-' => {
                    end += 1
                }
                [b'"', ..] => end = self.end_of_string(self.at)?,
                [b'<', b'=', ..] if !closers.is_empty() => end += 1,
                [b'<', ..] => closers.push(b'>'),
                [b'(', ..] => closers.push(b')'),
                [b'[', ..] => closers.push(b']'),
                [b'{', ..] => closers.push(b'}'),
                [closer @ (b'>' | b')' | b']' | b'}'), ..] if closers.pop() != Some(closer) => {
                    return Err(
                        self.error(format_args!("this '{}' closes nothing", char::from(closer)))
                    );
                }
                [b'\r', b'\n', ..] => (self.at, end) = (end, end + 1),
                [b'#' | b'!', ..] if self.copy_alias(out)? => continue,
                _ => {}
            }
            out.extend_from_slice(&self.text[self.at..end]);
            self.at = end;
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    fn copy_alias(&mut self, out: &mut Vec<u8>) -> Parsed<bool> {
        let end = self.end_of_sigil_name().unwrap_or(self.at);
        let name = &self.text[self.at..end];
        let spelling = match (self.attribute_aliases.get(name), self.type_aliases.get(name)) {
            _ if name.is_empty() || self.byte_at(end) == b'<' => return Ok(false),
            (Some(alias), _) if self.peek() == b'#' => self.expand(alias.clone())?.to_string(),
            (_, Some(alias)) if self.peek() == b'!' => self.expand(alias.clone())?.to_string(),
            _ => return Ok(false),
        };
        out.extend_from_slice(spelling.as_bytes());
        self.at = end;
        Ok(true)
    }
}

/// Whether `dialect<text>` can be written `dialect.text`.
fn can_follow_a_dot(text: &[u8]) -> bool {
    let is_name = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
    let name = text.iter().take_while(|byte| is_name(byte)).count();
    text.first().is_some_and(|&first| starts_identifier(first) && first != b'_')
        && matches!(text[name..], [] | [b'<', .., b'>'])
}
