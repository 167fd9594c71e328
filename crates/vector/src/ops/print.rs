//! Output, for tests and debugging.

use foldir_ir::{Access, Defaulted, Effects, Memory, Optional, Str, ensure, op};

use crate::constraints::PRINTABLE;
use crate::{Punctuation, VECTOR};

op! {
    /// Prints a value and punctuation, or a string.
    Print = "vector.print" in VECTOR {
        operands: (source: Optional<PRINTABLE>),
        attributes: (punctuation: Defaulted<Punctuation>, text as "stringLiteral": Optional<Str>),
        format: "($source^ `:` type($source))? oilist(`str` $text | `punctuation` $punctuation) attr-dict",
        interfaces: [Effects = Effects::default().and(Access::Write, Memory::Anywhere)],
        verify: |op: Print| {
            let has_more = op.source().is_some() || op.punctuation() != Punctuation::NewLine;
            ensure!(op.text().is_none() || !has_more, "takes no value or punctuation with a string");
            Ok(())
        },
    }
}
