//! Reading and writing files.

use std::fs;
use std::io::{self, Write};
use std::process::Stdio;

use insta::assert_snapshot;

use crate::sandbox::{FOLDIR, OPT, SUM, Sandbox, opt};

/// More than a pipe holds, and enough to be mapped.
fn large_module() -> String {
    let hex: String = (0..100_000).map(|index| format!("{:02X}", index % 251)).collect();
    format!("%c = arith.constant dense<\"0x{hex}\"> : tensor<100000xi8>")
}

#[test]
fn the_output_may_be_the_input() {
    let sandbox = Sandbox::new().with("módel.mlir", large_module());
    sandbox.run(OPT, &["módel.mlir", "-o", "módel.mlir"], "").ok();
    assert_eq!(sandbox.read("módel.mlir"), opt(&[], &large_module()).ok());
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let sandbox = Sandbox::new().with("out", "old");
    let half_written = foldir::write_output(sandbox.path("out"), |out| {
        out.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()))
    });
    assert!(matches!(half_written, Err(foldir::Error::Write(..))));
    let parts = format!("{SUM}// -----\nnonsense");
    sandbox.run(OPT, &["--split-input-file", "-o", "out"], &parts).error();
    sandbox.run(OPT, &["-o", "fresh"], "nonsense").error();
    assert_eq!(sandbox.read("out"), "old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn ordinary_files_read_like_clean_ones() {
    let windows = format!("\u{feff}// größe\n{}", SUM.trim_end()).replace('\n', "\r\n\t");
    assert_eq!(opt(&[], &windows).ok(), opt(&[], SUM).ok());
}

#[test]
fn utf16_is_refused_by_name() {
    assert!(opt(&[], "m\0o\0d\0u\0l\0e\0").error().contains("UTF-16"));
    assert!(opt(&[], "\0m\0o\0d\0u\0l\0e").error().contains("UTF-16"));
    let units = "\u{feff}module {}".encode_utf16();
    let sandbox = Sandbox::new().with("in", Vec::from_iter(units.flat_map(u16::to_le_bytes)));
    assert_snapshot!(sandbox.run(OPT, &["in"], "").error(), @r#"error: cannot read "in": it is UTF-16, as PowerShell's > writes it; save it as UTF-8"#);
}

#[test]
fn pipes_are_read_and_a_closed_one_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(OPT, &[]);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(large_module().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new().with("real", "old");
    fs::set_permissions(sandbox.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    for (link, target) in [("link", "real"), ("dangling", "missing")] {
        symlink(target, sandbox.path(link)).unwrap();
        sandbox.run(OPT, &["-o", link], SUM).ok();
        assert!(sandbox.path(link).is_symlink());
        assert!(sandbox.read(target).contains("@sum"));
    }
    assert_eq!(sandbox.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn dev_stdout_goes_where_stdout_goes() {
    let sandbox = Sandbox::new().with("in", "");
    let mut log = fs::File::create(sandbox.path("log")).unwrap();
    log.write_all(b"earlier\n").unwrap();
    let mut command = sandbox.command(OPT, &["in", "-o", "/dev/stdout"]);
    assert!(command.stdout(log.try_clone().unwrap()).status().unwrap().success());
    log.write_all(b"later\n").unwrap();
    assert_eq!(sandbox.read("log"), "earlier\nmodule {\n}\n\nlater\n");
}

#[test]
fn nothing_in_a_file_reaches_the_terminal_as_a_control_character() {
    let ty = "tensor<2x!a.b<\"\x1b[31m\">>";
    let text = format!(
        r#"func.func @"f\1B"(%x: {ty}) {{
             "a.\1B"() {{"\1B" = dense<"a"> : {ty}}} : () -> {ty} loc("\1B")
             return
           }}"#
    );
    let sandbox = Sandbox::new().with("in", text);
    let graph = ["in", "--allow-unregistered-dialect", "--view-op-graph", "-o", "out"];
    for (program, arguments) in [
        (FOLDIR, &["stats", "in"][..]),
        (FOLDIR, &["run", "in"]),
        (FOLDIR, &["check", "in", "in"]),
        (OPT, &graph),
    ] {
        let shown = sandbox.run(program, arguments, "").to_string();
        assert!(shown.contains("[31m") && !shown.contains('\x1b'), "{shown:?}");
    }
}
