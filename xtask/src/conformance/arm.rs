//! Arm's generator, translator, reference model and verifier.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::shell::{Outcome, run};

const GENERATOR: &str = "tosa_verif_build_tests";

const HOW_TO_INSTALL: &str = "Arm's TOSA tools are not on the PATH. To install them:
    python3 -m venv target/arm && target/arm/bin/pip install tosa-tools==2026.11.0
    export PATH=$PWD/target/arm/bin:$PATH";

/// Those of TOSA 1.0, and the draft's 64-bit integers.
const EXTENSIONS: &str = "bf16 controlflow doubleround dynamic fft fp8e4m3 fp8e5m2 inexactround int16 int4 int64 variable";

/// The generator offers the draft's operators whatever the version. MLIR 22 lacks these.
const DRAFT_OPERATORS: &str = "argmin|assert_equal_shape|exp2_shape|log2_|(max|min|mod)_shape\
    |matmul_t|row_gather|.*_adaptive|.*_block_scaled";

/// One run of the generator.
pub(super) struct Batch {
    name: &'static str,
    /// A regular expression for the start of an operator's name.
    operators: &'static str,
    options: &'static str,
}

/// The generator has no tests of float sums that give under 1,000 results, so some batches are
/// larger, and take a sample of each operator's options.
pub(super) const BATCHES: &[Batch] = &[
    Batch { name: "small", operators: "", options: "--tensor-dim-range 1,8" },
    Batch {
        name: "sums",
        operators: "avg_pool2d|conv2d|depthwise_conv2d|matmul|reduce_sum|transpose_conv2d",
        options: "--tensor-dim-range 16,36 --test-selection-criteria default --maximum-tests 1",
    },
    Batch {
        name: "volumes",
        operators: "conv3d",
        options: "--tensor-dim-range 7,12 --test-selection-criteria default --maximum-tests 1",
    },
    Batch {
        name: "fourier",
        operators: "r?fft2d",
        options: "--target-shape 1,32,64 9,16,16 600,1,4",
    },
    Batch {
        name: "negative",
        operators: "",
        options: "--tensor-dim-range 1,8 --test-type negative --test-selection-criteria default \
            --target-dtype bool int4 int8 int16 int32 int48 fp16 bf16 fp32 fp8e4m3 fp8e5m2 shape",
    },
];

pub(super) struct ArmTools {
    scripts: PathBuf,
    /// Where the programs are that most scripts only start, which takes Python far longer.
    programs: PathBuf,
}

impl ArmTools {
    pub(super) fn find() -> Outcome<Self> {
        let path = env::var_os("PATH").unwrap_or_default();
        let scripts = env::split_paths(&path).find(|directory| directory.join(GENERATOR).exists());
        let scripts = scripts.ok_or(HOW_TO_INSTALL)?.canonicalize()?;
        let pythons = fs::read_dir(scripts.with_file_name("lib")).into_iter().flatten().flatten();
        let mut programs = pythons.map(|python| python.path().join("site-packages/tosa_tools/bin"));
        let programs = programs.find(|programs| programs.exists()).unwrap_or(scripts.clone());
        Ok(Self { scripts, programs })
    }

    /// One of the tools, to be run in the directory of a test.
    pub(super) fn command(&self, tool: &str, directory: &Path) -> Command {
        let mut command = Command::new(self.programs.join(tool));
        command.current_dir(directory);
        command
    }

    /// The directory in `cache` that has the tests of `batch`, which are generated if need be.
    pub(super) fn generate(&self, batch: &Batch, seed: u64, cache: &Path) -> Outcome<PathBuf> {
        let tests = cache.join(batch.name);
        if !tests.exists() {
            fs::create_dir_all(cache)?;
            let unfinished = tempfile::tempdir_in(cache)?;
            run(Command::new(self.scripts.join(GENERATOR))
                .args(["--seed", &seed.to_string(), "--tosa-version", "1.0", "--profile", "all"])
                .args(["--filter", &format!("(?!{DRAFT_OPERATORS})({})", batch.operators)])
                .arg("--extension")
                .args(EXTENSIONS.split(' ').map(|name| format!("tosa-ext-{name}")))
                .args(batch.options.split(' '))
                .arg("-o")
                .arg(unfinished.path()))?;
            fs::rename(unfinished.keep(), &tests)?;
        }
        Ok(tests)
    }
}
