//! What merges and what goes.

use foldir_passes::cse;
use foldir_testing::{canonicalized, function, listing, parse};

use crate::ARGUMENTS;

const READ: &str =
    "vector.transfer_read %arg0[%arg2, %arg2], %arg3 : memref<8x8xf32>, vector<4xf32>";
const WRITE: &str =
    "vector.transfer_write %arg4, %arg0[%arg2, %arg2] : vector<4xf32>, memref<8x8xf32>";
const UPDATE: &str =
    "vector.transfer_write %arg4, %arg1[%arg2, %arg2] : vector<4xf32>, tensor<8x8xf32>";

fn masked(op: &str, results: &str) -> String {
    format!("vector.mask %arg5 {{ {op} }} : vector<4xi1> {results}")
}

fn reads_after_cse(between: &str, second: &str) -> usize {
    let body = format!(
        "%a = {READ}\n{between}\n%b = {second}\nreturn %a, %b : vector<4xf32>, vector<4xf32>"
    );
    let mut module = parse(&function(ARGUMENTS, &body));
    cse(module.body_mut());
    module.verify().unwrap();
    listing(&module).matches("transfer_read").count()
}

#[test]
fn reads_merge_unless_a_write_to_memory_comes_between() {
    assert_eq!(reads_after_cse(UPDATE, READ), 1);
    assert_eq!(reads_after_cse(WRITE, READ), 2);
    assert_eq!(reads_after_cse(&masked(WRITE, ""), READ), 2);
}

#[test]
fn an_op_under_a_mask_is_not_its_like_outside() {
    assert_eq!(reads_after_cse("", &masked(READ, "-> vector<4xf32>")), 2);
}

#[test]
fn only_what_writes_stays_when_it_is_unused() {
    let is_kept = |op: &str| canonicalized(ARGUMENTS, &format!("{op}\nreturn")) != "return";
    for op in [READ, UPDATE, &masked(READ, "-> vector<4xf32>")] {
        assert!(!is_kept(op), "{op}");
    }
    for op in [WRITE, &masked(WRITE, ""), "vector.print %arg3 : f32"] {
        assert!(is_kept(op), "{op}");
    }
}
