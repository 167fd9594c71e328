//! Long chains take work in proportion to their length.

use foldir_testing::{canonicalize, count_hits, listing};

const COUNT: usize = 40;

/// A function from `%t0` to the last of the tensors that `step` makes, each from the one before.
fn chain(ty: &str, step: impl Fn(usize) -> String) -> String {
    let steps = (0..COUNT).map(step).collect::<Vec<_>>().join("\n");
    format!(
        "func.func @main(%t0: {ty}, %c: index, %x: i32) -> {ty} {{
           {steps}  return %t{COUNT} : {ty}
         }}"
    )
}

#[test]
fn the_dims_along_a_chain_of_updates_are_done_together() {
    let text = chain("tensor<?xi32>", |n| {
        format!(
            "%d{n} = tensor.dim %t{n}, %c : tensor<?xi32>
             %t{} = tensor.insert %x into %t{n}[%d{n}] : tensor<?xi32>",
            n + 1
        )
    });
    let (after, hits) = count_hits(&text, "dim_of_update");
    assert!(hits < COUNT / 4, "{hits}");
    assert_eq!(listing(&after).matches("tensor.dim %arg0,").count(), COUNT);
}

#[test]
fn generates_that_read_each_other_twice_do_not_double_without_end() {
    let text = chain("tensor<4xi32>", |n| {
        format!(
            "%t{} = tensor.generate {{ ^element(%i: index):
               %a = tensor.extract %t{n}[%i] : tensor<4xi32>
               %b = tensor.extract %t{n}[%c] : tensor<4xi32>
               %product = arith.muli %a, %b : i32  tensor.yield %product : i32
             }} : tensor<4xi32>",
            n + 1
        )
    });
    let after = listing(&canonicalize(&text));
    assert!(after.matches("tensor.generate").count() < COUNT / 4);
    assert!(after.lines().count() < 100 * COUNT);
}
