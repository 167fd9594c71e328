//! Finds out how an elementwise op can be used, by trying it on a few numbers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use foldir_ir::{Module, OpDef, Parser, Registry, ValueDef};
use foldir_numeric::{Fault, Source, Tensor};
use foldir_passes::Interpreter;
use itertools::Itertools;

use super::numbers::{Domain, from_i64};
use super::types::{BOOL, Container, Scalar, Type};

pub(crate) static REGISTRY: LazyLock<Registry> = LazyLock::new(foldir::registry);

/// An op with the element types of its operands and results.
#[derive(Clone)]
pub(super) struct Form {
    pub(super) def: &'static OpDef,
    container: Container,
    pub(super) operands: Vec<Scalar>,
    pub(super) results: Vec<Scalar>,
}

/// What trying a [`Form`] has shown.
#[derive(Clone)]
pub(super) struct Usage {
    /// The numbers in the last operand on which the op is mostly defined.
    pub(super) domain: Domain,
    /// Whether extents of 1 are stretched to fit.
    pub(super) broadcasts: bool,
}

impl Form {
    /// `def` on values like `subject`. Where the declaration allows, results have elements of type
    /// `result`; where it does not allow those of `subject`, a value has `other` or `i1`.
    pub(super) fn new(
        def: &'static OpDef,
        subject: &Type,
        result: Scalar,
        other: Scalar,
    ) -> Option<Self> {
        let container = match subject.container {
            Container::Unranked => Container::Tensor,
            container => container,
        };
        let choose = |values: &[ValueDef], preferred| {
            let element = |value: &ValueDef| {
                let accepts = |&element: &Scalar| {
                    parse_type(&sample_type(container, element, 2))
                        .is_some_and(value.constraint.accepts)
                };
                [preferred, other, BOOL].into_iter().find(accepts)
            };
            values.iter().map(element).collect::<Option<Vec<_>>>()
        };
        let operands = choose(def.operands, subject.element)?;
        let results = choose(def.results, result)?;
        operands.contains(&subject.element).then_some(Self { def, container, operands, results })
    }

    /// How the op behaves with these attributes, if it is valid and has a meaning.
    pub(super) fn usage(&self, attributes: &str) -> Option<Usage> {
        thread_local! {
            static KNOWN: RefCell<HashMap<String, Option<Usage>>> = RefCell::default();
        }
        let text = self.program(attributes, 2);
        let find = |text: &String| self.find_usage(text, attributes);
        KNOWN.with_borrow_mut(|known| known.entry(text).or_insert_with_key(find).clone())
    }

    fn find_usage(&self, text: &str, attributes: &str) -> Option<Usage> {
        let module = Module::parse(text, &REGISTRY).ok()?;
        let run = |last: i64| {
            let argument = |(index, element): (usize, &Scalar)| {
                let number = if index + 1 == self.operands.len() { last } else { 1 };
                let (element, ty) = (element.storage(), sample_type(self.container, *element, 2));
                Tensor::splat(element, &ty.shape(), from_i64(element, number))
            };
            let arguments = self.operands.iter().enumerate().map(argument).collect();
            Interpreter::new(&module).call("f", arguments).map_err(|trap| trap.fault)
        };
        run(1).ok()?;
        let is_undefined = |last| matches!(run(last), Err(Fault::Undefined(_)));
        let domain = match self.operands.last()? {
            _ if is_undefined(0) => Domain::NonZero,
            last if is_undefined(-1) => Domain::Between(0, i64::from(last.width()) - 1),
            _ => Domain::Any,
        };
        let broadcasts = self.container == Container::Tensor
            && self.operands.len() > 1
            && Module::parse(&self.program(attributes, 1), &REGISTRY).is_ok();
        Some(Usage { domain, broadcasts })
    }

    /// A function `@f` of the op alone. Its values have two elements, but for the last operand.
    fn program(&self, attributes: &str, last_len: usize) -> String {
        let ty = |element: &Scalar, len| sample_type(self.container, *element, len);
        let len = |index| if index + 1 == self.operands.len() { last_len } else { 2 };
        let operands = self.operands.iter().enumerate().map(|(index, own)| ty(own, len(index)));
        let operands = operands.collect_vec();
        let results = self.results.iter().map(|own| ty(own, 2));
        format!(
            "func.func @f({}) {{ %r:{} = \"{}\"({}) <{{{attributes}}}> : ({}) -> ({})  return }}",
            operands.iter().enumerate().map(|(index, ty)| format!("%x{index}: {ty}")).format(", "),
            results.len(),
            self.def.name,
            (0..operands.len()).map(|index| format!("%x{index}")).format(", "),
            operands.iter().format(", "),
            results.format(", "),
        )
    }
}

fn sample_type(container: Container, element: Scalar, len: usize) -> Type {
    match container {
        Container::None => Type::scalar(element),
        _ => Type { container, ..Type::tensor(element, &[len]) },
    }
}

fn parse_type(ty: &Type) -> Option<foldir_ir::Type> {
    let source = Source::from(ty.to_string().into_bytes());
    Parser::new(&source, 0..source.bytes().len(), &REGISTRY).ty().ok()
}
