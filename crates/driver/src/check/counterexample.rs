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
    /// The arguments, and then what any variables were set to, with their types.
    pub arguments: Vec<(Type, Tensor)>,
    /// The results before, and then what the variables held, with their types.
    pub before: Vec<(Type, Tensor)>,
    /// The same after, unless that function is undefined.
    pub after: Result<Vec<(Type, Tensor)>, Trap>,
    pub(super) variables: Vec<String>,
    /// How many arguments and results come before the variables.
    pub(super) counts: [usize; 2],
    /// The first output that differs, and the row-major index of the element if the shapes agree.
    pub(super) place: Option<(usize, Option<usize>)>,
}

impl Counterexample {
    /// What the value at `index` is called, if the variables start at `count`.
    fn name(&self, index: usize, count: usize) -> String {
        match index.checked_sub(count) {
            Some(variable) => format!("@{}", self.variables[variable]),
            None => format!("#{index}"),
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [arguments, results] = self.counts;
        let list = |f: &mut fmt::Formatter<'_>, label: &str, count, values: &[(Type, Tensor)]| {
            values.iter().enumerate().try_for_each(|(index, (ty, value))| {
                let text = literal(*ty, value, Some(MAX_SHOWN_ELEMENTS));
                write!(f, "\n  {label:>6} {}: {text}", self.name(index, count))?;
                let poison = describe_poison(value).filter(|_| !value.is_all_poison());
                poison.map_or(Ok(()), |poison| write!(f, ", which {poison}"))
            })
        };
        f.write_str("AFTER does not refine BEFORE")?;
        list(f, "input", arguments, &self.arguments)?;
        list(f, "before", results, &self.before)?;
        let after = match &self.after {
            Ok(after) => after,
            Err(trap) => return write!(f, "\n   after: undefined\n{trap}"),
        };
        list(f, "after", results, after)?;
        let Some((result, Some(index))) = self.place else { return Ok(()) };
        let (ty, expected) = &self.before[result];
        if expected.len() > 1 {
            let [old, new] = [expected, &after[result].1].map(|value| {
                let element = Tensor::scalar(value.element(), value.get(index));
                let is_poison = value.is_poison_at(index);
                if is_poison { "poison".into() } else { literal(ty.element(), &element, None) }
            });
            let at = coordinates(expected.shape(), index);
            let (kind, name) =
                (if result < results { "result" } else { "variable" }, self.name(result, results));
            write!(f, "\n  {kind} {name} first differs at {at:?}: it was {old}, and is {new}")?;
        }
        Ok(())
    }
}
