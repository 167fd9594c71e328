//! Parts of verifiers.

use std::iter::successors;

use foldir_ir::{Attribute, DYNAMIC, Op, OpDef, Operands, Scope, Text, Type, Verified, ensure};

use crate::constraints::{has_identity_layout, shape_of, space_of};

pub(crate) fn verify_indices(memref: Type, indices: Operands) -> Verified {
    let (rank, count) = (shape_of(memref).len(), indices.len());
    ensure!(count == rank, "needs {rank} indices into {memref}, not {count}");
    Ok(())
}

pub(crate) fn verify_sizes(ty: Type, sizes: Operands) -> Verified {
    let (needed, count) = (count_dynamic(shape_of(ty)), sizes.len());
    ensure!(count == needed, "needs a size for each ? in {ty}: {needed}, not {count}");
    Ok(())
}

pub(crate) fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

pub(crate) fn same_elements(a: Type, b: Type) -> Verified {
    ensure!(a.element() == b.element(), "needs one element type for {a} and {b}");
    Ok(())
}

pub(crate) fn same_space(a: Type, b: Type) -> Verified {
    ensure!(space_of(a) == space_of(b), "needs one memory space for {a} and {b}");
    Ok(())
}

/// Checks that the types have one element type, and could have one shape at run time.
pub(crate) fn same_contents(a: Type, b: Type) -> Verified {
    ensure!(a.shape_agrees_with(b), "needs one shape for {a} and {b}");
    same_elements(a, b)
}

pub(crate) fn without_layouts(types: [Type; 2]) -> Verified {
    let odd_one = types.into_iter().find(|&ty| !has_identity_layout(ty));
    odd_one.map_or(Ok(()), |ty| Err(format!("needs the identity layout, not that of {ty}")))
}

/// The global of kind `def` that `op` refers to by `name`, once `ty` is known to be its type. It is
/// `None` inside an unknown op, which may have symbols of its own.
pub(crate) fn global_of<'a>(
    op: Op,
    scope: &Scope<'a>,
    def: &OpDef,
    name: &Text,
    ty: Type,
) -> Result<Option<Op<'a>>, String> {
    let is_in_unknown_op = |op: Op| {
        successors(Some(op), |inner| inner.parent()).any(|op| !op.parent_def().is_registered())
    };
    if is_in_unknown_op(op) || is_in_unknown_op(scope.owner) {
        return Ok(None);
    }
    let global = scope.symbols.get(name).filter(|global| global.def() == def);
    let name = name.to_string_lossy();
    let Some(&Attribute::Type(declared)) = global.and_then(|global| global.attribute("type"))
    else {
        return Err(format!("refers to @{name}, which is no {}", def.name));
    };
    ensure!(ty == declared, "uses @{name} as {ty}, but it is {declared}");
    Ok(global)
}
