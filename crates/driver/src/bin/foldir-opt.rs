//! `foldir-opt`: `mlir-opt`'s flags, exit codes and output.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use foldir_ir::{Module, PrintOptions, RewriteOptions, SourceFile};
use foldir_numeric::Source;
use foldir_passes::Budget;

fn run() -> Result<(), Box<dyn Error>> {
    let (mut options, mut passes) = (PrintOptions::default(), Vec::new());
    let (mut input, mut output, mut allows_unregistered) = (None, None, false);
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "-o" => output = args.next(),
            "--mlir-print-op-generic" => options.generic = true,
            "--mlir-print-debuginfo" => options.locations = true,
            "--mlir-print-local-scope" => options.local_scope = true,
            "--allow-unregistered-dialect" => allows_unregistered = true,
            "--canonicalize" | "--cse" => passes.push(arg),
            _ if arg.starts_with('-') => return Err(format!("error: unknown flag {arg}").into()),
            _ => input = Some(arg),
        }
    }
    let file = match &input {
        Some(path) => SourceFile::new(path, Source::map(&File::open(path)?)?),
        None => {
            let mut text = Vec::new();
            io::stdin().read_to_end(&mut text)?;
            SourceFile::new("<stdin>", text.into())
        }
    };
    let registry = foldir::registry().allowing_unregistered(allows_unregistered);
    let mut module = Module::parse_file(&file, 0..file.source().bytes().len(), &registry)?;
    for pass in passes {
        if pass == "--cse" {
            foldir_passes::cse(module.body_mut());
        } else {
            foldir_passes::canonicalize(
                module.body_mut(),
                &RewriteOptions::default(),
                &mut Budget::Unlimited,
            )?;
        }
        module.verify()?;
    }
    let mut out: Box<dyn Write> = match output {
        Some(path) => Box::new(File::create(path)?),
        None => Box::new(io::stdout()),
    };
    Ok(module.write(&options, &mut out)?)
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
