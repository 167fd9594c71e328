//! `foldir`: folds, runs, checks and describes MLIR.

fn main() -> std::process::ExitCode {
    foldir::foldir_main(foldir::registry())
}
