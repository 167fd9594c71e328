//! The tokens of a format string, and the spaces that are written between its elements.

use crate::text::starts_identifier;

/// A place in a format string. A fault in one is a bug in its declaration, and panics.
pub(super) struct Cursor {
    /// The name of what the format belongs to.
    owner: &'static str,
    rest: &'static str,
    pub(super) spacing: Spacing,
}

impl Cursor {
    pub(super) fn new(owner: &'static str, text: &'static str) -> Self {
        Self { owner, rest: text, spacing: Spacing { wants_space: true, after_punctuation: false } }
    }

    pub(super) fn fail(&self, expected: &str) -> ! {
        panic!("the format of {} needs {expected} before {:?}", self.owner, self.rest)
    }

    pub(super) fn check(&self, holds: bool, expected: &str) {
        if !holds {
            self.fail(expected);
        }
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) {
        let is_there = self.eat(token);
        self.check(is_there, token);
    }

    pub(super) fn expect_end(&self) {
        self.check(self.rest.is_empty(), "an element");
    }

    /// Whether an element or a `^` comes next, once any empty backquotes are passed.
    pub(super) fn has_more(&mut self) -> bool {
        while self.eat("``") {
            self.spacing = Spacing { wants_space: false, after_punctuation: true };
        }
        !self.rest.is_empty() && !self.rest.starts_with([')', '|'])
    }

    pub(super) fn name(&mut self) -> &'static str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name
    }

    /// The text between backquotes, if those come next.
    pub(super) fn literal(&mut self) -> Option<&'static str> {
        self.eat("`").then(|| {
            let literal;
            (literal, self.rest) =
                self.rest.split_once('`').unwrap_or_else(|| self.fail("a backquote"));
            literal
        })
    }
}

/// What the last element means for the space before the next.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    /// Brackets hug what they enclose, and a word hugs the bracket that follows it.
    pub(super) fn before_literal(&mut self, literal: &str) -> bool {
        let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let has_space = self.wants_space && !(literal.len() == 1 && hugging.contains(literal));
        self.wants_space = !matches!(literal, "<" | "(" | "{" | "[");
        self.after_punctuation = !literal.bytes().next().is_some_and(starts_identifier);
        has_space
    }

    pub(super) fn before_value(&mut self) -> bool {
        let has_space = self.wants_space || !self.after_punctuation;
        (self.wants_space, self.after_punctuation) = (true, false);
        has_space
    }

    /// Notes a space that the format spells.
    pub(super) fn after_space(&mut self) {
        (self.wants_space, self.after_punctuation) = (false, false);
    }

    /// Notes an element that writes its own space, if it writes anything.
    pub(super) fn after_self_spaced(&mut self) {
        self.after_punctuation = false;
    }
}
