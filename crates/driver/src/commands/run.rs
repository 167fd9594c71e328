//! `foldir run`

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use foldir_ir::{Module, Type, Values};
use foldir_numeric::Tensor;
use foldir_passes::Interpreter;

use super::{Context, counted, leave_to_exit, print};
use crate::error::note;
use crate::values::{describe_poison, entry_function, literal, parse_literal};
use crate::{Error, read_npy, write_npy};

/// How deep calls and regions may nest, and the stack that this takes at most.
const MAX_DEPTH: usize = 10_000;
const STACK_BYTES: usize = MAX_DEPTH * (16 << 10);

const EXAMPLES: &str = "\
Examples:
  foldir run model.mlir --input x.npy --output y.npy
  foldir run math.mlir --entry scale --input '[1.0, 2.0]' --input -3";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Run {
    /// The file that has the function, or - for stdin
    file: PathBuf,
    /// The function to run [default: main, or the only one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// A .npy file or an MLIR literal; once for each argument, in order
    #[arg(long = "input", short, value_name = "VALUE", allow_hyphen_values = true)]
    inputs: Vec<PathBuf>,
    /// A .npy file to write; once for each result, in order [default: print the results]
    #[arg(long = "output", short, value_name = "FILE")]
    outputs: Vec<PathBuf>,
}

impl Run {
    pub(super) fn run(&self, context: &Context) -> Result<(), Error> {
        context.progress.show("reading", 0, 2);
        let module = context.files.read_module(&self.file, &context.registry)?;
        let (name, function) = entry_function(&module, self.entry.as_deref())?;
        let (inputs, outputs) = function.signature();
        check_count(&name, "argument", inputs, "--input", &self.inputs)?;
        if !self.outputs.is_empty() {
            check_count(&name, "result", outputs, "--output", &self.outputs)?;
        }
        let mut arguments = Vec::new();
        for (index, (input, &ty)) in self.inputs.iter().zip(inputs).enumerate() {
            arguments.push(argument(input, ty, context)?.map_err(|why| {
                format!("argument #{index} of @{} needs {ty}, but {why}", name.escape_debug())
            })?);
        }

        context.progress.show("running", 1, 2);
        let results = call(&module, &name, arguments);
        context.progress.finish();
        let (results, warnings) = results?;
        warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
        for (index, (result, &ty)) in results.iter().zip(outputs).enumerate() {
            match self.outputs.get(index) {
                Some(path) => context.files.write(path, |out| write_npy(result, ty, out))?,
                None => print(literal(ty, result, None))?,
            }
            if let Some(poison) = describe_poison(result) {
                note(format_args!("warning: result #{index} {poison}, where any bits will do"));
            }
        }
        leave_to_exit(module);
        Ok(())
    }
}

/// Runs the function on a thread of its own, whose stack has room for deep recursion. Gives its
/// results and the warnings.
fn call(
    module: &Module,
    name: &str,
    arguments: Vec<Tensor>,
) -> Result<(Values, Vec<String>), Error> {
    let call = || {
        let mut interpreter = Interpreter::new(module).with_depth_limit(MAX_DEPTH);
        let results = interpreter.call(name, arguments);
        results.map(|results| (results, interpreter.warnings().map(String::from).collect()))
    };
    thread::scope(|scope| {
        let running = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, call);
        let ended = running.map_err(|why| format!("cannot start a thread: {why}"))?.join();
        Ok(ended.unwrap_or_else(|panic| resume_unwind(panic)).map_err(|trap| trap.diagnostic)?)
    })
}

fn check_count(
    function: &str,
    noun: &str,
    types: &[Type],
    flag: &str,
    given: &[PathBuf],
) -> Result<(), String> {
    if given.len() == types.len() {
        return Ok(());
    }
    let (needed, given) = (counted(types.len(), noun), counted(given.len(), "time"));
    let types = Vec::from_iter(types.iter().map(Type::to_string)).join(", ");
    Err(format!("@{} has {needed} ({types}), but {flag} is given {given}", function.escape_debug()))
}

/// The value that `--input` gives, or how it falls short of `ty`.
fn argument(input: &Path, ty: Type, context: &Context) -> Result<Result<Tensor, String>, Error> {
    let is_file =
        input == "-" || input.extension().is_some_and(|own| own == "npy") || input.exists();
    Ok(if is_file {
        read_npy(context.files.read(input)?.source(), ty).map_err(|why| format!("{input:?} {why}"))
    } else {
        parse_literal(&input.to_string_lossy(), ty, &context.registry)
    })
}
