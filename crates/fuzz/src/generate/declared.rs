//! Steps that follow from declarations, so that an elementwise op of any dialect needs none of
//! its own.

use std::sync::LazyLock;

use foldir_ir::{Attribute, AttributeDef, OpDef, Traits, Version};
use itertools::Itertools;

use super::numbers::Domain;
use super::probe::{Form, REGISTRY, Usage};
use super::program::{Value, names, types};
use super::types::{BOOL, Container, F16, F32, F64, I8, I32, I64, Scalar, Type};
use super::{Generator, tosa};

/// How many types are tried on an op before the step gives up.
const ATTEMPTS: usize = 12;

/// The steps that an op belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Integers,
    Floats,
    /// The result's elements cannot be those of the operand.
    Casts,
    /// The op takes no scalars.
    Tensors,
}

static OPS: LazyLock<Vec<(&'static OpDef, Group)>> = LazyLock::new(|| {
    let ops = REGISTRY.dialects().iter().flat_map(|dialect| dialect.ops).copied();
    let grouped = |def| groups(def).into_iter().map(move |group| (def, group));
    ops.filter(|def| is_simple(def)).flat_map(grouped).collect()
});

/// Whether the op only computes a fixed number of values from others.
fn is_simple(def: &OpDef) -> bool {
    def.traits.intersects(Traits::PURE)
        && def.regions.is_empty()
        && !def.operands.is_empty()
        && !def.results.is_empty()
        && def.operands.iter().chain(def.results).all(|value| !value.is_variadic)
}

fn groups(def: &'static OpDef) -> Vec<Group> {
    let required = def.attributes.iter().filter(|attribute| attribute.constraint.is_required);
    let first_choice = |own: &AttributeDef| {
        Some(format!("{} = {}", own.name, choices(own, Version::Llvm22).first()?))
    };
    let Some(attributes) = required.map(first_choice).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let works = |subject: &Type, converts: bool| {
        [I8, I64, F16, F64, Scalar::Index].into_iter().any(|other| {
            let form =
                Form::new(def, subject, if converts { other } else { subject.element }, other);
            let form = form.filter(|form| {
                converts || !form.results.contains(&other) || other == subject.element
            });
            form.is_some_and(|form| form.usage(&attributes.join(", ")).is_some())
        })
    };
    let group = |element: Scalar| match Type::scalar(element) {
        ty if works(&ty, false) && element.is_float() => Some(Group::Floats),
        ty if works(&ty, false) => Some(Group::Integers),
        ty if works(&ty, true) => Some(Group::Casts),
        _ => works(&Type::tensor(element, &[2]), false).then_some(Group::Tensors),
    };
    let mut groups = [I32, BOOL, Scalar::Index, F32].into_iter().filter_map(group).collect_vec();
    groups.sort_by_key(|&group| group as u8);
    groups.dedup();
    groups
}

/// The values that an attribute can have in `version`, if it is a switch or an enumeration.
fn choices(attribute: &AttributeDef, version: Version) -> Vec<Attribute> {
    let constraint = &attribute.constraint;
    if constraint.since > version {
        return Vec::new();
    }
    let Some(def) = constraint.enumeration else {
        let switches = [Attribute::Unit, Attribute::bool(false), Attribute::bool(true)];
        return switches.into_iter().filter(constraint.accepts).collect();
    };
    let cases = def.cases.iter().map(|case| case.1).filter(|&value| def.since(value) <= version);
    let pairs =
        cases.clone().tuple_windows().map(|(a, b)| a | b).filter(|_| def.separator.is_some());
    cases.chain(pairs).map(|value| def.attribute(value)).collect()
}

pub(super) fn on_integers(g: &mut Generator) {
    apply_any(g, Group::Integers);
}

pub(super) fn on_floats(g: &mut Generator) {
    apply_any(g, Group::Floats);
}

pub(super) fn cast(g: &mut Generator) {
    apply_any(g, Group::Casts);
}

pub(super) fn on_tensors(g: &mut Generator) {
    apply_any(g, Group::Tensors);
}

fn apply_any(g: &mut Generator, group: Group) {
    let exists = |def: &OpDef| g.leanings.llvm_24 || !def.traits.intersects(Traits::SINCE_24);
    let ops = OPS.iter().filter(|(def, own)| *own == group && exists(def)).map(|(def, _)| *def);
    let def = g.dice.habit_by_name(&ops.collect_vec(), |def| def.name);
    for attempt in 0..ATTEMPTS {
        let (subject, other) = (g.subject_type(group, attempt), g.cast_target());
        let result = if group == Group::Casts { other } else { subject.element };
        let Some(form) = Form::new(def, &subject, result, other) else { continue };
        let attributes = g.attributes(def);
        if let Some(usage) = form.usage(&attributes) {
            let subject = g.subject(|ty| *ty == subject, |_| subject.clone());
            return g.apply(&form, &usage, subject, &attributes);
        }
    }
}

impl Generator {
    /// A type to try an op on: at first that of a recent value, and then any.
    fn subject_type(&mut self, group: Group, attempt: usize) -> Type {
        let suits = |ty: &Type| match group {
            Group::Tensors => ty.is_tensor(),
            _ if matches!(ty.container, Container::Shape | Container::Unranked) => false,
            Group::Integers => ty.element.is_int_or_index(),
            Group::Floats => ty.element.is_float(),
            Group::Casts => true,
        };
        let earlier = self.scope.iter().map(|value| &value.ty).filter(|ty| suits(ty)).collect_vec();
        if let Some(ty) = self.dice.recent(&earlier).filter(|_| attempt < ATTEMPTS / 3) {
            return ty.clone();
        }
        let element = match group {
            Group::Integers => self.integer_element(),
            Group::Floats => self.float_element(),
            Group::Casts => self.cast_target(),
            Group::Tensors => {
                let (element, shape) = (self.dice.pick(tosa::ANY), self.any_shape(0));
                return self.very_blurred(element, &shape);
            }
        };
        self.arith_type(element)
    }

    fn cast_target(&mut self) -> Scalar {
        if self.dice.chance(50) { self.integer_element() } else { self.float_element() }
    }

    /// The text of some attributes for `def`.
    fn attributes(&mut self, def: &OpDef) -> String {
        let version = if self.leanings.llvm_24 { Version::Llvm24 } else { Version::Llvm22 };
        let chosen = def.attributes.iter().filter_map(|attribute| {
            let (constraint, choices) = (&attribute.constraint, choices(attribute, version));
            let is_wanted = !choices.is_empty() && self.dice.chance(self.leanings.flags);
            let value = match constraint.is_required {
                true => self.dice.pick(&choices),
                false if is_wanted => self.dice.habit(&choices),
                false => return None,
            };
            Some(format!("{} = {value}", attribute.name))
        });
        chosen.collect_vec().join(", ")
    }

    fn apply(&mut self, form: &Form, usage: &Usage, subject: Value, attributes: &str) {
        let (operands, like) = match form.operands[..] {
            [lhs, rhs] if lhs == rhs && usage.broadcasts => {
                let (pair, ty) = self.broadcast_with(subject, usage.domain.clone());
                let like = self.lookalike(&pair[0].ty, ty.element, &ty.shape());
                (pair.to_vec(), like)
            }
            [lhs, rhs] if lhs == rhs && matches!(usage.domain, Domain::Any) => {
                (self.pair(subject.clone()).to_vec(), subject.ty)
            }
            _ => (self.operands_around(&subject, form, usage), subject.ty),
        };
        let results = form.results.iter().map(|&element| like.of(element)).collect_vec();
        let op = format!(
            "\"{}\"({}) <{{{attributes}}}> : ({}) -> ({})",
            form.def.name,
            names(&operands),
            types(&operands),
            results.iter().format(", "),
        );
        if let [only] = &results[..] {
            self.emit(only, op);
        } else {
            self.emit_all(&results, op);
            self.forget_some(results.len());
        }
    }

    /// `subject` in the first place that takes it, and operands of its shape in the others.
    fn operands_around(&mut self, subject: &Value, form: &Form, usage: &Usage) -> Vec<Value> {
        let place = form.operands.iter().position(|&element| element == subject.ty.element);
        let operand = |(index, &element): (usize, &Scalar)| match usage.domain {
            _ if Some(index) == place => subject.clone(),
            Domain::Any => self.operand(&subject.ty.of(element)),
            _ => self.guarded(&subject.ty.of(element), usage.domain.clone()),
        };
        form.operands.iter().enumerate().map(operand).collect()
    }
}
