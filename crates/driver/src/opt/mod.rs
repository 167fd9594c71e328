//! `foldir-opt`: `mlir-opt`'s flags, exit codes and output.

mod expectations;
mod flags;
mod response;
mod timing;

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;

use foldir_ir::{Diagnostic, Module, PrintOptions, Registry, SourceFile};

use self::flags::Flags;
pub(crate) use self::flags::command;
use self::timing::Timing;
use crate::error::{harmless, note};
use crate::input::module_in;
use crate::pipeline::Step;
use crate::process::{Files, explain_fatal_errors};
use crate::settings::use_threads;
use crate::{Error, Format, Pipeline, write_output};

/// The whole of a binary like `foldir-opt`, for the dialects in `registry`. It takes over the process,
/// as [`foldir_main`](crate::foldir_main) does.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     foldir::opt_main(foldir::registry())
/// }
/// ```
pub fn opt_main(registry: Registry) -> ExitCode {
    explain_fatal_errors(1);
    let has_failed = match flags::parse() {
        Ok((flags, matches)) => {
            let outcome = flags.pipeline(&matches).and_then(|own| run(&flags, &own, registry));
            outcome.is_err_and(|error| error.report())
        }
        Err(error) => {
            let _ = error.print();
            error.use_stderr()
        }
    };
    u8::from(has_failed).into()
}

fn run(flags: &Flags, pipeline: &Pipeline, registry: Registry) -> Result<(), Error> {
    if flags.show_dialects {
        let mut dialects = registry.dialects().to_vec();
        dialects.sort_by_key(|dialect| dialect.name);
        let names = Vec::from_iter(dialects.iter().map(|dialect| dialect.name)).join(",");
        return write_output("-", |out| {
            writeln!(out, "Available Dialects: {names}")?;
            dialects.iter().try_for_each(|own| writeln!(out, "  {}: {}", own.name, own.tier))
        });
    }
    pipeline.check_rule_names(&registry)?;
    use_threads(flags.threads)?;
    let files = Files::default();
    let mut job = Job {
        flags,
        pipeline,
        registry: registry.allowing_unregistered(flags.allow_unregistered_dialect),
        options: flags.print_options(),
        timing: Timing::start(),
        dumps: Vec::new(),
        file: files.read(&flags.input)?,
    };
    let outcome = files.write(&flags.output, |out| job.all_parts(out));
    if flags.mlir_timing {
        note(job.timing);
    }
    outcome
}

/// The ranges of `text` between the occurrences of `marker`.
fn parts(text: &[u8], marker: Option<&str>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    if let Some(marker) = marker.filter(|_| !foldir_bytecode::is_bytecode(text)) {
        for at in memchr::memmem::find_iter(text, marker) {
            parts.push(std::mem::replace(&mut start, at + marker.len())..at);
        }
    }
    parts.push(start..text.len());
    parts
}

struct Job<'a> {
    flags: &'a Flags,
    pipeline: &'a Pipeline,
    registry: Registry,
    options: PrintOptions,
    file: SourceFile,
    timing: Timing,
    /// IR dumps that wait to be put in order, with the keys of [`Step::targets`].
    dumps: Vec<(Vec<usize>, Vec<u8>)>,
}

impl Job<'_> {
    /// Writes the output of each part that has one, and reports on the others.
    fn all_parts(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let parts = parts(self.file.source().bytes(), self.flags.split_input_file.as_deref());
        let mut has_failed = false;
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                out.write_all(format!("{}\n", self.flags.output_split_marker).as_bytes())?;
            }
            let outcome = self.transform(part.clone());
            self.flush_dumps();
            if let Ok(module) = &outcome {
                let format = match self.flags.emit_bytecode {
                    true => Format::Bytecode(&self.registry),
                    false => Format::Text(&self.options),
                };
                self.timing.time((usize::MAX, "Output"), || format.write(module, out))?;
            }
            let error = outcome.as_ref().err().cloned();
            let errors = match self.flags.verify_diagnostics {
                Some(strictness) => {
                    expectations::mismatches(&self.file, part.clone(), error, strictness)
                }
                None => Vec::from_iter(error),
            };
            has_failed |= !errors.is_empty();
            errors.iter().for_each(note);
            if index + 1 == parts.len() {
                // The process is about to end, which frees memory much sooner.
                std::mem::forget(outcome);
            }
        }
        if has_failed { Err(io::Error::other(Error::Reported)) } else { Ok(()) }
    }

    fn transform(&mut self, part: Range<usize>) -> Result<Module, Diagnostic> {
        let (flags, steps) = (self.flags, self.pipeline.steps());
        // Tests that were written for mlir-opt may give an op a property that it does not have.
        let mut dropped = Vec::new();
        let set_aside = |unknown| {
            dropped.push(unknown);
            Ok(())
        };
        let parse = || module_in(&self.file, part, &self.registry, set_aside);
        let mut module = self.timing.time((0, "Parser"), parse)?;
        for unknown in dropped {
            note(format_args!("warning: dropped, as by mlir-opt: {}", harmless(unknown.message())));
        }
        flags.target.prepare(&mut module);
        let mut budget =
            flags.max_growth.budget().unwrap_or_else(|| self.pipeline.default_budget(&module));
        let last_rewrite = steps.iter().rposition(Step::rewrites);
        for (index, step) in steps.iter().enumerate() {
            let is_among = |names: &[String]| names.iter().any(|name| name == step.name);
            if flags.mlir_print_ir_before_all || is_among(&flags.mlir_print_ir_before) {
                self.dump("Before", step, &module);
            }
            self.timing.time((index + 1, step.title), || step.run(&mut module, &mut budget))?;
            if step.rewrites() && flags.verify_each.unwrap_or(last_rewrite == Some(index)) {
                let verified = self.timing.time((steps.len() + 1, "Verifier"), || module.verify());
                verified.inspect_err(|_| {
                    note(format_args!("note: the IR is invalid after {}", step.name));
                })?;
            }
            if flags.mlir_print_ir_after_all || is_among(&flags.mlir_print_ir_after) {
                self.dump("After", step, &module);
            }
        }
        flags.target.convert(&mut module)?;
        Ok(module)
    }

    fn dump(&mut self, when: &str, step: &Step, module: &Module) {
        for (key, op) in step.targets(module) {
            let (title, name) = (step.title, step.name);
            let mut text =
                format!("// -----// IR Dump {when} {title} ({name}) //----- //\n").into();
            // Writing to memory fails only for a constant that the output will fail on too.
            let _ = if step.is_nested() {
                module.write_op(op, &self.options, &mut text)
            } else {
                module.write(&self.options, &mut text)
            };
            self.dumps.push((key, text));
        }
        if !step.is_nested() {
            self.flush_dumps();
        }
    }

    fn flush_dumps(&mut self) {
        self.dumps.sort_by(|a, b| a.0.cmp(&b.0));
        self.dumps.drain(..).for_each(|(_, text)| note(String::from_utf8_lossy(&text)));
    }
}
