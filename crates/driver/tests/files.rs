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
fn other_formats_are_refused_by_name() {
    for (start, name) in [
        (&b"\x1c\0\0\0TOSA"[..], "tosa-translate"),
        (b"\x1c\0\0\0TFL3", "TFLite"),
        (b"\x08\x08\x12\x07pytorch", "ONNX"),
        (b"PK\x03\x04", ".npz"),
    ] {
        let sandbox = Sandbox::new().with("in", start).with("f", "func.func @f(%x: i8) { return }");
        assert!(sandbox.run(FOLDIR, &["fold", "in"], "").error().contains(name));
        assert!(sandbox.run(FOLDIR, &["run", "f", "--input=in"], "").error().contains(name));
    }
    opt(&[], "//  TOSA\n").ok();
}

#[test]
fn an_empty_file_is_not_folded() {
    let sandbox = Sandbox::new().with("out", "old");
    assert!(sandbox.run(FOLDIR, &["fold", "-", "-o", "out"], "\n").error().contains("it is empty"));
    assert_eq!(sandbox.read("out"), "old");
}

/// Runs `foldir check` on a large file, which `change` gets while foldir waits for the second.
#[cfg(unix)]
fn check_while(change: impl FnOnce(fs::File) -> io::Result<()>) -> (Option<i32>, String) {
    let text = format!("func.func @f() -> T {{ {}  return %c : T }}", large_module());
    let text = text.replace('T', "tensor<100000xi8>");
    let sandbox = Sandbox::new().with("in", &text);
    let mut command = sandbox.command(FOLDIR, &["check", "in", "-"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut second = child.stdin.take().unwrap();
    // No pipe holds this much, so foldir has begun on the second file once it is written.
    second.write_all((text + &" ".repeat(2 << 20)).as_bytes()).unwrap();
    fs::File::options().write(true).open(sandbox.path("in")).and_then(change).unwrap();
    drop(second);
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(unix)]
#[test]
fn an_input_that_changes_is_an_error() {
    use std::os::unix::fs::FileExt;

    let (status, error) = check_while(|file| file.set_len(0));
    assert!(status == Some(2) && error.contains("cut short"), "{status:?} {error}");
    let (status, error) = check_while(|file| {
        file.write_all_at(b"77", 5000)?;
        file.set_modified(std::time::UNIX_EPOCH)
    });
    assert!(status == Some(2) && error.contains("changed it"), "{status:?} {error}");
}

#[test]
fn a_module_that_was_read_does_not_need_its_file() {
    let sandbox = Sandbox::new().with("in", large_module());
    let module = foldir::read_module(sandbox.path("in"), &foldir::registry()).unwrap();
    fs::write(sandbox.path("in"), "").unwrap();
    assert_eq!(module.to_string().trim_end(), opt(&[], &large_module()).ok().trim_end());
}

#[test]
fn threads_that_do_not_start_are_an_error() {
    let sandbox = Sandbox::new().with("in", SUM);
    let run = |flags: &[&str]| {
        let mut command = sandbox.command(FOLDIR, &[&["check", "in", "in"], flags].concat());
        let output = command.env("RUST_MIN_STACK", (usize::MAX / 2).to_string()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run(&[]), (Some(2), "error: cannot start threads; --threads 1 needs none\n".into()));
    assert_eq!(run(&["--threads=1"]), (Some(0), String::new()));
}

#[test]
fn arguments_come_from_files_too() {
    let sandbox = Sandbox::new().with("a b", SUM).with("inner", "--canonicalize\r\n");
    let sandbox = sandbox.with("outer", "'a b'\n@inner").with("endless", "@endless");
    assert_eq!(sandbox.run(OPT, &["@outer"], "").ok(), opt(&["--canonicalize"], SUM).ok());
    assert!(sandbox.run(OPT, &["@endless"], "").error().contains("include themselves"));
    assert!(sandbox.run(OPT, &["@missing"], "").error().contains("cannot read \"@missing\""));
}

#[test]
fn an_empty_split_marker_is_the_usual_one() {
    let parts = format!("{SUM}// -----\n{SUM}");
    assert_eq!(
        opt(&["--split-input-file="], &parts).ok(),
        opt(&["--split-input-file"], &parts).ok()
    );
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
