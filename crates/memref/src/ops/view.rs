//! Other ways to index a buffer.

use std::iter::zip;

use foldir_ir::{
    AnyMap, Attribute, DYNAMIC, I64Array, INDEX, Shape, Verified, directive, ensure, op,
};
use foldir_tensor::Window;

use crate::common::checks::{same_elements, same_space, verify_sizes, without_layouts};
use crate::common::strides::{plus, times};
use crate::constraints::{BUFFER, BYTES, RANKED, STRIDED, shape_of};
use crate::{MEMREF, Strides};

op! {
    /// A window of `source`. The result may leave out dimensions of size 1.
    Subview = "memref.subview" in MEMREF {
        operands: (source: STRIDED, offsets: [INDEX], sizes: [INDEX], strides: [INDEX]),
        attributes: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array),
        results: (result: STRIDED),
        traits: PURE,
        format: "$source `` index-list($offsets, $static_offsets) index-list($sizes, $static_sizes)
                 index-list($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)",
        result_name: "subview",
        verify: verify_subview,
    }
}

op! {
    /// The buffer of `source`, with an offset, sizes and strides that owe nothing to its own.
    ReinterpretCast = "memref.reinterpret_cast" in MEMREF {
        operands: (source: BUFFER, offsets: [INDEX], sizes: [INDEX], strides: [INDEX]),
        attributes: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array),
        results: (result: STRIDED),
        traits: PURE,
        format: "$source `to` `offset` `` `:` index-list($offsets, $static_offsets)
                 `` `,` `sizes` `` `:` index-list($sizes, $static_sizes)
                 `` `,` `strides` `` `:` index-list($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)",
        result_name: "reinterpret_cast",
        verify: verify_reinterpretation,
    }
}

op! {
    /// `input` with its dimensions in another order.
    Transpose = "memref.transpose" in MEMREF {
        operands: (input: STRIDED),
        attributes: (permutation: AnyMap),
        results: (result: STRIDED),
        traits: PURE,
        format: "$input custom<BareMap>($permutation) attr-dict `:` type($input) `to` type($result)",
        result_name: "transpose",
        verify: verify_transpose,
    }
}

op! {
    /// The bytes of `source` from `shift` on, as elements of any type.
    ViewBytes = "memref.view" in MEMREF {
        operands: (source: BYTES, shift: INDEX, sizes: [INDEX]),
        results: (result: RANKED),
        traits: PURE,
        format: "$source `[` $shift `]` `` `[` $sizes `]` attr-dict
                 `:` type($source) `to` type($result)",
        result_name: "view",
        verify: |op: ViewBytes| {
            let (from, to) = (op.source().ty(), op.ty());
            without_layouts([from, to]).and(same_space(from, to)).and(verify_sizes(to, op.sizes()))
        },
    }
}

directive! {
    /// `(d0, d1) -> (d1, d0)`
    pub(crate) BareMap(map: Attribute) {
        parse: |parser, _, map| parser.affine_map().map(|read| *map = Some(read)),
        print: |_, printer, map| {
            if let Some(Attribute::AffineMap(map)) = map {
                printer.bare_affine_map(map);
            }
        },
    }
}

fn verify_subview(op: Subview) -> Verified {
    let (from, to) = (op.source().ty(), op.ty());
    Window::of(*op).verify(from, to).and(same_space(from, to))?;
    let (whole, given) = (Strides::declared(from), Strides::declared(to));
    let scaled = |numbers| zip(&whole.steps, numbers).map(|(&step, &number)| times(step, number));
    let offset = scaled(op.static_offsets()).fold(whole.offset, plus);
    let implied = Strides { offset, steps: scaled(op.static_strides()).collect() };
    let mut kept = zip(shape_of(to), &given.steps).peekable();
    let mut dims = zip(op.static_sizes(), &implied.steps);
    let is_reduction = dims.all(|dim| kept.next_if_eq(&dim).is_some() || *dim.0 == 1);
    ensure!(
        offset == given.offset && is_reduction && kept.next().is_none(),
        "gives the layout {implied}, less any dimensions of size 1, not {to}"
    );
    Ok(())
}

fn verify_reinterpretation(op: ReinterpretCast) -> Verified {
    let (from, to, window) = (op.source().ty(), op.ty(), Window::of(*op));
    let Strides { offset, steps } = Strides::declared(to);
    for (what, list, typed, least) in [
        ("offsets", window.offsets, &[offset][..], 0),
        ("sizes", window.sizes, shape_of(to), 0),
        ("strides", window.strides, &steps, i64::MIN),
    ] {
        list.verify(what, typed.len())?;
        for (&own, &typed) in zip(list.numbers, typed) {
            ensure!(own >= least || own == DYNAMIC, "cannot have negative {what}");
            ensure!(typed == own || typed == DYNAMIC, "has {what} that are not those of {to}");
        }
    }
    same_elements(from, to).and(same_space(from, to))
}

fn verify_transpose(op: Transpose) -> Verified {
    let (from, to) = (op.input().ty(), op.ty());
    let order = op.permutation().as_permutation().filter(|order| from.rank() == Some(order.len()));
    let order = order.ok_or_else(|| format!("needs a permutation of the dimensions of {from}"))?;
    let permuted = |numbers: &[i64]| order.iter().map(|&dim| numbers[dim]).collect::<Shape>();
    let Strides { offset, steps } = Strides::declared(from);
    let implied = Strides { offset, steps: permuted(&steps) };
    ensure!(
        *permuted(shape_of(from)) == *shape_of(to),
        "does not turn {from} into the shape of {to}"
    );
    ensure!(implied == Strides::declared(to), "gives the layout {implied}, not {to}");
    same_elements(from, to).and(same_space(from, to))
}
