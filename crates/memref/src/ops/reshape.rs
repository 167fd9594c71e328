//! The same elements, in the same row-major order, in another shape.

use foldir_ir::{
    Access, DYNAMIC, Effects, I64Array, INDEX, IndexList, Shape, Type, Verified, Version, ensure,
    extents_agree, op,
};
use foldir_tensor::{Groups, Reassociation, group_ranges, verify_groups};

use crate::common::checks::{same_elements, same_space, without_layouts};
use crate::common::strides::times;
use crate::constraints::{BUFFER, EXTENTS, STRIDED, has_identity_layout, shape_of};
use crate::{MEMREF, Strides};

op! {
    /// `source` with the extents that `shape` holds.
    Reshape = "memref.reshape" in MEMREF {
        operands: (source: BUFFER, shape: EXTENTS),
        results: (result: BUFFER),
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        result_name: "reshape",
        interfaces: [Effects: reads_shape],
        verify: |op: Reshape| {
            let (from, shape, to) = (op.source().ty(), op.shape().ty(), op.ty());
            if let Some(rank) = to.rank() {
                ensure!(shape_of(shape) == [rank as i64], "needs {rank} extents for {to}, not {shape}");
            }
            same_elements(from, to).and(without_layouts([from, to]))
        },
    }
}

op! {
    /// `src` with each dimension split into a group of them.
    ExpandShape = "memref.expand_shape" in MEMREF {
        operands: (src: STRIDED, output_shape: [INDEX]),
        attributes: (reassociation: Reassociation, static_output_shape: I64Array),
        results: (result: STRIDED),
        traits: PURE,
        format: "$src $reassociation `output_shape` index-list($output_shape, $static_output_shape)
                 attr-dict `:` type($src) `into` type($result)",
        result_name: "expand_shape",
        verify: verify_expansion,
    }
}

op! {
    /// `src` with each group of dimensions merged into one.
    CollapseShape = "memref.collapse_shape" in MEMREF {
        operands: (src: STRIDED),
        attributes: (reassociation: Reassociation),
        results: (result: STRIDED),
        traits: PURE,
        format: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        result_name: "collapse_shape",
        verify: verify_collapse,
    }
}

fn reads_shape(op: Reshape<'_>) -> Effects<'_> {
    Effects::on(op.shape(), Access::Read)
}

fn verify_shapes(groups: Groups, expanded: Type, collapsed: Type) -> Verified {
    verify_groups(groups, expanded, collapsed)?;
    let has_one_element = shape_of(expanded).iter().all(|&extent| extent == 1);
    ensure!(has_one_element || !groups.is_empty(), "cannot relate {expanded} to rank 0");
    same_space(expanded, collapsed)
}

fn verify_expansion(op: ExpandShape) -> Verified {
    let (from, to, sizes) = (op.src().ty(), op.ty(), op.static_output_shape());
    let shape = shape_of(to);
    verify_shapes(op.reassociation(), to, from)?;
    IndexList { numbers: sizes, values: op.output_shape() }
        .verify("output extents", shape.len())?;
    let is_open = |extent| extent == DYNAMIC && op.version() < Version::Llvm24;
    let fits = shape.iter().zip(sizes).all(|(&extent, &size)| extent == size || is_open(extent));
    ensure!(fits, "has an output shape that is not that of {to}");
    let Strides { offset, steps: outer } = Strides::declared(from);
    let mut steps = Shape::from_elem(1, shape.len());
    for (group, mut step) in group_ranges(op.reassociation()).zip(outer) {
        for dim in group.rev() {
            (steps[dim], step) = (step, times(step, shape[dim]));
        }
    }
    Strides { offset, steps }.verify_regrouped(from, to)
}

fn verify_collapse(op: CollapseShape) -> Verified {
    let (from, to) = (op.src().ty(), op.ty());
    verify_shapes(op.reassociation(), from, to)?;
    let (shape, Strides { offset, steps: inner }) = (shape_of(from), Strides::declared(from));
    let mut steps = Shape::new();
    for group in group_ranges(op.reassociation()) {
        // The innermost dimension of more than one element gives the step. A dynamic one may not be it.
        let last = group.clone().rfind(|&dim| shape[dim] != 1).unwrap_or(group.start);
        let mut step =
            if shape[last] == DYNAMIC && last > group.start { DYNAMIC } else { inner[last] };
        steps.push(step);
        for dim in (group.start..last).rev().filter(|_| !has_identity_layout(from)) {
            step = times(step, shape[dim + 1]);
            let is_contiguous = shape[dim] == 1 || extents_agree(step, inner[dim]);
            ensure!(is_contiguous, "cannot merge dimension {dim} of {from}, which leaves gaps");
        }
    }
    Strides { offset, steps }.verify_regrouped(from, to)
}
