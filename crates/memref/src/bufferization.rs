//! The `bufferization` dialect: where tensors and buffers meet.

use foldir_ir::{
    Access, AnyAttribute, BOOL, Dialect, DictionaryStyle, Effects, Flag, History, INDEX, Memory,
    Optional, Printer, Tier, Type, TypeConstraint, TypeKind, Verified, Version, directive, ensure,
    op, same,
};

use crate::MEMREF;
use crate::common::checks::{same_contents, same_elements, verify_sizes};
use crate::constraints::BUFFER;
use crate::ops::{allocates, frees, reads_first, writes_second};

/// The `bufferization` dialect.
pub static BUFFERIZATION: Dialect = Dialect {
    tier: Tier::Carried,
    ops: &[
        AllocTensor::DEF,
        CloneBuffer::DEF,
        Dealloc::DEF,
        DeallocTensor::DEF,
        MaterializeInDestination::DEF,
        ToBuffer::DEF,
        ToTensor::DEF,
    ],
    directives: &[FlagForEach::DEF, MemorySpace::DEF],
    history: History {
        renamed: &[("bufferization.to_memref", "bufferization.to_buffer")],
        ..History::NONE
    },
    dependencies: &[&MEMREF],
    ..Dialect::new("bufferization")
};

const TENSOR: TypeConstraint = TypeConstraint::new("a tensor", Type::is_tensor);

const DESTINATION: TypeConstraint =
    TypeConstraint::new("a tensor or a memref", |ty| ty.is_tensor() || ty.is_memref());

const TENSOR_LIKE: TypeConstraint =
    TypeConstraint::new("a tensor", |ty| ty.is_tensor() || is_unknown(ty));

const BUFFER_LIKE: TypeConstraint =
    TypeConstraint::new("a memref", |ty| ty.is_memref() || is_unknown(ty));

/// Another dialect may have tensors and buffers of its own.
fn is_unknown(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Opaque(_))
}

op! {
    /// A tensor that will get a buffer of its own, with the elements of `copy` or unspecified ones.
    AllocTensor = "bufferization.alloc_tensor" in BUFFERIZATION {
        operands: (sizes: [INDEX], copy: Optional<TENSOR> = same(result), size_hint: Optional<INDEX>),
        attributes: (memory_space: Optional<AnyAttribute>),
        results: (result: TENSOR),
        format: "`(` $sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?
                 `` custom<MemorySpace>() `:` type($result)",
        interfaces: [Effects: allocates],
        verify: |op: AllocTensor| {
            if op.copy().is_none() {
                return verify_sizes(op.ty(), op.sizes());
            }
            ensure!(op.sizes().is_empty(), "takes no sizes for a copy");
            Ok(())
        },
    }
}

op! {
    /// Frees the buffer that a tensor will get.
    DeallocTensor = "bufferization.dealloc_tensor" in BUFFERIZATION {
        operands: (tensor: TENSOR),
        format: "$tensor attr-dict `:` type($tensor)",
        interfaces: [Effects: frees],
    }
}

op! {
    /// A new buffer with the elements of `input`.
    CloneBuffer = "bufferization.clone" in BUFFERIZATION {
        operands: (input: BUFFER),
        results: (output: BUFFER),
        format: "$input attr-dict `:` type($input) `to` type($output)",
        interfaces: [Effects: clones],
    }
}

op! {
    /// Puts `source` in `dest`: a buffer, or the one that a tensor will get.
    MaterializeInDestination = "bufferization.materialize_in_destination" in BUFFERIZATION {
        operands: (source: TENSOR, dest: DESTINATION),
        attributes: (restrict: Flag, writable: Flag),
        results: (outputs: [TENSOR]),
        format: "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest
                 attr-dict `:` functional-type(operands, results)",
        interfaces: [Effects: materializes],
        verify: verify_materialization,
    }
}

op! {
    /// The elements that `buffer` holds now.
    ToTensor = "bufferization.to_tensor" in BUFFERIZATION {
        operands: (buffer: BUFFER_LIKE),
        attributes: (restrict: Flag, writable: Flag),
        results: (result: TENSOR_LIKE),
        format: "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict
                 `:` type($buffer) `to` type($result)",
        interfaces: [Effects: reads_first],
        verify: |op: ToTensor| verify_counterparts(op.ty(), op.buffer().ty()),
    }
}

op! {
    /// The buffer that `tensor` will get.
    ToBuffer = "bufferization.to_buffer" in BUFFERIZATION {
        operands: (tensor: TENSOR_LIKE),
        attributes: (read_only: Flag),
        results: (buffer: BUFFER_LIKE),
        traits: PURE,
        format: "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
        verify: |op: ToBuffer| verify_counterparts(op.tensor().ty(), op.ty()),
    }
}

op! {
    /// Frees each buffer whose condition holds, unless it is retained. Says which of those it would
    /// have freed.
    Dealloc = "bufferization.dealloc" in BUFFERIZATION {
        operands: (memrefs: [BUFFER], conditions: [BOOL], retained: [BUFFER]),
        results: (owned: [BOOL]),
        format: "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
                 (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict
                 custom<FlagForEach>(ref($retained), type($owned))",
        interfaces: [Effects: frees_all],
        verify: |op: Dealloc| {
            ensure!(op.conditions().len() == op.memrefs().len(), "needs a condition for each memref");
            ensure!(op.owned().len() == op.retained().len(), "needs a result for each retained memref");
            Ok(())
        },
    }
}

directive! {
    /// An `i1` for each of the operands.
    FlagForEach(operands: Operands, flags: Types) {
        parse: |_, _, operands, flags| {
            flags.resize(operands.len(), Type::BOOL);
            Ok(())
        },
    }

    /// `attr-dict`, with `<{memory_space = 1}>` before it in LLVM 24.
    MemorySpace() {
        parse: |parser, op| {
            if parser.is_at("<") {
                parser.tell_version(Version::Llvm24, parser.offset());
                parser.enclosed("<", ">", |parser| parser.attribute_dict(op))?;
            }
            parser.attribute_dict(op)
        },
        print: |op, printer| match op.slot(0).filter(|_| printer.version() >= Version::Llvm24) {
            Some(space) => {
                printer.list(" <{memory_space = ", "}>", [space], Printer::attribute);
                printer.attribute_dict(op, DictionaryStyle::Plain, &["memory_space", "operandSegmentSizes"]);
            }
            None => printer.attribute_dict(op, DictionaryStyle::Plain, &["operandSegmentSizes"]),
        },
    }
}

fn clones(op: CloneBuffer<'_>) -> Effects<'_> {
    allocates(*op).and(Access::Read, Memory::Of(op.input()))
}

fn materializes(op: MaterializeInDestination<'_>) -> Effects<'_> {
    if op.dest().ty().is_memref() { writes_second(*op) } else { Effects::default() }
}

fn frees_all(op: Dealloc<'_>) -> Effects<'_> {
    Effects(op.memrefs().map(|memref| (Access::Free, Memory::Of(memref))).collect())
}

fn verify_counterparts(tensor: Type, buffer: Type) -> Verified {
    if is_unknown(tensor) || is_unknown(buffer) {
        return Ok(());
    }
    ensure!(tensor.shape() == buffer.shape(), "needs one shape for {tensor} and {buffer}");
    same_elements(tensor, buffer)
}

fn verify_materialization(op: MaterializeInDestination) -> Verified {
    let (source, dest) = (op.source().ty(), op.dest().ty());
    let is_buffer = dest.is_memref();
    let results = op.outputs().map(|output| output.ty());
    ensure!(
        results.eq((!is_buffer).then_some(dest)),
        "gives its destination just if that is a tensor"
    );
    ensure!(is_buffer || !op.restrict(), "can only be 'restrict' for a memref");
    ensure!(op.writable() == is_buffer, "must be 'writable' just if its destination is a memref");
    ensure!(source.rank() == dest.rank(), "needs one rank for {source} and {dest}");
    same_contents(source, dest)
}
