//! The command line, in `mlir-opt`'s spelling.

use std::convert::Infallible;
use std::ffi::OsString;
use std::iter::zip;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use foldir_ir::PrintOptions;

use super::response;
use crate::pipeline::{PASSES, switch};
use crate::settings::{MaxGrowth, Target, thread_count};
use crate::{Error, Pipeline};

const SPLIT_MARKER: &str = "// -----";

const EXAMPLES: &str = "\
Flags take one dash or two. Passes run in the order given. @FILE stands for the arguments in FILE.

Examples:
  foldir-opt model.mlir --fold-constants --canonicalize --cse -o folded.mlir
  foldir-opt test.mlir --split-input-file --verify-diagnostics
  foldir-opt model.mlir --pass-pipeline='builtin.module(func.func(canonicalize{top-down=false}))'";

/// Which errors `--verify-diagnostics` holds against the comments.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Strictness {
    /// An error that no comment expects is a failure
    All,
    /// Only a comment whose error does not come is a failure
    OnlyExpected,
}

#[derive(Args)]
pub(super) struct Flags {
    /// The file to read, or - for stdin
    #[arg(default_value = "-")]
    pub(super) input: PathBuf,
    /// The file to write, or - for stdout
    #[arg(short, alias = "o", value_name = "FILE", default_value = "-")]
    pub(super) output: PathBuf,
    /// Write bytecode, and not text
    #[arg(long)]
    pub(super) emit_bytecode: bool,
    /// Treat each part of the input, between markers, as a file of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "", value_parser = marker)]
    pub(super) split_input_file: Option<String>,
    /// What to write between the outputs of the parts
    #[arg(long, value_name = "MARKER", default_value = SPLIT_MARKER)]
    pub(super) output_split_marker: String,
    /// Succeed if errors come on the lines that expected-error comments name
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "all")]
    pub(super) verify_diagnostics: Option<Strictness>,
    /// Verify after every pass; by default only after the last, and with =false after none
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_parser = switch)]
    pub(super) verify_each: Option<bool>,
    /// Let ops, types and attributes of any dialect pass through
    #[arg(long)]
    pub(super) allow_unregistered_dialect: bool,
    /// The passes as text, such as builtin.module(func.func(cse))
    #[arg(long, short, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    #[command(flatten)]
    pub(super) max_growth: MaxGrowth,
    #[command(flatten)]
    pub(super) target: Target,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    pub(super) threads: Option<u16>,
    /// Use one thread
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Print on stderr how long each stage took
    #[arg(long)]
    pub(super) mlir_timing: bool,
    /// List the dialects that foldir has, and exit
    #[arg(long)]
    pub(super) show_dialects: bool,

    /// Write every op in generic syntax
    #[arg(long, help_heading = "Printing")]
    mlir_print_op_generic: bool,
    /// Write locations
    #[arg(long, help_heading = "Printing")]
    mlir_print_debuginfo: bool,
    /// Use no aliases, and write no resources
    #[arg(long, help_heading = "Printing")]
    mlir_print_local_scope: bool,
    /// Elide constants of more elements than this
    #[arg(long, help_heading = "Printing", value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<u64>,
    /// Leave out resources of more characters than this
    #[arg(long, help_heading = "Printing", value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<u64>,
    /// Write constants of more elements than this in hex; -1 for never [default: 100]
    #[arg(long, help_heading = "Printing", value_name = "N", allow_negative_numbers = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
    /// Print the IR on stderr before each pass
    #[arg(long, help_heading = "Printing")]
    pub(super) mlir_print_ir_before_all: bool,
    /// Print the IR on stderr after each pass
    #[arg(long, help_heading = "Printing")]
    pub(super) mlir_print_ir_after_all: bool,
    /// Print the IR on stderr before these passes
    #[arg(long, help_heading = "Printing", value_name = "PASS", value_delimiter = ',')]
    #[arg(value_parser = pass_names(), hide_possible_values = true)]
    pub(super) mlir_print_ir_before: Vec<String>,
    /// Print the IR on stderr after these passes
    #[arg(long, help_heading = "Printing", value_name = "PASS", value_delimiter = ',')]
    #[arg(value_parser = pass_names(), hide_possible_values = true)]
    pub(super) mlir_print_ir_after: Vec<String>,
}

fn marker(text: &str) -> Result<String, Infallible> {
    Ok(if text.is_empty() { SPLIT_MARKER } else { text }.into())
}

fn pass_names() -> Vec<&'static str> {
    PASSES.iter().map(|def| def.name).collect()
}

pub(crate) fn command() -> Command {
    let passes = PASSES.iter().map(|def| {
        let flag = Arg::new(def.name).long(def.name).help(def.summary).help_heading("Passes");
        let flag = flag.action(ArgAction::Append).value_name("OPTIONS");
        flag.num_args(0..=1).require_equals(true).default_missing_value("")
    });
    Flags::augment_args(Command::new("foldir-opt"))
        .about("Runs passes over MLIR, with mlir-opt's flags, exit codes and output")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES)
        .args_override_self(true)
        .args(passes)
}

/// `arguments` as clap reads them: a long flag has two dashes, and a switch no `=true`.
fn in_clap_spelling(arguments: impl Iterator<Item = OsString>, command: &Command) -> Vec<OsString> {
    let is_switch = |name: &str| {
        let mut flags = command.get_arguments();
        flags.any(|flag| flag.get_long() == Some(name) && !flag.get_action().takes_values())
    };
    let (mut spelled, mut arguments) = (Vec::<OsString>::new(), arguments.peekable());
    while let Some(argument) = arguments.next_if(|argument| argument != "--") {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-')).unwrap_or_default();
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let long = OsString::from(format!("--{name}"));
        match switch(value) {
            _ if name.len() < 2 || !name.starts_with(char::is_alphabetic) => spelled.push(argument),
            Ok(true) if is_switch(name) => spelled.push(long),
            Ok(false) if is_switch(name) => spelled.retain(|earlier| *earlier != long),
            _ => spelled.push(format!("--{flag}").into()),
        }
    }
    spelled.extend(arguments);
    spelled
}

/// Whether the two flags differ in one short stretch, next to what they share. clap's own idea of
/// near takes in flags that only have many letters in common.
fn is_likely_typo(typed: &str, known: &str) -> bool {
    let [typed, known] = [typed, known].map(|flag| flag.trim_start_matches('-').as_bytes());
    let start = zip(typed, known).take_while(|(a, b)| a == b).count();
    let ends = zip(typed[start..].iter().rev(), known[start..].iter().rev());
    let shared = start + ends.take_while(|(a, b)| a == b).count();
    typed.len().max(known.len()) - shared <= shared.min(2)
}

/// Reads the program's arguments. `--help` and `--version` come back as errors, as clap has it.
pub(super) fn parse() -> Result<(Flags, ArgMatches), clap::Error> {
    let mut command = command();
    let arguments = response::expand(std::env::args_os());
    let arguments = arguments.map_err(|why| command.error(ErrorKind::Io, why))?;
    let arguments = in_clap_spelling(arguments.into_iter(), &command);
    let matches = command.try_get_matches_from_mut(arguments).map_err(|error| {
        let (ErrorKind::UnknownArgument, Some(flag)) =
            (error.kind(), error.get(ContextKind::InvalidArg).map(ToString::to_string))
        else {
            return error;
        };
        let near = error.get(ContextKind::SuggestedArg).map(ToString::to_string);
        let near = near.filter(|near| is_likely_typo(&flag, near));
        let hint = near.map(|near| format!("; is {near} meant?"));
        let message = if flag.starts_with('-') {
            format!("foldir has no pass or flag {flag:?}{}", hint.unwrap_or_default())
        } else {
            format!("{flag:?} would be a second input")
        };
        command.error(ErrorKind::UnknownArgument, message)
    })?;
    let mut flags = Flags::from_arg_matches(&matches)?;
    if flags.mlir_disable_threading {
        flags.threads = Some(1);
    }
    Ok((flags, matches))
}

impl Flags {
    pub(super) fn pipeline(&self, matches: &ArgMatches) -> Result<Pipeline, Error> {
        let mut passes = Vec::new();
        for def in PASSES {
            let positions = matches.indices_of(def.name).into_iter().flatten();
            let options = matches.get_many::<String>(def.name).into_iter().flatten();
            passes.extend(positions.zip(options).map(|(at, options)| (at, def.name, options)));
        }
        passes.sort_unstable();
        match (&self.pass_pipeline, passes.first()) {
            (Some(text), None) => text.parse(),
            (Some(_), Some((_, name, _))) => {
                Err(format!("--{name} cannot go with --pass-pipeline; put it in there").into())
            }
            (None, _) => {
                let mut pipeline = Pipeline::default();
                passes.iter().try_for_each(|(_, name, options)| pipeline.push(name, options))?;
                Ok(pipeline)
            }
        }
    }

    pub(super) fn print_options(&self) -> PrintOptions {
        let defaults = PrintOptions::default();
        let hex_over = self.mlir_print_elementsattrs_with_hex_if_larger;
        PrintOptions {
            generic: self.mlir_print_op_generic,
            locations: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            elide_elements_over: self.mlir_elide_elementsattrs_if_larger,
            elide_resources_over: self.mlir_elide_resource_strings_if_larger,
            hex_over: hex_over.map_or(defaults.hex_over, |limit| limit.try_into().ok()),
        }
    }
}
