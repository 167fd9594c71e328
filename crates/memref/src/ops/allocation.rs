//! The start and the end of a buffer's life.

use foldir_ir::{
    ANY, Access, Attribute, Effects, INDEX, Matched, Memory, Op, Optional, RegionFlow, Rewrite,
    Traits, Use, Value, Verified, ensure, op, ops, require,
};

use crate::common::checks::{
    count_dynamic, same_elements, same_space, verify_sizes, without_layouts,
};
use crate::constraints::{BUFFER, FLAT, RANKED, layout_of};
use crate::{Alignment, MEMREF, Store};

ops! {
    /// A new buffer, with a size for each `?` of its shape and a value for each symbol of its layout.
    Allocation in MEMREF {
        operands: (sizes: [INDEX], symbols: [INDEX]),
        attributes: (alignment: Optional<Alignment>),
        results: (memref: RANKED),
        format: "`(` $sizes `)` (`` `[` $symbols^ `]`)? `` custom<Hints>(`=`) `:` type($memref)",
        interfaces: [Effects: allocates],
        verify: verify_allocation,
        rules: [never_read],
    }
    /// A new buffer on the heap.
    Alloc = "memref.alloc" { result_name: "alloc", }
    /// A new buffer that lives until its scope, such as a function, ends.
    Alloca = "memref.alloca" {
        result_name: "alloca",
        verify: |op: Op| {
            let is_in_module = op.parent_def().traits.intersects(Traits::SYMBOL_TABLE);
            ensure!(!is_in_module, "must be in a function, or in another scope that frees it");
            Ok(())
        },
    }
}

op! {
    /// A buffer of another size with the contents of `source`, which is freed.
    Realloc = "memref.realloc" in MEMREF {
        operands: (source: FLAT, size: Optional<INDEX>),
        attributes: (alignment: Optional<Alignment>),
        results: (result: FLAT),
        format: "$source (`(` $size^ `)`)? `` custom<Hints>(`=`)
                 `:` type($source) `to` type($result)",
        interfaces: [Effects: reallocates],
        verify: |op: Realloc| {
            let (from, to) = (op.source().ty(), op.ty());
            without_layouts([from, to]).and(same_space(from, to)).and(same_elements(from, to))?;
            verify_sizes(to, op.operand_group(1))
        },
    }
}

op! {
    /// Frees a buffer on the heap.
    Dealloc = "memref.dealloc" in MEMREF {
        operands: (memref: BUFFER),
        format: "$memref attr-dict `:` type($memref)",
        interfaces: [Effects: frees],
    }
}

op! {
    /// Runs its region, and then frees what `memref.alloca` gave in it.
    AllocaScope = "memref.alloca_scope" in MEMREF {
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        implicit_terminator: AllocaScopeReturn,
        format: "` ` (` ` `->` type-list($outputs)^)? body($code) attr-dict",
        interfaces: [RegionFlow: flow_of_scope],
        verify: |op: AllocaScope| {
            let given = op.code().terminator().into_iter().flat_map(|last| last.operands().types());
            ensure!(given.eq(op.outputs().map(Value::ty)), "must return values of its results' types");
            Ok(())
        },
    }
}

op! {
    /// Ends a `memref.alloca_scope` with its results.
    AllocaScopeReturn = "memref.alloca_scope.return" in MEMREF {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["memref.alloca_scope"],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

pub(crate) fn allocates(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.result_at(0), Access::Allocate)
}

pub(crate) fn frees(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.operand(0), Access::Free)
}

fn reallocates(op: Realloc<'_>) -> Effects<'_> {
    let source = Memory::Of(op.source());
    allocates(*op).and(Access::Read, source).and(Access::Free, source)
}

fn flow_of_scope(op: Op<'_>) -> Option<RegionFlow<'_>> {
    RegionFlow::yielding(op, AllocaScopeReturn::DEF)
}

fn verify_allocation(op: Allocation) -> Verified {
    let (ty, count) = (op.ty(), op.symbols().len());
    let needed = match layout_of(ty) {
        None => 0,
        Some(Attribute::AffineMap(map)) => map.symbols,
        Some(Attribute::Strided(own)) => count_dynamic(&own.strides) + count_dynamic(&[own.offset]),
        Some(_) => count,
    };
    ensure!(count == needed, "needs {needed} symbols for the layout of {ty}, not {count}");
    verify_sizes(ty, op.sizes())
}

/// `m = alloc(); store(x, m); dealloc(m)` → nothing
fn never_read(op: Allocation, rewrite: &mut Rewrite) -> Matched {
    let is_blind =
        |own: Use| own.user().is::<Dealloc>() || (own.user().is::<Store>() && own.position() == 1);
    require(op.memref().uses().all(is_blind))?;
    op.memref().users().try_for_each(|user| rewrite.erase(user))?;
    rewrite.erase(*op)
}
