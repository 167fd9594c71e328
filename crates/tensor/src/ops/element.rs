//! Reading and writing one element.

use foldir_arith::IndexCast;
use foldir_ir::{
    ANY, Block, ElementsData, Eval, Evaluated, INDEX, Index, Matched, Op, Operands, RANKED_TENSOR,
    Region, Rewrite, ScalarForm, Shape, Traits, Type, Value, ValueId, Verified, element_of, ensure,
    one, op, require, same,
};
use foldir_numeric::{Fault, Tensor};

use crate::constraints::shape_of;
use crate::{Cast, FromElements, Generate, TENSOR, fold_cast_into_consumer};

/// The most ops that are copied for one element. A chain of `generate`s could double them at
/// every step.
const MAX_COPIED_OPS: usize = 256;

op! {
    /// The element at `indices`.
    Extract = "tensor.extract" in TENSOR {
        operands: (tensor: RANKED_TENSOR, indices: [INDEX]),
        results: (result: ANY = element_of(tensor)),
        traits: PURE,
        format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
        result_name: "extracted",
        interfaces: [ScalarForm: form_of_extract],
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
        operands: (scalar: ANY = element_of(dest), dest: RANKED_TENSOR, indices: [INDEX]),
        results: (result: RANKED_TENSOR = same(dest)),
        traits: PURE,
        format: "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
        result_name: "inserted",
        destinations: |op: Op<'_>| op.operand_group(1),
        verify: |op: Insert| verify_indices(op.ty(), op.indices()),
        evaluate: evaluate_insert,
        rules: [insert_into_same_splat, insert_into_cast],
    }
}

impl Extract<'_> {
    /// The indices, if they are constants within the static shape.
    fn constant_indices(self) -> Option<Shape> {
        let dims = self.indices().zip(shape_of(self.tensor().ty()));
        dims.map(|(index, &extent)| index.constant_i64().filter(|at| (0..extent).contains(at)))
            .collect()
    }
}

fn verify_indices(ty: Type, indices: Operands) -> Verified {
    let (rank, count) = (shape_of(ty).len(), indices.len());
    ensure!(rank == count, "needs {rank} indices into {ty}, not {count}");
    Ok(())
}

fn coordinates(eval: &Eval, indices: Operands) -> Result<Shape, Fault> {
    eval.group(indices).iter().map(Index::read).collect()
}

fn form_of_extract(op: Extract<'_>) -> ScalarForm<'_> {
    ScalarForm::Read { tensor: op.tensor(), indices: op.indices() }
}

fn evaluate_extract(op: Extract, eval: &mut Eval) -> Evaluated {
    let [tensor] = eval.operands();
    one(tensor.extract(&coordinates(eval, op.indices())?))
}

fn evaluate_insert(op: Insert, eval: &mut Eval) -> Evaluated {
    let (dest, [scalar]) = (eval.take(1), eval.operands());
    one(dest.insert(scalar, &coordinates(eval, op.indices())?, eval.context()))
}

/// `extract(splat constant)` → its element
fn extract_of_splat(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let tensor = op.tensor().dense_constant()?;
    rewrite.replace_with_constants([Tensor::scalar(tensor.element(), tensor.splat_value()?)])
}

/// `extract(constant, constants)` → that element, unless the constant is a resource
fn extract_of_constant(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let data = op.tensor().constant_attribute()?.as_elements()?.data();
    let at = op.constant_indices()?;
    let element = match data {
        ElementsData::Dense(tensor) => tensor.extract(&at).ok()?,
        ElementsData::Sparse { indices, values } => {
            sparse_element(&indices.to_tensor()?, &values.to_tensor()?, &at)?
        }
        ElementsData::Strings(_) | ElementsData::Encoded(_) | ElementsData::Resource(_) => {
            return None;
        }
    };
    rewrite.replace_with_constants([element])
}

/// One element of a sparse constant, which may be far too large to expand.
fn sparse_element(coordinates: &Tensor, values: &Tensor, at: &[i64]) -> Option<Tensor> {
    let is_at = |&row: &usize| {
        (row * at.len()..).zip(at).all(|(i, &index)| coordinates.get(i).to_i64() == Some(index))
    };
    let rows = if coordinates.splat_value().is_some() { 1 } else { values.len() };
    match (0..rows).find(is_at) {
        Some(row) => values.extract(&[row as i64]).ok(),
        None => Some(Tensor::zeros(values.element(), &[])),
    }
}

/// `extract(from_elements(a, b), 1)` → `b`
fn extract_of_from_elements(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let elements = op.tensor().defined_by::<FromElements>()?.elements();
    let dims = op.constant_indices()?.into_iter().zip(shape_of(op.tensor().ty()));
    let position = dims.fold(0, |position, (index, extent)| position * extent + index);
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

/// `extract(generate(body), indices)` → `body(indices)`, if the body is pure and not large
fn extract_of_generate(op: Extract, rewrite: &mut Rewrite) -> Matched {
    let generate = op.tensor().defined_by::<Generate>()?;
    ops_left_after(generate.body(), MAX_COPIED_OPS)?;
    require(generate.is_pure() && !generate.body().contains(op.block()))?;
    let block = generate.body().entry()?;
    let yielded = block.last_op()?.operand(0);
    if yielded.block() != Some(block) {
        return rewrite.replace(yielded);
    }
    if yielded.argument_of().is_some() {
        return rewrite.replace(op.indices().get(yielded.position()?)?);
    }
    // The rewriter cannot check a copy, so that must bring no constant to a user that looks at it.
    let is_checked = |value: Value| value.users().any(|user| user.has(Traits::CHECKS_CONSTANTS));
    require(
        !(block.arguments().any(is_checked) || yielded.is_constant() && is_checked(op.result())),
    )?;
    let (block, extract) = (block.id(), op.id());
    let indices: Vec<ValueId> = op.indices().ids().collect();
    rewrite.edit(move |body| {
        let element = body.copy_block(block, extract, &indices);
        body.replace(extract, element);
    })
}

/// What is left of `allowed` after the ops in `region`, unless there are more.
fn ops_left_after(region: Region, allowed: usize) -> Option<usize> {
    region.blocks().flat_map(Block::ops).try_fold(allowed, |left, op| {
        op.regions().try_fold(left.checked_sub(1)?, |left, inner| ops_left_after(inner, left))
    })
}

/// `insert(c, splat of c)` → the splat
fn insert_into_same_splat(op: Insert, rewrite: &mut Rewrite) -> Matched {
    let dest = op.dest().dense_constant()?;
    require(op.scalar().splat_bits()? == dest.splat_value()?)?;
    rewrite.replace_with_constants([dest.clone()])
}

/// `insert(a, cast(t))` → `cast(insert(a, t))`
fn insert_into_cast(op: Insert, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(*op, rewrite, |insert, types| {
        insert.result_types[0] = types[1];
        Some(())
    })
}
