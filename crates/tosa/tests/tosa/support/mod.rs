//! Programs written op by op.

pub(crate) mod networks;

use foldir_ir::{Attribute, Module, Traits};
use foldir_passes::Interpreter;
use foldir_testing::{canonicalize, listing, parse};

/// Writes a function op by op. An operand is a value that an op gave, or is written as a shape
/// `[1, 2]`, as a constant `[1, 2] : 2xi8`, or as an argument `2xi8`.
#[derive(Default)]
pub(crate) struct Program {
    arguments: Vec<String>,
    lines: Vec<String>,
    last_type: String,
    /// The name and type of each op's result.
    results: Vec<(String, String)>,
}

impl Program {
    /// A program of one op.
    pub(crate) fn of(op: &str, operands: &[&str], result: &str) -> Self {
        Self::default().then(op, operands, result)
    }

    /// Adds `op`, a name with any attributes. The operand `_` is the result of the op before, and
    /// `#0` that of the first.
    pub(crate) fn then(mut self, op: &str, operands: &[&str], result: &str) -> Self {
        let (names, types): (Vec<_>, Vec<_>) =
            (operands.iter()).map(|&operand| self.operand(operand)).unzip();
        let (name, attributes) = op.split_once(' ').unwrap_or((op, ""));
        let (names, types) = (names.join(", "), types.join(", "));
        let ty = if result.starts_with('!') { result.into() } else { format!("tensor<{result}>") };
        let result = self.define(&format!("tosa.{name} {names} {attributes} : ({types})"), ty);
        self.results.push(result);
        self
    }

    fn operand(&mut self, operand: &str) -> (String, String) {
        if operand == "_" {
            self.results[self.results.len() - 1].clone()
        } else if let Some(index) = operand.strip_prefix('#') {
            self.results[index.parse::<usize>().expect("it is a number")].clone()
        } else if let Some((values, ty)) = operand.split_once(" : ") {
            let ty = format!("tensor<{ty}>");
            self.define(&format!("\"tosa.const\"() <{{values = dense<{values}> : {ty}}}> : ()"), ty)
        } else if operand.starts_with('[') {
            let rank = operand.split(',').count();
            let values = format!("dense<{operand}> : tensor<{rank}xindex>");
            let ty = format!("!tosa.shape<{rank}>");
            self.define(&format!("\"tosa.const_shape\"() <{{values = {values}}}> : ()"), ty)
        } else {
            let (name, ty) =
                (format!("%arg{}", self.arguments.len()), format!("tensor<{operand}>"));
            self.arguments.push(format!("{name}: {ty}"));
            (name, ty)
        }
    }

    fn define(&mut self, op: &str, ty: String) -> (String, String) {
        let name = format!("%{}", self.lines.len() + 1);
        self.lines.push(format!("{name} = {op} -> {ty}"));
        self.last_type.clone_from(&ty);
        (name, ty)
    }

    pub(crate) fn text(&self) -> String {
        let (arguments, ops) = (self.arguments.join(", "), self.lines.join("\n"));
        let (last, ty) = (self.lines.len(), &self.last_type);
        format!("func.func @main({arguments}) -> {ty} {{\n{ops}\nreturn %{last} : {ty}\n}}")
    }

    /// The ops that canonicalization leaves.
    pub(crate) fn canonical(&self) -> String {
        listing(&canonicalize(&self.text()))
    }

    /// Whether canonicalization leaves the last op as it is.
    pub(crate) fn stays(&self) -> bool {
        let last_op = |ops: String| {
            let line = ops.lines().nth_back(1)?;
            let op = line.split(' ').nth(2)?;
            Some((op.to_owned(), line.rsplit_once(" : ")?.1.to_owned()))
        };
        last_op(self.canonical()) == last_op(listing(&parse(&self.text())))
    }

    /// The elements of the result of a program without arguments, or why it has none.
    pub(crate) fn run(&self) -> Result<String, String> {
        let module = parse(&self.text());
        let mut results =
            Interpreter::new(&module).call("main", Vec::new()).map_err(|trap| trap.to_string())?;
        let value = results.remove(0);
        let function = module.body().nested().next().expect("there is a function");
        let last = function.regions().next().and_then(|region| region.terminator());
        let ty = last.expect("it returns").operand(0).ty();
        let element = if ty.is_tensor() { ty } else { foldir_ir::Type::INDEX };
        let ty = element.with_extents(value.shape()).expect("the extents are small");
        let text = Attribute::from_tensor(ty, value).expect("the value has its type").to_string();
        Ok(text["dense<".len()..text.find("> : ").expect("it has a type")].to_owned())
    }
}

/// The names of the ops that run in `module`, in order and without their dialect.
pub(crate) fn work(module: &Module) -> String {
    let mut names = Vec::new();
    module.body().walk_all(&mut |op| {
        if !op.has(Traits::CONSTANT | Traits::TERMINATOR) {
            names.extend(op.name().strip_prefix("tosa."));
        }
    });
    names.join(" ")
}

pub(crate) const JOIN: &str = "concat {axis = 0 : i32}";
pub(crate) const NO_SHIFT: &str = "0 : 1xi8";

/// An op, its operands, its result type, and what is expected of it.
pub(crate) type Case = (&'static str, &'static [&'static str], &'static str, &'static str);
