//! Reading and writing one element.

use foldir_arith::IndexCast;
use foldir_ir::{
    ANY, Eval, Evaluated, INDEX, Matched, Operands, Rewrite, Shape, Type, ValueId, Verified,
    element_of, ensure, fold_constants, one, op, require, same,
};
use foldir_numeric::{Fault, Tensor};

use crate::constant::dense;
use crate::constraints::{RANKED, shape_of};
use crate::index_list::to_index;
use crate::{Cast, FromElements, Generate, TENSOR, fold_cast_into_consumer};

op! {
    /// The element at `indices`.
    Extract = "tensor.extract" in TENSOR {
        operands: (tensor: RANKED, indices: [INDEX]),
        results: (result: ANY = element_of(tensor)),
        traits: PURE,
        format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
        result_name: "extracted",
        verify: |op: Extract| verify_indices(op.tensor().ty(), op.indices()),
        evaluate: evaluate_extract,
        rules: [
            extract_of_splat,
            extract_of_constant,
            extract_of_from_elements,
            extract_of_insert,
            extract_of_cast,
            extract_of_index_cast,
            extract_of_generate,
        ],
    }
}

op! {
    /// `dest` with the element at `indices` replaced by `scalar`.
    Insert = "tensor.insert" in TENSOR {
        operands: (scalar: ANY = element_of(dest), dest: RANKED, indices: [INDEX]),
        results: (result: RANKED = same(dest)),
        traits: PURE,
        format: "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
        result_name: "inserted",
        verify: |op: Insert| verify_indices(op.ty(), op.indices()),
        evaluate: evaluate_insert,
        rules: [insert_into_same_splat, insert_into_cast],
    }
}

fn verify_indices(ty: Type, indices: Operands) -> Verified {
    let (rank, count) = (shape_of(ty).len(), indices.len());
    ensure!(rank == count, "needs {rank} indices into {ty}, not {count}");
    Ok(())
}

fn coordinates(eval: &Eval, indices: Operands) -> Result<Shape, Fault> {
    eval.group(indices).iter().map(to_index).collect()
}

fn evaluate_extract(op: Extract, eval: &mut Eval) -> Evaluated {
    let [tensor] = eval.operands();
    one(tensor.extract(&coordinates(eval, op.indices())?))
}

fn evaluate_insert(op: Insert, eval: &mut Eval) -> Evaluated {
    let [scalar, dest] = eval.operands();
    one(dest.insert(scalar, &coordinates(eval, op.indices())?))
}

/// `extract(splat constant)` → its element
fn extract_of_splat(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let tensor = dense(op.tensor())?;
    rewrite.replace_with_constants([Tensor::scalar(tensor.element(), tensor.splat_value()?)])
}

/// `extract(constant, constants)` → that element, unless the constant is a resource
fn extract_of_constant(op: Extract, rewrite: &mut Rewrite) -> Matched {
    require(op.tensor().constant_attribute()?.as_elements()?.resource().is_none())?;
    fold_constants(*op, rewrite)
}

/// `extract(from_elements(a, b), 1)` → `b`
fn extract_of_from_elements(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let elements = op.tensor().defined_by::<FromElements>()?.elements();
    let mut position = 0_i64;
    for (index, &extent) in op.indices().zip(shape_of(op.tensor().ty())) {
        let index = index.constant_i64().filter(|index| (0..extent).contains(index))?;
        position = position.checked_mul(extent)?.checked_add(index)?;
    }
    rewrite.replace(elements.get(position as usize)?)
}

/// `extract(insert(a, t, 3), 3)` → `a`
fn extract_of_insert(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let insert = op.tensor().defined_by::<Insert>()?;
    for (read, written) in op.indices().zip(insert.indices()) {
        require(read.constant_i64()? == written.constant_i64()?)?;
    }
    rewrite.replace(insert.scalar())
}

/// `extract(cast(t))` → `extract(t)`, if `t` is ranked
fn extract_of_cast(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let source = op.tensor().defined_by::<Cast>()?.source();
    require(source.ty().is_ranked_tensor())?;
    rewrite.replace_with(Extract::new(source, op.indices(), op.ty()))
}

/// `extract(index_cast(t))` → `index_cast(extract(t))`
fn extract_of_index_cast(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let source = op.tensor().defined_by::<IndexCast>()?.input();
    let element = rewrite.add(Extract::new(source, op.indices(), source.ty().element()));
    rewrite.replace_with(IndexCast::new(element, op.ty()))
}

/// `extract(generate(body), indices)` → `body(indices)`, if the body is pure
fn extract_of_generate(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let generate = op.tensor().defined_by::<Generate>()?;
    require(generate.is_pure() && !generate.body().contains(op.block()))?;
    let (block, extract) = (generate.body().entry()?.id(), op.id());
    let indices: Vec<ValueId> = op.indices().ids().collect();
    rewrite.edit(move |body| {
        let element = body.copy_block(block, extract, &indices);
        body.replace(extract, element);
    })
}

/// `insert(c, splat of c)` → the splat
fn insert_into_same_splat(op: Insert, rewrite: &mut Rewrite) -> Matched {
    require(op.scalar().splat_bits()? == dense(op.dest())?.splat_value()?)?;
    rewrite.replace(op.dest())
}

/// `insert(a, cast(t))` → `cast(insert(a, t))`
fn insert_into_cast(op: Insert, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(*op, rewrite, |insert, types| {
        insert.result_types[0] = types[1];
        Some(())
    })
}
