//! The same elements or bits, in another order or under another type.

use foldir_ir::{Attribute, I64Array, Type, TypeKind, Verified, directive, ensure, op, ops, same};

use super::parts::POISON;
use crate::VECTOR;
use crate::common::shape::{
    Extent, extents, lane, row_bits, sizes, vector_of, verify_lanes, verify_result,
};
use crate::constraints::{ANY_VECTOR, FIXED, LANES, MEMREF};

ops! {
    /// A vector under another type.
    Cast in VECTOR {
        operands: (source: ANY_VECTOR),
        results: (result: ANY_VECTOR),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($result)",
    }
    /// The same elements in another shape.
    ShapeCast = "vector.shape_cast" { verify: verify_shape_cast, }
    /// The same bits as other elements, along the last dimension.
    BitCast = "vector.bitcast" { verify: verify_bitcast, }
}

op! {
    /// A view of a memref whose elements are vectors of its trailing dimensions.
    TypeCast = "vector.type_cast" in VECTOR {
        operands: (source: MEMREF),
        results: (result: MEMREF),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `to` type($result)",
        verify: verify_type_cast,
    }
}

op! {
    /// A vector with its dimensions in another order.
    Transpose = "vector.transpose" in VECTOR {
        operands: (source: ANY_VECTOR),
        attributes: (permutation: I64Array),
        results: (result: ANY_VECTOR),
        traits: PURE,
        format: "$source `,` $permutation attr-dict `:` type($source) `to` type($result)",
        verify: verify_transpose,
    }
}

op! {
    /// Chosen rows of two vectors, which are numbered one after the other.
    Shuffle = "vector.shuffle" in VECTOR {
        operands: (first: FIXED, second: FIXED),
        attributes: (chosen as "mask": I64Array),
        results: (result: LANES),
        traits: PURE,
        format: "operands $chosen attr-dict `:` type(operands) custom<Shuffled>(ref(type(operands)), ref($chosen), type($result))",
        verify: verify_shuffle,
    }
}

op! {
    /// The elements of two vectors by turns, along the last dimension.
    Interleave = "vector.interleave" in VECTOR {
        operands: (even: ANY_VECTOR, odd: ANY_VECTOR = same(even)),
        results: (result: LANES),
        traits: PURE,
        format: "$even `,` $odd attr-dict `:` type($even) `->` type($result)",
        verify: |op: Interleave| verify_halves(op.even().ty(), op.ty()),
    }
}

op! {
    /// The elements at even positions along the last dimension, and those at odd ones.
    Deinterleave = "vector.deinterleave" in VECTOR {
        operands: (source: LANES),
        results: (res1: LANES, res2: LANES = same(res1)),
        traits: PURE,
        format: "$source attr-dict `:` type($source) `->` type($res1)",
        verify: |op: Deinterleave| verify_halves(op.res1().ty(), op.source().ty()),
    }
}

directive! {
    /// Gives the type of a shuffle.
    pub(crate) Shuffled(inputs: Types, chosen: Attribute, result: Types) {
        parse: |parser, _, inputs, chosen, result| {
            let rows = chosen.as_ref().and_then(|chosen| chosen.as_dense_array(Type::I64));
            match (inputs.first(), rows) {
                (Some(&input), Some(rows @ [_, ..])) if input.is_vector() => result.push(with_rows(input, rows.len())),
                _ => return Err(parser.error("a shuffle needs two vectors, and a row to choose")),
            }
            Ok(())
        },
    }
}

fn with_rows(ty: Type, count: usize) -> Type {
    let rows = [Extent::fixed(count as i64)].into_iter().chain(extents(ty).into_iter().skip(1));
    vector_of(&Vec::from_iter(rows), ty.element())
}

fn verify_shuffle(op: Shuffle) -> Verified {
    let (first, second) = (op.first().ty(), op.second().ty());
    ensure!(
        first.rank() == second.rank() && with_rows(first, 1) == with_rows(second, 1),
        "needs {first} and {second} to have rows of one type"
    );
    let [a, b] = [first, second].map(|ty| *sizes(ty).first().unwrap_or(&1));
    let rows = a.saturating_add(b);
    ensure!(
        op.chosen().iter().all(|row| (POISON..rows).contains(row)),
        "has only {rows} rows to choose from"
    );
    verify_result(*op, with_rows(first, op.chosen().len()))
}

fn verify_halves(half: Type, whole: Type) -> Verified {
    let mut doubled = extents(half);
    let last = doubled.pop().unwrap_or(Extent::fixed(1));
    doubled.push(Extent { size: last.size.wrapping_mul(2), ..last });
    ensure!(
        doubled == extents(whole) && half.element() == whole.element(),
        "needs {whole} to be twice {half} along the last dimension"
    );
    Ok(())
}

fn verify_shape_cast(op: Cast) -> Verified {
    let measure = |ty| {
        let count = sizes(ty).iter().try_fold(1, |count: i64, &size| count.checked_mul(size));
        (count, extents(ty).iter().filter(|extent| extent.is_scalable).count())
    };
    let (from, to) = (op.source().ty(), op.ty());
    ensure!(measure(from) == measure(to), "needs {from} and {to} to have as many elements");
    verify_lanes(op.source(), to)
}

fn verify_bitcast(op: Cast) -> Verified {
    let rows = |ty| (sizes(ty).split_last().map(|(_, leading)| leading), row_bits(*op, ty));
    let (from, to) = (op.source().ty(), op.ty());
    ensure!(rows(from) == rows(to), "needs {from} and {to} to have the same rows, of as many bits");
    Ok(())
}

/// Whether a memref of a static shape may be laid out in row-major order from its start.
fn is_contiguous(shape: &[i64], layout: Option<&Attribute>) -> bool {
    let Some(Attribute::Strided(layout)) = layout else { return true };
    let step = |span: i64, (&size, &stride): (&i64, &i64)| {
        (stride == span).then(|| span.saturating_mul(size))
    };
    layout.offset == 0 && shape.iter().zip(&layout.strides).rev().try_fold(1, step).is_some()
}

fn verify_type_cast(op: TypeCast) -> Verified {
    let flattened = |ty: Type| match ty.kind() {
        TypeKind::MemRef { shape, element, layout, space }
            if ty.has_static_shape() && is_contiguous(shape, layout.as_ref()) =>
        {
            Ok(([shape, sizes(*element)].concat(), lane(*element), space))
        }
        _ => Err(format!("needs a static shape and the identity layout, not {ty}")),
    };
    let (from, to) = (op.source().ty(), op.ty());
    ensure!(flattened(from)? == flattened(to)?, "needs {from} and {to} to hold the same scalars");
    Ok(())
}

fn verify_transpose(op: Transpose) -> Verified {
    let (from, to) = (op.source().ty(), op.ty());
    let mut unused = Vec::from_iter(sizes(from).iter().map(Some));
    let take = |&dim: &i64| unused.get_mut(usize::try_from(dim).ok()?)?.take().copied();
    let permuted: Option<Vec<_>> = op.permutation().iter().map(take).collect();
    let permuted = permuted.filter(|own| own.len() == unused.len());
    let permuted =
        permuted.ok_or_else(|| format!("needs a permutation of the dimensions of {from}"))?;
    ensure!(permuted == sizes(to), "gives the shape {permuted:?}, not {to}");
    verify_lanes(op.source(), to)
}
