//! Attention.

use foldir_ir::{
    Attribute, AttributeSyntax, Effects, Optional, RANKED_TENSOR, Type, Verified, attribute_kind,
    ensure, op,
};
use foldir_numeric::Int;

use crate::TM_TENSOR;
use crate::common::{RANKED, absorb_operand_casts, effects, outputs, shape_of, verify_operands};

attribute_kind! {
    /// A float of type `f64`.
    pub Scale: f64 {
        summary: "an f64",
        read: |attribute| match attribute {
            Attribute::Float(ty, bits) if *ty == Type::F64 => Some(f64::from_bits(bits.low_u64())),
            _ => None,
        },
        write: |scale| Attribute::Float(Type::F64, Int::from_u64(64, scale.to_bits())),
        syntax: AttributeSyntax {
            parse: |parser| Ok(Attribute::Float(Type::F64, parser.scalar(Type::F64)?)),
            print: |scale, printer| printer.attribute_without_type(scale),
        },
    }
}

op! {
    /// `softmax(scale * query * transpose(key) + mask) * value`, for each batch.
    Attention = "tm_tensor.attention" in TM_TENSOR {
        operands: (inputs: [RANKED], outputs: [RANKED]),
        attributes: (scale: Optional<Scale>),
        results: (updated: [RANKED_TENSOR]),
        format: "prop-dict `ins` `(` $inputs `:` type($inputs) `)`
                 `outs` `(` $outputs `:` type($outputs) `)` (`->` type($updated)^)?",
        destinations: outputs,
        interfaces: [Effects: effects],
        verify: verify_attention,
        rules: [absorb_operand_casts],
    }
}

fn verify_attention(op: Attention) -> Verified {
    verify_operands(*op, &[3, 4], 1)?;
    let matrices = op.inputs().map(|input| shape_of(input).split_last_chunk::<2>());
    let matrices: Vec<_> = matrices.collect::<Option<_>>().ok_or("needs batches of matrices")?;
    let [(batch, &[queries, depth]), (_, &[keys, key_depth]), (_, &[values, _]), ..] = matrices[..]
    else {
        unreachable!("the inputs have been counted")
    };
    ensure!(matrices.iter().all(|own| own.0 == batch), "needs inputs with the same batches");
    ensure!(depth == key_depth, "needs queries and keys of one length");
    ensure!(keys == values, "needs a value for each key");
    ensure!(
        matrices.get(3).is_none_or(|mask| *mask.1 == [queries, keys]),
        "needs a mask with a row for each query, and a column for each key"
    );
    Ok(())
}
