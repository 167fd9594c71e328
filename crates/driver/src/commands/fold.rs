//! `foldir fold`

use std::path::PathBuf;
use std::time::Instant;

use foldir_ir::PrintOptions;

use super::{Context, changes, leave_to_exit, unfolded};
use crate::error::{harmless, note};
use crate::settings::{MaxGrowth, Target};
use crate::{ArgumentShape, Error, FoldOptions, Format, fold_with};

/// How many of the ops that are left the summary names.
const MAX_LISTED: usize = 3;

const EXAMPLES: &str = "\
Examples:
  foldir fold model.mlir -o folded.mlir
  foldir fold model.mlir -o model.mlir --max-growth 200MiB
  foldir fold model.mlir -o folded.mlir --fast-math --shape 1x3x224x224 --target tosa";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Fold {
    /// The file to fold, or - for stdin
    input: PathBuf,
    /// The file to write, which may be the input, or - for stdout. A .mlirbc file gets bytecode
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Also make the rewrites that round differently, such as a batch norm into its convolution
    #[arg(long)]
    fast_math: bool,
    /// Pin an argument's extents, such as 1x3x224x224. Give it once for each argument
    #[arg(long = "shape", value_name = "SHAPE")]
    shapes: Vec<ArgumentShape>,
    /// The function that the shapes are for [default: main, or the only one]
    #[arg(long, value_name = "NAME", requires = "shapes")]
    entry: Option<String>,
    /// Leave only what TOSA 1.0 allows
    #[arg(long = "target", value_name = "tosa")]
    specification: Option<crate::Target>,
    #[command(flatten)]
    max_growth: MaxGrowth,
    #[command(flatten)]
    target: Target,
    /// Write bytecode, whatever the name of the output
    #[arg(long)]
    emit_bytecode: bool,
    /// Give each op that has no location its line and column in the input
    #[arg(long)]
    locations: bool,
    /// Write no locations, though the input has them
    #[arg(long, conflicts_with = "locations")]
    strip_locations: bool,
    /// Give the summary on stderr as JSON
    #[arg(long)]
    json: bool,
}

impl Fold {
    pub(super) fn run(&self, context: &Context) -> Result<(), Error> {
        let (start, progress) = (Instant::now(), &context.progress);
        progress.show("reading", 0, 3);
        let mut module = context.files.read_module(&self.input, &context.registry)?;
        progress.show("folding", 1, 3);
        self.target.prepare(&mut module);
        let options = FoldOptions {
            budget: self.max_growth.budget(),
            fast_math: self.fast_math,
            shapes: self.shapes.clone(),
            entry: self.entry.clone(),
            target: self.specification,
        };
        let summary = fold_with(&mut module, options)?;
        self.target.convert(&mut module)?;
        progress.show("writing", 2, 3);
        if self.output == *"-" {
            progress.finish();
        }
        if self.strip_locations {
            module.strip_locations();
        }
        let locations =
            self.locations || (!self.strip_locations && module.strip_implied_locations());
        let options = PrintOptions { locations, ..PrintOptions::default() };
        let is_bytecode =
            self.emit_bytecode || self.output.extension().is_some_and(|own| own == "mlirbc");
        let format =
            if is_bytecode { Format::Bytecode(&context.registry) } else { Format::Text(&options) };
        context.files.write(&self.output, |out| format.write(&module, out))?;
        progress.finish();

        let seconds = start.elapsed().as_secs_f64();
        if self.json {
            let mut report = unfolded::as_json(&module, &summary);
            changes::add_to_json(&summary, &mut report);
            report["seconds"] = seconds.into();
            note(format_args!("{report:#}"));
        } else if !context.is_quiet {
            note(format_args!("{}, time: {seconds:.3} s", unfolded::sizes(&summary)));
            note(unfolded::work(&summary));
            unfolded::as_lines(&module, &summary, MAX_LISTED)
                .iter()
                .chain(&changes::as_lines(&summary))
                .for_each(|line| note(harmless(line)));
        }
        leave_to_exit(module);
        Ok(())
    }
}
