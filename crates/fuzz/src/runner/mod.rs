//! Holds the meaning that foldir gives a program to what MLIR's own compiler makes of it.

mod harness;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use foldir_ir::func::Func;
use foldir_ir::{Module, Op};
use foldir_numeric::{Element, Tensor};
use foldir_passes::Interpreter;
use foldir_reference::{Call, Latitude, Value, refines};
use itertools::Itertools;

use self::harness::Harness;
use crate::Finding;
use crate::check::inputs;
use crate::generate::REGISTRY;

/// A program that takes more is passed over.
const REFERENCE_STEPS: u64 = 1 << 12;

/// How long one of the tools may take.
const PATIENCE: Duration = Duration::from_secs(5);

const TO_LLVM: &str = "builtin.module(\
    func.func(lower-quant-ops),strip-func-quant-types,func.func(linalg-generalize-named-ops),\
    convert-elementwise-to-linalg,convert-tensor-to-linalg,\
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},\
    convert-linalg-to-loops,scf-forall-to-for,expand-strided-metadata,affine-expand-index-ops,lower-affine,\
    convert-complex-to-standard,math-expand-ops{ops=clampf},convert-math-to-funcs,convert-scf-to-cf,\
    convert-math-to-llvm{approximate-log1p=false},convert-math-to-libm,convert-arith-to-llvm,\
    convert-to-llvm,reconcile-unrealized-casts)";

/// MLIR's tools, which compile and run a program.
pub struct Runner {
    /// The installation of LLVM, with `bin/mlir-opt`, `bin/mlir-runner` and `lib`.
    pub llvm: PathBuf,
    /// `torch-mlir-opt`, without which no `tm_tensor` op can be run.
    pub torch_mlir_opt: Option<PathBuf>,
}

/// A program that is ready to be run, with what it should give.
pub struct Trial {
    text: String,
    calls: Vec<Call>,
    /// The ops that it is sure to run, and whose results it prints with no element left open.
    pub ops: BTreeSet<&'static str>,
}

/// How a [`Trial`] went.
pub enum Agreement {
    /// The runner's results are among those that the reference allows, as foldir's are.
    Holds,
    /// MLIR cannot compile or run it, for this reason.
    Untested(String),
    /// They are not.
    Fails(Finding),
}

impl Trial {
    /// The first function of the generated program `text`, on the inputs for which foldir's
    /// interpreter gives what the reference does, and that leaves nothing open.
    pub fn new(text: &str) -> Option<Self> {
        let module = Module::parse(text, &REGISTRY).ok()?;
        let top =
            module.body().regions().flat_map(|region| region.entry()).flat_map(|block| block.ops());
        let function = top.filter_map(Op::to::<Func>).find(|function| function.is_public())?;
        let (name, mut harness, mut calls) =
            (function.sym_name().to_string_lossy(), Harness::default(), Vec::new());
        // MLIR's lowering of a switch drops the upper half of its index.
        let is_wide = |input: &Tensor| {
            input.element() == Element::Int(64)
                && input.iter().any(|bits| bits.significant_bits() > 32)
        };
        let is_fit =
            |inputs: &Vec<Tensor>| !(text.contains("index_switch") && inputs.iter().any(is_wide));
        for inputs in inputs(function)?.into_iter().filter(is_fit) {
            let call = Call::run(
                REFERENCE_STEPS,
                &module,
                &name,
                inputs.iter().map(Value::from).collect(),
            );
            let Some(expected) = call.outcome.as_ref().ok().filter(|own| is_telling(own)) else {
                continue;
            };
            let Ok(ours) = Interpreter::new(&module).call(&name, inputs.clone()) else { continue };
            if refines(&ours.iter().map(Value::from).collect_vec(), expected) {
                harness.call(function, &inputs, expected)?;
                calls.push(call);
            }
        }
        let entry =
            function.code().entry()?.ops().filter(|op| op.results().len() == 0 || !op.is_unused());
        let ops = entry.map(Op::name).collect();
        calls.first()?;
        let whole = Module::parse(&(harness.finish() + text), &REGISTRY).ok()?;
        Some(Self { text: whole.to_string(), calls, ops })
    }

    /// The program, with its `main`.
    pub fn text(&self) -> &str {
        &self.text
    }
}

fn is_telling(results: &[Value]) -> bool {
    let scalars = results.iter().flat_map(Value::scalars);
    (1..=256).contains(&scalars.clone().count())
        && scalars.clone().all(|own| !matches!(own.latitude(), Latitude::Any | Latitude::Poison))
}

impl Runner {
    /// Compiles and runs `trial`.
    ///
    /// # Errors
    /// If a tool cannot be started.
    pub fn judge(&self, trial: &Trial) -> io::Result<Agreement> {
        let mut stages = Vec::new();
        if let Some(tool) =
            self.torch_mlir_opt.as_ref().filter(|_| trial.text.contains("tm_tensor."))
        {
            stages.push(command(tool.clone(), ["--tm-tensor-bufferize", "--tm-tensor-to-loops"]));
        }
        stages
            .push(command(self.llvm.join("bin/mlir-opt"), [&format!("--pass-pipeline={TO_LLVM}")]));
        let runtime = format!("--shared-libs={}", self.runtime()?.display());
        stages.push(command(
            self.llvm.join("bin/mlir-runner"),
            ["--entry-point-result=void", &runtime],
        ));
        let mut text = trial.text.clone();
        for stage in &mut stages {
            match pass_through(stage, &text)? {
                Ok(output) => text = output.lines().map(restricted).join("\n"),
                Err(why) => return Ok(Agreement::Untested(why)),
            }
        }
        let mut printed = text.lines().map_while(|line| line.parse().ok());
        for call in &trial.calls {
            let expected = call.outcome.as_deref().unwrap_or_default();
            let given: Option<Vec<_>> =
                expected.iter().map(|own| harness::read(&mut printed, own)).collect();
            if !given.as_ref().is_some_and(|given| refines(given, expected)) {
                return Ok(Agreement::Fails(Finding::new(
                    "mlir-runner differs",
                    call.mismatch(given),
                )));
            }
        }
        Ok(Agreement::Holds)
    }

    /// The library with `printU64`, whose name may end in a version.
    fn runtime(&self) -> io::Result<PathBuf> {
        let files = self.llvm.join("lib").read_dir()?.flatten();
        let mut found = files.filter(|file| {
            file.file_name().to_string_lossy().starts_with("libmlir_c_runner_utils.")
        });
        found
            .next()
            .map(|file| file.path())
            .ok_or_else(|| io::Error::other("there is no libmlir_c_runner_utils"))
    }
}

/// MLIR's bufferization needs to be told that nothing else has the buffers that torch-mlir makes.
fn restricted(line: &str) -> String {
    match line.contains("bufferization.to_tensor") {
        true => line.replacen(" : ", " restrict writable : ", 1),
        false => line.into(),
    }
}

fn command<const N: usize>(tool: PathBuf, arguments: [&str; N]) -> Command {
    let mut command = Command::new(tool);
    // Naming the frames of a crash takes seconds.
    command.args(arguments).env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(Stdio::null());
    command
}

/// What `tool` makes of `text`, or why it makes nothing.
fn pass_through(tool: &mut Command, text: &str) -> io::Result<Result<String, String>> {
    let folder = tempfile::tempdir()?;
    let [input, output, errors] =
        ["input", "output", "errors"].map(|name| folder.path().join(name));
    fs::write(&input, text)?;
    let mut child =
        tool.arg(input).stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill()?;
            return child.wait().map(|_| Err("it does not finish".into()));
        }
        thread::sleep(Duration::from_millis(5));
    }
    if child.wait()?.success() {
        return fs::read_to_string(output).map(Ok);
    }
    let errors = fs::read_to_string(errors)?;
    let first = errors.lines().next().unwrap_or("a crash");
    Ok(Err(first.rsplit("error: ").next().unwrap_or(first).into()))
}
