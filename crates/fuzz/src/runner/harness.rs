//! A `main` that calls a generated function on its inputs, and prints the bits of what it gives.

use std::fmt::Write;

use foldir_ir::func::Func;
use foldir_ir::{Attribute, Type};
use foldir_numeric::{Int, Tensor};
use foldir_reference::Value;
use itertools::Itertools;

/// The statements of `main`.
#[derive(Default)]
pub(super) struct Harness {
    code: String,
    names: usize,
}

impl Harness {
    fn define(&mut self, op: String) -> String {
        self.names += 1;
        _ = writeln!(self.code, "  %h{} = {op}", self.names);
        format!("%h{}", self.names)
    }

    /// Calls `function`, and prints the extents and elements of each result that is like `expected`.
    pub(super) fn call(
        &mut self,
        function: Func<'_>,
        inputs: &[Tensor],
        expected: &[Value],
    ) -> Option<()> {
        let (parameters, results) = function.signature();
        let arguments = parameters.iter().zip(inputs).map(|(&ty, input)| self.constant(ty, input));
        let arguments: Vec<_> = arguments.collect::<Option<_>>()?;
        let names = (0..results.len()).map(|at| format!("%r{}_{at}", self.names)).collect_vec();
        self.names += 1;
        _ = writeln!(
            self.code,
            "  {} = call @{}({}) : {}",
            names.join(", "),
            function.sym_name().to_string_lossy(),
            arguments.join(", "),
            Type::function(parameters, results),
        );
        names
            .iter()
            .zip(results)
            .zip(expected)
            .try_for_each(|((name, &ty), own)| self.print(name, ty, own.shape()))
    }

    fn constant(&mut self, ty: Type, value: &Tensor) -> Option<String> {
        let exact = if ty.is_tensor() { ty.with_extents(value.shape())? } else { ty };
        let constant = self
            .define(format!("arith.constant {}", Attribute::from_tensor(exact, value.clone())?));
        Some(if exact == ty {
            constant
        } else {
            self.define(format!("tensor.cast {constant} : {exact} to {ty}"))
        })
    }

    fn index(&mut self, number: usize) -> String {
        self.define(format!("arith.constant {number} : index"))
    }

    fn print(&mut self, value: &str, ty: Type, shape: &[usize]) -> Option<()> {
        if !ty.is_tensor() {
            return self.print_scalar(value.into(), ty);
        }
        for axis in 0..shape.len() {
            let axis = self.index(axis);
            let extent = self.define(format!("tensor.dim {value}, {axis} : {ty}"));
            self.print_scalar(extent, Type::INDEX)?;
        }
        shape.iter().map(|&extent| 0..extent).multi_cartesian_product().try_for_each(|position| {
            let indices = position.into_iter().map(|at| self.index(at)).join(", ");
            let element = self.define(format!("tensor.extract {value}[{indices}] : {ty}"));
            self.print_scalar(element, ty.element())
        })
    }

    fn print_scalar(&mut self, mut value: String, ty: Type) -> Option<()> {
        let bits = Type::int(ty.storage().map(|own| own.width()).filter(|&width| width <= 64)?);
        if ty != bits {
            let cast = if ty == Type::INDEX { "index_cast" } else { "bitcast" };
            value = self.define(format!("arith.{cast} {value} : {ty} to {bits}"));
        }
        if bits != Type::I64 {
            value = self.define(format!("arith.extui {value} : {bits} to i64"));
        }
        _ = writeln!(
            self.code,
            "  call @printU64({value}) : (i64) -> ()  call @printNewline() : () -> ()"
        );
        Some(())
    }

    /// The functions to put before those of the program.
    pub(super) fn finish(self) -> String {
        let runtime = "func.func private @printU64(i64)\nfunc.func private @printNewline()";
        format!("{runtime}\nfunc.func @main() {{\n{}  return\n}}\n", self.code)
    }
}

/// The next value among the `printed` numbers, if it has the shape of `expected`.
pub(super) fn read(printed: &mut impl Iterator<Item = u64>, expected: &Value) -> Option<Value> {
    let (element, shape) = (expected.element(), expected.shape());
    shape.iter().all(|&extent| printed.next() == Some(extent as u64)).then_some(())?;
    let bits =
        printed.take(expected.scalars().len()).map(|bits| Int::from_u64(element.width(), bits));
    Some(Value::from(&Tensor::from_ints(element, shape, bits).ok()?))
}
