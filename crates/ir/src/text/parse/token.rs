//! Punctuation, words, strings and lists.

use std::borrow::Cow;

use super::{Parsed, Parser};
use crate::Text;
use crate::text::strings::{closing_quote, unescape};
use crate::text::{is_identifier_byte, is_name_byte, starts_identifier};

impl<'s> Parser<'s> {
    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    /// Whether all of the input has been read.
    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.text[self.at..]
    }

    /// The end of the run of bytes from `start` that `accept` accepts.
    #[inline]
    pub(super) fn end_of(&self, start: usize, accept: impl Fn(u8) -> bool) -> usize {
        let run = self.text.get(start..).unwrap_or_default();
        start + run.iter().position(|&byte| !accept(byte)).unwrap_or(run.len())
    }

    /// Moves past `len` bytes, and the space and comments after them.
    #[inline(always)]
    pub(crate) fn advance(&mut self, len: usize) {
        self.at += len;
        let mut next = self.peek();
        if next == b' ' {
            self.at += 1;
            next = self.peek();
        }
        if next <= b' ' || next == b'/' {
            self.skip_trivia();
        }
    }

    fn skip_trivia(&mut self) {
        loop {
            self.at = self.end_of(self.at, |byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | 0));
            if !self.rest().starts_with(b"//") {
                return;
            }
            self.at += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        }
    }

    /// Takes the bytes up to `end` as a token.
    #[inline(always)]
    pub(super) fn take_until(&mut self, end: usize) -> &'s [u8] {
        let token = &self.text[self.at..end];
        self.advance(token.len());
        token
    }

    /// Whether `token`, a keyword or punctuation, comes next.
    #[inline(always)]
    pub fn is_at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [only] if !starts_identifier(only) => self.peek() == only,
            [first, ..] if starts_identifier(first) => {
                self.peek() == first
                    && self.rest().starts_with(token.as_bytes())
                    && !is_identifier_byte(self.byte_at(self.at + token.len()))
            }
            _ => self.rest().starts_with(token.as_bytes()),
        }
    }

    /// Takes `token`, a keyword or punctuation, if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is_at(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    /// Takes `token`, a keyword or punctuation, which must come next.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> crate::Diagnostic {
        self.expected(format_args!("'{token}'"))
    }

    /// The bare identifier that comes next, without taking it; empty if there is none.
    #[inline]
    pub fn peek_keyword(&self) -> &'s [u8] {
        let is_word = starts_identifier(self.peek());
        &self.text
            [self.at..if is_word { self.end_of(self.at, is_identifier_byte) } else { self.at }]
    }

    /// A bare identifier.
    #[inline]
    pub fn keyword(&mut self) -> Parsed<&'s [u8]> {
        match self.peek_keyword() {
            [] => Err(self.expected("a name")),
            word => Ok(self.take_until(self.at + word.len())),
        }
    }

    /// The end of the name that follows a `%`, `^`, `#` or `!` at the next token.
    #[inline]
    pub(super) fn end_of_sigil_name(&self) -> Parsed<usize> {
        let start = self.at + 1;
        let end = if self.byte_at(start).is_ascii_digit() {
            self.end_of(start, |byte| byte.is_ascii_digit())
        } else {
            self.end_of(start, is_name_byte)
        };
        if end > start { Ok(end) } else { Err(self.error_at(start, "expected a name")) }
    }

    /// A name that starts with `sigil`, which is kept.
    #[inline]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'s [u8]> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        Ok(self.take_until(self.end_of_sigil_name()?))
    }

    /// The offset just past the string literal that opens at `start`.
    pub(super) fn end_of_string(&self, start: usize) -> Parsed<usize> {
        let len = closing_quote(&self.text[start + 1..]);
        let len =
            len.ok_or_else(|| self.error_at(start, "this string is not closed on its line"))?;
        Ok(start + len + 2)
    }

    /// The contents of a string literal.
    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.at + 1, self.end_of_string(self.at)? - 1);
        let bytes = unescape(&self.text[start..end])
            .map_err(|at| self.error_at(start + at, "unknown escape in a string"))?;
        self.take_until(end + 1);
        Ok(bytes)
    }

    /// A string literal.
    pub fn string(&mut self) -> Parsed<Text> {
        Ok((*self.string_bytes()?).into())
    }

    /// A bare identifier or a string literal.
    #[inline]
    pub(super) fn keyword_or_string(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() == b'"' { self.string_bytes() } else { self.keyword().map(Cow::Borrowed) }
    }

    /// `@name` or `@"name"`
    pub fn symbol_name(&mut self) -> Parsed<Text> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol, such as @name"));
        }
        self.at += 1;
        Ok((*self.keyword_or_string()?).into())
    }

    /// One or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of items with commas between them, from `open` to `close`.
    #[inline]
    pub fn delimited(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        self.separated(item)?;
        if self.eat(close) { Ok(()) } else { Err(self.expected(format_args!("',' or '{close}'"))) }
    }

    /// [`Parser::delimited`], collecting the items.
    #[inline]
    pub fn list<T, C: Default + Extend<T>>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<C> {
        let mut items = C::default();
        self.delimited(open, close, |parser| item(parser).map(|item| items.extend([item])))?;
        Ok(items)
    }

    /// What `read` reads between `open` and `close`.
    #[inline]
    pub fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(open)?;
        let value = read(self)?;
        self.expect(close)?;
        Ok(value)
    }
}
