//! What a fold did, and what it left.

use std::fmt;

use foldir_ir::{Body, Origin};
use foldir_numeric::Fault;

use super::graph::{Graph, State};
use crate::analysis::BodyIndex;

/// Why an op whose operands are all constant was left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its result would grow the module by this many bytes, which the budget does not allow.
    OverBudget(u64),
    /// It is undefined, not supported, or too much work.
    Fault(Fault),
    /// Its result holds poison.
    Poison,
    /// An operand's data is elided, or is not dense numbers.
    Elided,
    /// No constant can have its type, or a user would reject the constant.
    Unstorable,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OverBudget(bytes) => write!(f, "over the budget: it would add {bytes} bytes"),
            Self::Fault(fault) => fault.fmt(f),
            Self::Poison => f.write_str("its result holds poison"),
            Self::Elided => f.write_str("an operand is elided, or is not dense numbers"),
            Self::Unstorable => f.write_str("no constant of its type would be valid here"),
        }
    }
}

/// An op on constants that was left.
#[derive(Clone, Debug)]
pub struct Unfolded {
    /// The op's name.
    pub name: &'static str,
    /// Where it came from.
    pub origin: Origin,
    /// Why it was left.
    pub reason: Reason,
}

/// What [`fold_constants`](super::fold_constants) did.
#[derive(Clone, Debug, Default)]
pub struct FoldReport {
    /// How many ops it evaluated and removed.
    pub folded: usize,
    /// The ops on constants that it left.
    pub left: Vec<Unfolded>,
    /// About how many bytes the folds that the budget did not allow would add. A chain counts once.
    pub withheld_bytes: u64,
    /// Whether a [`Simplifier`](crate::Simplifier) met its limit on rounds while it was still
    /// finding more to do.
    pub is_cut_short: bool,
    pub(super) has_uncovered_more: bool,
}

impl std::iter::Sum for FoldReport {
    fn sum<I: Iterator<Item = Self>>(reports: I) -> Self {
        reports.fold(Self::default(), |mut sum, mut report| {
            sum.folded += report.folded;
            sum.left.append(&mut report.left);
            sum.withheld_bytes = sum.withheld_bytes.saturating_add(report.withheld_bytes);
            sum.is_cut_short |= report.is_cut_short;
            sum.has_uncovered_more |= report.has_uncovered_more;
            sum
        })
    }
}

impl Graph {
    /// What became of the ops of one body.
    pub(super) fn report(&mut self, index: BodyIndex, body: &Body) -> FoldReport {
        let mut report =
            FoldReport { has_uncovered_more: self.has_uncovered_more, ..FoldReport::default() };
        for member in self.members[index].iter().rev() {
            let (op, node) = (body.op(member.op), &self.nodes[member.node]);
            let reason = match &node.state {
                State::Source => continue,
                _ if op.is_erased() => {
                    report.folded += 1;
                    continue;
                }
                _ if member.is_unstorable => Some(Reason::Unstorable),
                State::Left(reason) => reason.clone(),
                // It was selected along with its users, of which one has stayed.
                State::Open | State::Selected => node.obstacle.clone().flatten(),
            };
            let Some(reason) = reason else { continue };
            if let Reason::OverBudget(growth) = reason {
                // A node that only leads to others over the budget would not be stored.
                let is_stored = node.uses > 0 && node.site == (index, member.op);
                report.withheld_bytes =
                    report.withheld_bytes.saturating_add(if is_stored { growth } else { 0 });
                for input in node.inputs() {
                    self.nodes[input].uses = self.nodes[input].uses.saturating_sub(1);
                }
            }
            report.left.push(Unfolded { name: op.name(), origin: op.origin(), reason });
        }
        report.left.reverse();
        // What kept a call from folding may have gone.
        report.has_uncovered_more |= report.folded > 0 && self.is_called.get(index) == Some(&true);
        report
    }
}
