//! What becomes of one test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::arm::ArmTools;
use super::case::{Case, DESCRIPTION};
use super::program;
use crate::shell::Outcome;

/// The exit status with which the reference model says that a `REQUIRE` failed.
const UNPREDICTABLE: i32 = 1;

/// The stem of the file that has a test as it is, whose results are verified first.
const GRAPH: &str = "graph";

/// The highest rank of TOSA's 8K level.
const MAX_RANK: usize = 6;

pub(super) enum Verdict {
    Compliant,
    Unpredictable,
    Refused,
    AboutLevels,
    NoMlirForm,
    Failed(String),
}

impl Verdict {
    pub(super) fn summary(&self) -> &'static str {
        match self {
            Self::Compliant => "positive, compliant both when run and when folded",
            Self::Unpredictable => "positive, refused for a REQUIRE that the reference model fails",
            Self::Refused => "negative, refused",
            Self::NoMlirForm => {
                "negative, not judged: tosa-translate gives no MLIR that has the error"
            }
            Self::AboutLevels => "negative, not judged: only the rank is beyond a level's limit",
            Self::Failed(_) => "FAILED",
        }
    }
}

/// What a tool did, which is kept beside the test.
struct Record {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Record {
    fn cached(file: &Path, command: &mut Command) -> Outcome<Self> {
        let kept = fs::read(file).ok().and_then(|text| serde_json::from_slice(&text).ok());
        let (status, stdout, stderr) = if let Some(record) = kept {
            record
        } else {
            let Output { status, stdout, stderr } = command.output()?;
            let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
            let record = (status.code().unwrap_or(-1), text(stdout), text(stderr));
            fs::write(file, serde_json::to_vec(&record)?)?;
            record
        };
        Ok(Self { status, stdout, stderr })
    }
}

pub(super) struct Judge {
    pub(super) arm: ArmTools,
    pub(super) foldir: PathBuf,
}

/// Why `foldir` gave no result.
struct Refusal(String);

impl Refusal {
    /// Whether it blames an op for being invalid or undefined, and not for being beyond foldir.
    fn is_of_an_op(&self) -> bool {
        let message = self.0.lines().next().unwrap_or_default();
        message.contains("error: 'tosa.") && !message.contains("not supported")
    }

    fn into_failure(self, step: &str) -> Verdict {
        Verdict::Failed(format!("{step}: {}", self.0.lines().next().unwrap_or_default()))
    }
}

impl Judge {
    pub(super) fn judge(&self, case: &Case) -> Outcome<Verdict> {
        let mut translate = self.arm.command("tosa-translate", &case.directory);
        translate.args(["--deserialize", "test.tosa", "--mlir-print-op-generic"]);
        let translation = Record::cached(&case.directory.join("translation.json"), &mut translate)?;
        // A warning about versions follows the graph.
        let graph = translation.stdout.split("WARNING").next().filter(|_| translation.status == 0);
        match (case.is_negative(), graph) {
            (false, Some(graph)) => self.judge_positive(case, graph),
            (false, None) => Ok(Verdict::Failed("tosa-translate gives no MLIR".into())),
            // The translator takes a loop's result types from its operands.
            (true, Some(_)) if case.kind() == "InputListOutputListMismatch" => {
                Ok(Verdict::NoMlirForm)
            }
            (true, Some(graph))
                if case.kind() == "WrongRank" && program::rank(graph) > MAX_RANK =>
            {
                Ok(Verdict::AboutLevels)
            }
            (true, Some(graph)) => {
                self.judge_negative(case, &program::with_constant_inputs(case, graph)?)
            }
            (true, None) => match program::refused_op(case, &translation.stderr) {
                Some(program) => self.judge_negative(case, &program),
                None => Ok(Verdict::NoMlirForm),
            },
        }
    }

    /// Runs `foldir` in the directory of a test.
    fn foldir(&self, case: &Case, arguments: &[&str]) -> Outcome<Result<(), Refusal>> {
        let mut command = Command::new(&self.foldir);
        command.args(arguments).arg("--quiet").current_dir(&case.directory);
        let Output { status, stderr, .. } = command.output()?;
        let stderr = String::from_utf8_lossy(&stderr).into_owned();
        Ok(match status.code() {
            Some(0) => Ok(()),
            Some(1) => Err(Refusal(stderr)),
            _ => Err(Refusal(format!("ended with {status}: {}", stderr.trim().replace('\n', " ")))),
        })
    }

    /// Folds `constant.mlir` into `folded.mlir`, and says whether only constants are left.
    fn fold(&self, case: &Case, program: &str) -> Outcome<Result<bool, Refusal>> {
        fs::write(case.directory.join("constant.mlir"), program)?;
        let arguments = ["fold", "constant.mlir", "-o", "folded.mlir", "--max-growth", "unlimited"];
        if let Err(refusal) = self.foldir(case, &arguments)? {
            return Ok(Err(refusal));
        }
        let folded = fs::read_to_string(case.directory.join("folded.mlir"))?;
        Ok(Ok(folded.split("= tosa.").skip(1).all(|op| op.starts_with("const"))))
    }

    fn judge_negative(&self, case: &Case, program: &str) -> Outcome<Verdict> {
        let is_folded = matches!(self.fold(case, program)?, Ok(true));
        Ok(match self.foldir(case, &["run", "constant.mlir"])? {
            Ok(()) => Verdict::Failed("run: gives a result".into()),
            Err(refusal) if !refusal.is_of_an_op() => refusal.into_failure("run"),
            Err(_) if is_folded => Verdict::Failed("fold: gives a result".into()),
            Err(_) => Verdict::Refused,
        })
    }

    fn judge_positive(&self, case: &Case, graph: &str) -> Outcome<Verdict> {
        let mut model = self.arm.command("tosa_reference_model", &case.directory);
        model.args(["--test_desc", DESCRIPTION, "--precise_mode", "1"]);
        let program = program::with_constant_inputs(case, graph)?;
        match Record::cached(&case.directory.join("reference.json"), &mut model)?.status {
            0 => {}
            UNPREDICTABLE => {
                let verdict = self.judge_negative(case, &program)?;
                let is_refused = matches!(verdict, Verdict::Refused);
                return Ok(if is_refused { Verdict::Unpredictable } else { verdict });
            }
            status => {
                return Ok(Verdict::Failed(format!("the reference model ends with {status}")));
            }
        }
        fs::write(case.directory.join(format!("{GRAPH}.mlir")), graph)?;
        if let Some(failure) = self.check(case, GRAPH, case.inputs())? {
            return Ok(failure);
        }
        Ok(match self.fold(case, &program)? {
            Ok(true) => self.check(case, "folded", [].into_iter())?.unwrap_or(Verdict::Compliant),
            Ok(false) => Verdict::Failed("fold: leaves an op".into()),
            Err(refusal) => refusal.into_failure("fold"),
        })
    }

    /// Runs the file called `stem`, and has Arm's verifier look at each result that is new to it.
    fn check<'a>(
        &self,
        case: &Case,
        stem: &str,
        inputs: impl Iterator<Item = &'a str>,
    ) -> Outcome<Option<Verdict>> {
        let ours = |name| format!("{stem}-{name}.npy");
        let mut arguments = vec!["run".into(), format!("{stem}.mlir")];
        arguments.extend(inputs.map(|file| format!("--input={file}")));
        arguments.extend(case.outputs().map(|(name, _)| format!("--output={}", ours(name))));
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        if let Err(refusal) = self.foldir(case, &arguments)? {
            return Ok(Some(refusal.into_failure(stem)));
        }
        for (name, reference) in case.outputs() {
            let read = |file| fs::read(case.directory.join(file));
            if stem != GRAPH && read(ours(name))? == read(format!("{GRAPH}-{name}.npy"))? {
                continue;
            }
            let mut verify = self.arm.command("tosa_verify", &case.directory);
            verify.args(["--test_desc", DESCRIPTION, "--ofm_name", name]);
            verify.args(["--imp_result_file", &ours(name), "--ref_result_file", reference]);
            let bounds = format!("bounds_{reference}");
            if case.directory.join(&bounds).exists() {
                verify.args(["--bnd_result_file", &bounds]);
            }
            let Output { status, stderr, .. } = verify.output()?;
            if !status.success() {
                let why = String::from_utf8_lossy(&stderr);
                let why: Vec<_> = why.lines().filter(|line| !line.starts_with("WARNING")).collect();
                return Ok(Some(Verdict::Failed(format!("{stem}: {}", why.join(" ")))));
            }
        }
        Ok(None)
    }
}
