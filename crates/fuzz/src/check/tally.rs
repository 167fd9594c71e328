//! Counts of what the checks have exercised.

use std::collections::BTreeMap;
use std::fmt;

use foldir_ir::{OpDef, Registry};

/// Something that is counted.
#[derive(Clone, Copy)]
pub enum Event<'e> {
    /// A program was checked.
    Program,
    /// A function was run on its inputs.
    Function,
    /// The reference gave results for one of its inputs at least.
    Defined,
    /// The reference gave results for all of its inputs.
    AlwaysDefined,
    /// The reference or the interpreter stopped, for this reason.
    Stopped(&'e str),
    /// `mlir-opt` crashed on a text, which says nothing of the text.
    PeerCrash,
    /// What the pipeline with this name gave was held to the reference.
    Held(&'e str),
    /// The rule with this name was applied to an op of this kind.
    Rule(&'e OpDef, &'e str),
    /// The interpreter ran such an op, and agreed with the reference.
    Evaluator(&'e OpDef),
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program => f.write_str("programs"),
            Self::Function => f.write_str("functions"),
            Self::Defined => f.write_str("functions defined on some input"),
            Self::AlwaysDefined => f.write_str("functions defined on every input"),
            Self::Stopped(why) => write!(f, "stopped: {why}"),
            Self::PeerCrash => f.write_str("texts on which mlir-opt crashed"),
            Self::Held(pipeline) => write!(f, "checks of {pipeline}"),
            Self::Rule(def, name) => write!(f, "rule {name} of {}", def.name),
            Self::Evaluator(def) => write!(f, "evaluator of {}", def.name),
        }
    }
}

/// How often each [`Event`] has happened. It displays as a count and an event on each line.
#[derive(Clone, Debug, Default)]
pub struct Tally(BTreeMap<String, u64>);

impl Tally {
    /// Adds to the count of `event`, or of the event that displays so.
    pub fn add(&mut self, event: impl fmt::Display, count: u64) {
        *self.0.entry(event.to_string()).or_default() += count;
    }

    /// How often `event` has happened.
    pub fn count(&self, event: Event<'_>) -> u64 {
        self.0.get(&event.to_string()).copied().unwrap_or_default()
    }

    /// The rules and evaluators of `registry` that were never reached. A rule that a family of
    /// ops shares is reached if it applied to any of them.
    pub fn unreached(&self, registry: &Registry) -> Vec<Event<'static>> {
        let mut unreached = Vec::new();
        for dialect in registry.dialects() {
            let has_applied =
                |name| dialect.ops.iter().any(|def| self.count(Event::Rule(def, name)) > 0);
            for &def in dialect.ops {
                let rules = def.all_rules().filter(|rule| !has_applied(rule.name));
                unreached.extend(rules.map(|rule| Event::Rule(def, rule.name)));
                if def.has_evaluator() && self.count(Event::Evaluator(def)) == 0 {
                    unreached.push(Event::Evaluator(def));
                }
            }
        }
        unreached
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(event, count)| writeln!(f, "{count} {event}"))
    }
}
