//! An input on which two functions differ, and how that is shown.

use std::fmt;

use foldir_ir::Type;
use foldir_numeric::Tensor;
use foldir_passes::Trap;

use crate::values::{coordinates, describe_poison, literal};

/// A larger value is not spelled out.
const MAX_SHOWN_ELEMENTS: u64 = 256;

/// An input on which two functions differ. It displays with the results of both.
#[derive(Debug)]
pub struct Counterexample {
    /// The arguments, with their types.
    pub arguments: Vec<(Type, Tensor)>,
    /// The results before, with their types.
    pub before: Vec<(Type, Tensor)>,
    /// The results after, unless that function is undefined.
    pub after: Result<Vec<(Type, Tensor)>, Trap>,
    /// The first result that differs, and the row-major index of the element if the shapes agree.
    pub(super) place: Option<(usize, Option<usize>)>,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |f: &mut fmt::Formatter<'_>, label: &str, values: &[(Type, Tensor)]| {
            values.iter().enumerate().try_for_each(|(index, (ty, value))| {
                let text = literal(*ty, value, Some(MAX_SHOWN_ELEMENTS));
                write!(f, "\n  {label:>6} #{index}: {text}")?;
                let poison = describe_poison(value).filter(|_| !value.is_all_poison());
                poison.map_or(Ok(()), |poison| write!(f, ", which {poison}"))
            })
        };
        f.write_str("AFTER does not refine BEFORE")?;
        list(f, "input", &self.arguments)?;
        list(f, "before", &self.before)?;
        let after = match &self.after {
            Ok(after) => after,
            Err(trap) => return write!(f, "\n   after: undefined\n{trap}"),
        };
        list(f, "after", after)?;
        let Some((result, Some(index))) = self.place else { return Ok(()) };
        let (ty, expected) = &self.before[result];
        if expected.len() > 1 {
            let [old, new] = [expected, &after[result].1].map(|value| {
                let element = Tensor::scalar(value.element(), value.get(index));
                let is_poison = value.is_poison_at(index);
                if is_poison { "poison".into() } else { literal(ty.element(), &element, None) }
            });
            let at = coordinates(expected.shape(), index);
            write!(f, "\n  result #{result} first differs at {at:?}: it was {old}, and is {new}")?;
        }
        Ok(())
    }
}
