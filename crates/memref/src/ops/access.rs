//! Reading and writing elements.

use foldir_arith::AtomicKind;
use foldir_ir::{
    ANY, Access, Bool, Effects, I32, INDEX, Implied, Memory, Op, Optional, Since24, Value,
    Verified, Version, element_of, ensure, op,
};

use crate::common::checks::{same_contents, verify_indices};
use crate::constraints::{BUFFER, NUMBER, RANKED};
use crate::{Alignment, MEMREF};

op! {
    /// The element at `indices`.
    Load = "memref.load" in MEMREF {
        operands: (memref: RANKED, indices: [INDEX]),
        attributes: (
            nontemporal: Implied<Bool>,
            alignment: Optional<Alignment>,
            invariant: Since24<Implied<Bool>>,
        ),
        results: (result: ANY = element_of(memref)),
        format: "$memref `[` $indices `]` `` custom<Hints>(`(`) `:` type($memref)",
        interfaces: [Effects: reads_first],
        verify: |op: Load| verify_indices(op.memref().ty(), op.indices()),
    }
}

op! {
    /// Replaces the element at `indices`.
    Store = "memref.store" in MEMREF {
        operands: (value: ANY = element_of(memref), memref: RANKED, indices: [INDEX]),
        attributes: (nontemporal: Implied<Bool>, alignment: Optional<Alignment>),
        format: "$value `,` $memref `[` $indices `]` `` custom<Hints>(`(`) `:` type($memref)",
        interfaces: [Effects: writes_second],
        verify: |op: Store| verify_indices(op.memref().ty(), op.indices()),
    }
}

op! {
    /// Replaces all elements of `target` by those of `source`.
    CopyTo = "memref.copy" in MEMREF {
        operands: (source: BUFFER, target: BUFFER),
        format: "$source `,` $target attr-dict `:` type($source) `to` type($target)",
        interfaces: [Effects: copies],
        verify: |op: CopyTo| same_contents(op.source().ty(), op.target().ty()),
    }
}

op! {
    /// Asks for an element to be brought into a cache.
    Prefetch = "memref.prefetch" in MEMREF {
        operands: (memref: RANKED, indices: [INDEX]),
        attributes: (
            is_write as "isWrite": Bool,
            locality as "localityHint": I32,
            is_data as "isDataCache": Bool,
        ),
        format: "$memref `[` $indices `]` `,` custom<Either>($is_write, `read`, `write`) `,`
                 `locality` `<` $locality `>` `,` custom<Either>($is_data, `instr`, `data`)
                 attr-dict `:` type($memref)",
        interfaces: [Effects: prefetches],
        verify: |op: Prefetch| {
            ensure!((0..=3).contains(&op.locality()), "needs a locality from 0 to 3");
            verify_indices(op.memref().ty(), op.indices())
        },
    }
}

op! {
    /// Combines an element with `value` in one step, and gives what it was.
    AtomicRmw = "memref.atomic_rmw" in MEMREF {
        operands: (value: NUMBER = element_of(memref), memref: RANKED, indices: [INDEX]),
        attributes: (kind: AtomicKind),
        results: (result: NUMBER = element_of(memref)),
        format: "$kind $value `,` $memref `[` $indices `]` attr-dict
                 `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
        interfaces: [Effects: updates],
        verify: |op: AtomicRmw| {
            let fits = op.kind().is_float().is_none_or(|is_float| is_float == op.ty().is_float());
            ensure!(fits, "has a kind that does not combine values of type {}", op.ty());
            verify_indices(op.memref().ty(), op.indices())
        },
    }
}

op! {
    /// Replaces an element in one step by what its region makes of it.
    GenericAtomicRmw = "memref.generic_atomic_rmw" in MEMREF {
        operands: (memref: RANKED, indices: [INDEX]),
        results: (result: NUMBER = element_of(memref)),
        regions: (code: OneBlock),
        implicit_terminator: AtomicYield,
        format: "$memref `[` $indices `]` `:` type($memref) terminated($code) attr-dict",
        interfaces: [Effects: updates],
        verify: verify_generic_atomic,
    }
}

op! {
    /// Ends a `memref.generic_atomic_rmw` with the new element.
    AtomicYield = "memref.atomic_yield" in MEMREF {
        operands: (value: ANY),
        traits: PURE | TERMINATOR,
        parents: ["memref.generic_atomic_rmw"],
        format: "$value attr-dict `:` type($value)",
    }
}

pub(crate) fn reads_first(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.operand(0), Access::Read)
}

pub(crate) fn writes_second(op: Op<'_>) -> Effects<'_> {
    Effects::on(op.operand(1), Access::Write)
}

fn copies(op: CopyTo<'_>) -> Effects<'_> {
    reads_first(*op).and(Access::Write, Memory::Of(op.target()))
}

/// A prefetch counts as a write, so that it stays where it is.
fn prefetches(op: Prefetch<'_>) -> Effects<'_> {
    Effects::on(op.memref(), Access::Write)
}

fn updates(op: Op<'_>) -> Option<Effects<'_>> {
    let memref = op.operands().find(|operand| operand.ty().is_memref())?;
    Some(Effects::on(memref, Access::Read).and(Access::Write, Memory::Of(memref)))
}

fn verify_generic_atomic(op: GenericAtomicRmw) -> Verified {
    let (ty, block) = (op.ty(), op.code().entry().ok_or("needs a block")?);
    ensure!(block.arguments().map(Value::ty).eq([ty]), "needs one argument, of type {ty}");
    let yields = block.last_op().is_some_and(|last| last.operands().types().eq([ty]));
    ensure!(yields, "must yield a value of type {ty}");
    // An op of another of MLIR's dialects may well be pure.
    let is_allowed = |inner: Op| inner.is_pure() || !inner.def().is_registered();
    ensure!(block.ops().all(is_allowed), "can only hold ops without effects");
    if op.version() >= Version::Llvm24 {
        verify_indices(op.memref().ty(), op.indices())?;
    }
    Ok(())
}
