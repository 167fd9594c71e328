//! A generated program, in pieces that can be taken out.

use std::fmt;

use itertools::Itertools;

use super::types::Type;

/// The attribute of a function's argument that lists what to pass on each run.
pub(crate) const INPUTS: &str = "fuzz.inputs";

/// A named value. It displays as its name.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub(super) name: String,
    pub(super) ty: Type,
    /// Its elements, if they are the same integers on every input.
    pub(super) known: Option<Vec<i64>>,
    /// The text of its op, if that can be written again.
    pub(super) definition: Option<String>,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// `%a, %b`
pub(super) fn names<'v>(values: impl IntoIterator<Item = &'v Value>) -> String {
    values.into_iter().join(", ")
}

/// `i8, f32`
pub(super) fn types<'v>(values: impl IntoIterator<Item = &'v Value>) -> String {
    values.into_iter().map(|value| &value.ty).join(", ")
}

/// `%a, %b : i8, f32`, or nothing if there are no values.
pub(super) fn typed(values: &[Value]) -> String {
    if values.is_empty() { String::new() } else { format!("{} : {}", names(values), types(values)) }
}

/// `%a: i8, %b: f32`
pub(super) fn declared(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}: {}", value.ty)).join(", ")
}

/// The names of the values that `text` mentions, in order.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('%').map(|(start, _)| {
        let len = text[start + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        &text[start..=start + len]
    })
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(super) name: String,
    /// Each with its attribute.
    pub(crate) parameters: Vec<String>,
    /// Ops with their regions, and block labels.
    pub(crate) statements: Vec<String>,
    pub(crate) results: Vec<Value>,
    /// The values that it could return.
    pub(crate) visible: Vec<Value>,
    /// The module's other ops that it refers to.
    pub(crate) symbols: Vec<String>,
    /// Its entries in the resource section.
    pub(crate) resources: Vec<String>,
}

/// A valid module, whose arguments carry inputs to run it on. It displays as MLIR text.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) functions: Vec<Function>,
    pub(super) needs_llvm_24: bool,
}

impl Program {
    /// Whether it may have ops or attributes that LLVM 22 lacks.
    pub fn needs_llvm_24(&self) -> bool {
        self.needs_llvm_24
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Function { name, parameters, statements, results, symbols, .. } in &self.functions {
            symbols.iter().try_for_each(|symbol| writeln!(f, "{symbol}"))?;
            let parameters = parameters.iter().map(|parameter| format!("\n    {parameter}"));
            writeln!(
                f,
                "func.func @{name}({}) -> ({}) {{",
                parameters.format(","),
                types(results)
            )?;
            for line in statements.iter().flat_map(|statement| statement.lines()) {
                writeln!(f, "  {line}")?;
            }
            writeln!(f, "  return {}\n}}", typed(results))?;
        }
        let resources = self.functions.iter().flat_map(|function| &function.resources).join(",\n");
        if !resources.is_empty() {
            writeln!(f, "{{-# dialect_resources: {{ builtin: {{\n{resources}\n}} }} #-}}")?;
        }
        Ok(())
    }
}
