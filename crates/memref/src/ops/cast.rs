//! The same elements in the same places, under another type or with a promise.

use foldir_ir::{I32, Verified, ensure, extents_agree, op, same};

use crate::common::checks::{same_contents, same_elements, same_space};
use crate::constraints::{BUFFER, RANKED, layout_of, shape_of};
use crate::{MEMREF, Strides};

const CAST_FORMAT: &str = "$source attr-dict `:` type($source) `to` type($dest)";

op! {
    /// `source` under a type that says more or less about its shape and layout.
    Cast = "memref.cast" in MEMREF {
        operands: (source: BUFFER),
        results: (dest: BUFFER),
        traits: PURE,
        format: CAST_FORMAT,
        result_name: "cast",
        verify: verify_cast,
    }
}

op! {
    /// `source` as another memory space sees it.
    MemorySpaceCast = "memref.memory_space_cast" in MEMREF {
        operands: (source: BUFFER),
        results: (dest: BUFFER),
        traits: PURE,
        format: CAST_FORMAT,
        result_name: "memspacecast",
        verify: |op: MemorySpaceCast| {
            let (from, to) = (op.source().ty(), op.ty());
            let is_alike = from.shape() == to.shape() && layout_of(from) == layout_of(to);
            ensure!(is_alike, "cannot change the shape or layout of {from} to that of {to}");
            same_elements(from, to)
        },
    }
}

op! {
    /// `memref`, with the promise that its address is a multiple of `alignment`.
    AssumeAlignment = "memref.assume_alignment" in MEMREF {
        operands: (memref: RANKED),
        attributes: (alignment: I32),
        results: (result: RANKED = same(memref)),
        traits: PURE,
        format: "$memref `,` $alignment attr-dict `:` type($memref)",
        result_name: "assume_align",
        verify: |op: AssumeAlignment| {
            let bytes = op.alignment();
            ensure!(bytes.count_ones() == 1, "needs an alignment that is a power of two, not {bytes}");
            Ok(())
        },
    }
}

op! {
    /// Its operands, with the promise that no two overlap.
    DistinctObjects = "memref.distinct_objects" in MEMREF {
        operands: (inputs: [RANKED] = each(outputs)),
        results: (outputs: [RANKED]),
        traits: PURE,
        format: "$inputs attr-dict `:` type($outputs)",
        verify: |op: DistinctObjects| {
            ensure!(!op.inputs().is_empty(), "needs an operand");
            Ok(())
        },
    }
}

fn verify_cast(op: Cast) -> Verified {
    let (from, to) = (op.source().ty(), op.ty());
    same_contents(from, to).and(same_space(from, to))?;
    ensure!(from.rank().or(to.rank()).is_some(), "needs a rank on one side at least");
    if from.rank() != to.rank() || layout_of(from) == layout_of(to) {
        return Ok(());
    }
    let agree = Strides::of(from).zip(Strides::of(to)).is_some_and(|(a, b)| {
        // No step is ever taken along a dimension of one element.
        let is_unit = |dim: usize| shape_of(from)[dim] == 1 || shape_of(to)[dim] == 1;
        let agrees = |dim| is_unit(dim) || extents_agree(a.steps[dim], b.steps[dim]);
        extents_agree(a.offset, b.offset) && (0..a.steps.len()).all(agrees)
    });
    ensure!(agree, "cannot change the layout of {from} to that of {to}");
    Ok(())
}
