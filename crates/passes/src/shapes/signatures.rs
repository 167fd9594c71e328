//! Makes the types of functions more static, and keeps their callers in step.

use foldhash::{HashMap, HashSet};
use foldir_ir::{Attribute, Body, CallSite, Callable, Op, OpId, Type, Value, ValueId};

use super::{ShapeInference, common_type, precise, refined};
use crate::analysis::{BodyIndex, CallGraph, Site};
use crate::bodies::for_each_body;

const FUNCTION_TYPE: &str = "function_type";

enum Edit {
    Signature(OpId, Type),
    /// An argument or the result of a call gets a new type.
    Receive(ValueId, Type),
    /// A call or a return passes an operand under a new type.
    Send(OpId, usize, Type),
}

/// A function that has code.
struct Function<'g, 'a> {
    definition: Site<'a>,
    body: BodyIndex,
    callable: Callable<'a>,
    exits: Vec<Op<'a>>,
    callers: &'g [Site<'a>],
    is_closed: bool,
    inputs: &'static [Type],
    results: &'static [Type],
}

impl ShapeInference {
    /// Gives each function the argument types that `inputs` has for it, which must refine its own.
    /// Its code sees them through casts, until shapes are inferred.
    pub fn set_arguments(&self, root: &mut Body, inputs: impl Fn(Op<'_>) -> Option<Vec<Type>>) {
        self.change_signatures(root, |own| Some((inputs(own.definition.1)?, own.results.to_vec())));
    }

    /// Gives the functions that `is_chosen` accepts the result types of what they return.
    pub fn refine_results(&self, root: &mut Body, is_chosen: impl Fn(Op<'_>) -> bool) {
        self.change_signatures(root, |own| {
            is_chosen(own.definition.1).then(|| (own.inputs.to_vec(), own.returned()))
        });
    }

    /// Refines what private functions take and give, and the results of those that `may_change`.
    pub(super) fn refine_signatures(
        &self,
        root: &mut Body,
        may_change: &dyn Fn(Op<'_>) -> bool,
    ) -> bool {
        self.change_signatures(root, |own| match own.is_closed {
            true => Some((own.passed(), own.returned())),
            false => may_change(own.definition.1).then(|| (own.inputs.to_vec(), own.returned())),
        })
    }

    /// Says whether any has changed.
    fn change_signatures(
        &self,
        root: &mut Body,
        signature: impl Fn(&Function) -> Option<(Vec<Type>, Vec<Type>)>,
    ) -> bool {
        let graph = CallGraph::of(root);
        let mut edits: Vec<Vec<Edit>> = graph.bodies.iter().map(|_| Vec::new()).collect();
        for function in functions(&graph) {
            let new = signature(&function);
            let new =
                new.filter(|new| (&new.0[..], &new.1[..]) != (function.inputs, function.results));
            new.into_iter()
                .for_each(|(inputs, results)| function.plan(&inputs, &results, &mut edits));
        }
        drop(graph);
        let has_changed = edits.iter().any(|own| !own.is_empty());
        let mut edits = edits.into_iter();
        for_each_body(root, &mut |body| {
            edits.next().into_iter().flatten().for_each(|edit| self.make(body, edit));
        });
        has_changed
    }

    fn make(&self, body: &mut Body, edit: Edit) {
        match edit {
            Edit::Signature(op, ty) => {
                if let Some(slot) = body.op(op).def().slot_named(FUNCTION_TYPE.as_bytes()) {
                    body.set_slot(op, slot, Some(Attribute::Type(ty)));
                }
            }
            Edit::Receive(value, ty) => {
                let old = body.value(value).ty();
                body.set_type(value, ty);
                self.cast_back(body, value, old, |_| old == ty);
            }
            Edit::Send(op, position, ty) => self.cast_operand(body, (op, position), ty),
        }
    }
}

/// The functions whose type no value has. Such a value may be that function, and must keep its type.
fn functions<'g, 'a>(graph: &'g CallGraph<'a>) -> Vec<Function<'g, 'a>> {
    let bodies = graph.bodies.iter().copied().enumerate();
    let indices: HashMap<_, _> =
        bodies.clone().map(|(at, body)| (std::ptr::from_ref(body), at)).collect();
    let (mut definitions, mut held) = (Vec::new(), HashSet::default());
    for (index, body) in bodies {
        body.walk(|op| {
            held.extend(op.results().map(Value::ty).filter(|ty| ty.signature().is_some()));
            definitions.extend(op.interface::<Callable>().map(|callable| ((index, op), callable)));
        });
    }
    let function = |(definition, callable): (Site<'a>, Callable<'a>)| {
        let &Attribute::Type(ty) = definition.1.attribute(FUNCTION_TYPE)? else { return None };
        let (inputs, results) = ty.signature().filter(|_| !held.contains(&ty))?;
        let body = indices[&std::ptr::from_ref(definition.1.isolated_body()?)];
        let (exits, called) = (callable.exits()?.into_vec(), graph.function(body));
        let (callers, is_closed) =
            called.map_or((&[][..], false), |own| (&own.callers, own.is_closed));
        Some(Function { definition, body, callable, exits, callers, is_closed, inputs, results })
    };
    definitions.into_iter().filter_map(function).collect()
}

/// The position of the first operand that `call` passes.
fn first_argument(call: Op<'_>) -> usize {
    call.interface::<CallSite>().map_or(0, |site| call.position_of(&site.arguments))
}

/// `declared`, with what all `senders` agree on, each from the operand at its position.
fn agreed<'a>(
    declared: &[Type],
    senders: impl Iterator<Item = (Op<'a>, usize)> + Clone,
) -> Vec<Type> {
    let lane = |(lane, &ty): (usize, &Type)| {
        let sent = senders.clone().map(|(op, first)| precise(op.operand(first + lane)).ty());
        sent.reduce(common_type).map_or(ty, |sent| refined(ty, sent))
    };
    declared.iter().enumerate().map(lane).collect()
}

impl Function<'_, '_> {
    fn passed(&self) -> Vec<Type> {
        agreed(self.inputs, self.callers.iter().map(|&(_, call)| (call, first_argument(call))))
    }

    fn returned(&self) -> Vec<Type> {
        agreed(self.results, self.exits.iter().map(|&exit| (exit, 0)))
    }

    fn plan(&self, inputs: &[Type], results: &[Type], edits: &mut [Vec<Edit>]) {
        let receive = |(value, &ty): (Value, &Type)| Edit::Receive(value.id(), ty);
        let send = |op: Op, first: usize, types: &[Type]| {
            Vec::from_iter((first..).zip(types).map(|(at, &ty)| Edit::Send(op.id(), at, ty)))
        };
        let (outer, op) = self.definition;
        edits[outer].push(Edit::Signature(op.id(), Type::function(inputs, results)));
        let arguments = self.callable.code.entry().into_iter().flat_map(|entry| entry.arguments());
        edits[self.body].extend(arguments.zip(inputs).map(receive));
        edits[self.body].extend(self.exits.iter().flat_map(|&exit| send(exit, 0, results)));
        for &(caller, call) in self.callers {
            edits[caller].extend(call.results().zip(results).map(receive));
            edits[caller].extend(send(call, first_argument(call), inputs));
        }
    }
}
