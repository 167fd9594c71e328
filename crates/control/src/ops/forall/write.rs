//! The writes that end an iteration.

use foldhash::HashMap;
use foldir_ir::{
    Eval, Evaluated, NewOp, Op, OpDef, STEPS_PER_OP, SequentialForm, Value, Values, Verified,
    ensure, op,
};

use crate::SCF;
use crate::common::structured::block_of;

op! {
    /// Ends an iteration, and holds its writes. It evaluates to the destination after each.
    InParallel = "scf.forall.in_parallel" in SCF {
        regions: (writes: OneBlock),
        traits: PURE | TERMINATOR | NO_TERMINATOR | GRAPH_REGIONS,
        parents: ["scf.forall"],
        format: "$writes attr-dict",
        verify: verify_in_parallel,
        evaluate: evaluate_writes,
    }
}

/// An op that writes to a shared output, such as `tensor.parallel_insert_slice`.
#[derive(Clone, Copy)]
pub(super) struct Write<'a> {
    pub(super) op: Op<'a>,
    pub(super) destination: Value<'a>,
    /// Which operand the destination is.
    pub(super) position: usize,
    sequential_form: &'static OpDef,
}

impl<'a> Write<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        let (sequential_form, destinations) =
            (op.interface::<SequentialForm>()?.0, op.destinations()?);
        let position = op.position_of(&destinations);
        Some(Self { op, destination: destinations.get(0)?, position, sequential_form })
    }

    /// The op that makes the same write to `destination`, and gives the outcome.
    pub(super) fn sequential(self, destination: Value) -> NewOp {
        let mut new = self.op.to_new();
        new.def = self.sequential_form;
        new.operands[self.position] = destination.id();
        new.result_types.push(destination.ty());
        new
    }
}

pub(super) fn writes_in(in_parallel: Op<'_>) -> impl Iterator<Item = Write<'_>> {
    block_of(in_parallel.region(0)).ops().filter_map(Write::of)
}

fn verify_in_parallel(op: InParallel) -> Verified {
    for write in block_of(op.writes()).ops() {
        ensure!(Write::of(write).is_some(), "may only hold writes, not {}", write.name());
    }
    Ok(())
}

/// Each write sees those before it that have the same destination, and takes their outcome.
fn evaluate_writes(op: Op, eval: &mut Eval) -> Evaluated {
    let (context, host) = (eval.context(), eval.host());
    let operands_of = |write: Write| write.op.operands().ids().map(|id| host.value(id)).collect();
    let all_operands = writes_in(op).map(operands_of).collect::<Result<Vec<Values>, _>>()?;
    let (mut written, mut latest) = (Values::new(), HashMap::default());
    for (Write { op, destination, position, .. }, mut operands) in writes_in(op).zip(all_operands) {
        if destination.block() == op.parent().map(Op::block) {
            host.release(destination.id());
        }
        if let Some(earlier) = latest.insert(destination.id(), written.len()) {
            operands[position] = std::mem::take(&mut written[earlier]);
        }
        context.charge(STEPS_PER_OP)?;
        written.extend(op.evaluate_in(&mut operands, context, host)?);
    }
    Ok(written)
}
