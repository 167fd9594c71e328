//! One of the two modules, as one thread runs it.

use foldhash::{HashMap, HashSet};
use foldir_ir::func::Func;
use foldir_ir::interfaces::{Access, Effects, Memory};
use foldir_ir::{Module, Op, SymbolTable, Text, Type};
use foldir_numeric::Tensor;
use foldir_passes::{Interpreter, Trap};

use super::pairs::{is_private, named_symbols, top_ops};

/// The variables that some function of a module writes, with their types.
pub(super) type Variables<'m> = HashMap<&'m Text, Type>;

/// One call. What a variable holds before it is an input, and what it holds after it an output.
pub(super) struct Call<'a> {
    pub(super) function: &'a Text,
    pub(super) variables: &'a [(&'a Text, Type)],
    /// The arguments, and then a value for each variable unless they start with their own.
    pub(super) inputs: &'a [Tensor],
    pub(super) arguments: usize,
    pub(super) step_limit: u64,
}

pub(super) struct Side<'m> {
    pub(super) interpreter: Interpreter<'m>,
    symbols: SymbolTable<'m>,
}

impl<'m> Side<'m> {
    /// For the functions directly in `scope`, which is `module` or lies in it.
    pub(super) fn new(module: &'m Module, scope: Op<'m>) -> Self {
        Self {
            interpreter: Interpreter::new(module).within(scope),
            symbols: SymbolTable::new(scope),
        }
    }

    /// The ops of `function` and of the functions that it refers to, directly or not.
    pub(super) fn reachable_ops(&self, function: Func<'m>) -> Vec<Op<'m>> {
        let (mut ops, mut pending) = (Vec::new(), vec![function]);
        let mut seen = HashSet::from_iter([function.sym_name()]);
        while let Some(function) = pending.pop() {
            function.code().walk(&mut |op| {
                ops.push(op);
                let names = named_symbols(op).filter(|name| seen.insert(name));
                pending.extend(names.filter_map(|name| self.symbols.get(name)?.to::<Func>()));
            });
        }
        ops
    }

    /// The results, and then the value of each variable. One that has none counts as poison.
    pub(super) fn run(&mut self, call: &Call<'_>) -> Result<Vec<Tensor>, Trap> {
        let (arguments, states) = call.inputs.split_at(call.arguments);
        self.interpreter.restart(call.step_limit);
        for ((name, _), state) in call.variables.iter().zip(states) {
            if let Ok(variable) = self.interpreter.variable(name) {
                *variable = Some(state.clone());
            }
        }
        let name = call.function.to_string_lossy();
        let mut outputs = self.interpreter.call(&name, arguments.to_vec())?.into_vec();
        outputs.extend(call.variables.iter().filter_map(|(name, ty)| {
            let value = self.interpreter.variable(name).ok().and_then(|value| value.clone());
            value.or_else(|| Some(Tensor::poison(ty.storage()?, &ty.extents().unwrap_or_default())))
        }));
        Ok(outputs)
    }
}

/// The variables that `op` writes.
fn written_by(op: Op<'_>) -> impl Iterator<Item = &Text> {
    op.interface::<Effects>().unwrap_or_default().0.into_iter().filter_map(|effect| match effect {
        (Access::Write, Memory::Named(name)) => Some(name),
        _ => None,
    })
}

/// The variables of `modules` whose values can change, and can be seen after as before.
pub(super) fn variables<'m>(modules: [Op<'m>; 2]) -> Variables<'m> {
    let (mut variables, after) = (Variables::default(), SymbolTable::new(modules[1]));
    let functions = modules.into_iter().flat_map(top_ops).filter_map(Op::to::<Func>);
    for function in functions {
        function.code().walk(&mut |op| {
            let ty =
                op.operands().next().map(|value| value.ty()).filter(|ty| ty.storage().is_some());
            variables.extend(written_by(op).zip(ty));
        });
    }
    let before = SymbolTable::new(modules[0]);
    variables.retain(|name, _| {
        before.get(name).is_some_and(|own| after.get(name).is_some() || !is_private(own))
    });
    variables
}
