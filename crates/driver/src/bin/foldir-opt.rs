//! `foldir-opt`: `mlir-opt`'s flags, exit codes and output.

fn main() -> std::process::ExitCode {
    foldir::opt_main(foldir::registry())
}
