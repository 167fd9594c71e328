//! Which functions call which.

use foldhash::{HashMap, HashSet};
use foldir_ir::{
    Access, Attribute, Body, CallSite, Callable, Memory, Op, OpId, Region, SymbolTable, Text,
    Traits,
};
use smallvec::SmallVec;

use super::symbols::{attribute_references, references_of};

/// The position of a body among [`CallGraph::bodies`].
pub type BodyIndex = usize;

/// An op, and the body that it is in.
pub type Site<'a> = (BodyIndex, Op<'a>);

/// A function whose code is all there, and returns in known ways.
pub struct Function<'a> {
    /// The op that defines it.
    pub definition: Site<'a>,
    /// What that op says of itself.
    pub callable: Callable<'a>,
    /// The ops that return.
    pub exits: SmallVec<[Op<'a>; 2]>,
    /// The calls of it.
    pub callers: Vec<Site<'a>>,
    /// Whether those calls are the only way in, so that its signature may change. It is private,
    /// nothing else names it, and it is called from code that is not closed in turn.
    pub is_closed: bool,
}

/// The functions of a module and of those nested in it, and the calls among them.
pub struct CallGraph<'a> {
    /// All bodies, inner ones first.
    pub bodies: Vec<&'a Body>,
    functions: Vec<Option<Function<'a>>>,
    /// For each body, its calls of known functions in the order of their ids, with the callees.
    calls: Vec<Vec<(OpId, BodyIndex)>>,
}

impl<'a> CallGraph<'a> {
    /// The graph of `root` and all that is nested in it.
    pub fn of(root: &'a Body) -> Self {
        let bodies = crate::bodies::all_bodies(root);
        let functions = bodies.iter().map(|_| None).collect();
        let mut graph = Self { calls: vec![Vec::new(); bodies.len()], functions, bodies };
        if graph.bodies.iter().any(|body| body.has_op(|def| def.implements::<CallSite>())) {
            let indices = graph.bodies.iter().enumerate();
            let indices = indices.map(|(index, &body)| (std::ptr::from_ref(body), index)).collect();
            graph.link(root, &indices, &SymbolTable::default());
            graph.calls.iter_mut().for_each(|calls| calls.sort_unstable());
            graph.close(root);
        }
        graph
    }

    /// The function that is called and has the body at `index`.
    pub fn function(&self, index: BodyIndex) -> Option<&Function<'a>> {
        self.functions[index].as_ref()
    }

    /// The functions that are called, with their bodies.
    pub fn functions(&self) -> impl Iterator<Item = (BodyIndex, &Function<'a>)> {
        self.functions.iter().enumerate().filter_map(|(index, own)| Some((index, own.as_ref()?)))
    }

    /// The calls in the body at `index`, each with the body that it runs.
    pub fn calls_in(&self, index: BodyIndex) -> &[(OpId, BodyIndex)] {
        &self.calls[index]
    }

    /// The body that an op runs, if it calls a known function.
    pub fn callee(&self, (body, op): Site<'_>) -> Option<BodyIndex> {
        let calls = &self.calls[body];
        calls.binary_search_by_key(&op.id(), |call| call.0).ok().map(|found| calls[found].1)
    }

    /// For each body, whether it is a function all of whose effects are known and `allowed`.
    pub fn functions_with_only(
        &self,
        allowed: &dyn Fn(Op<'a>, Access, Memory<'a>) -> bool,
    ) -> Vec<bool> {
        let mut holds: Vec<bool> = self.functions.iter().map(Option::is_some).collect();
        let mut refuted = Vec::new();
        for (index, function) in self.functions() {
            let calls = |op| self.callee((index, op)).is_some();
            let mut ops = function.callable.code.blocks().flat_map(|block| block.ops());
            refuted.extend((!ops.all(|op| has_only_effects(op, allowed, &calls))).then_some(index));
        }
        while let Some(index) = refuted.pop() {
            if std::mem::take(&mut holds[index]) {
                let callers = self.function(index).into_iter().flat_map(|own| &own.callers);
                refuted.extend(callers.map(|&(caller, _)| caller));
            }
        }
        holds
    }

    fn link(
        &mut self,
        body: &'a Body,
        indices: &HashMap<*const Body, BodyIndex>,
        outer: &SymbolTable<'a>,
    ) {
        let is_table = body.owner().traits.intersects(Traits::SYMBOL_TABLE);
        let own = is_table.then(|| SymbolTable::of_body(body));
        let (symbols, index) = (own.as_ref().unwrap_or(outer), indices[&std::ptr::from_ref(body)]);
        let mut regions: Vec<Region<'a>> = body.regions().collect();
        while let Some(region) = regions.pop() {
            for op in region.blocks().flat_map(|block| block.ops()) {
                if let Some(nested) = op.isolated_body() {
                    self.link(nested, indices, symbols);
                } else if let Some(call) = op.interface::<CallSite>() {
                    self.add_call((index, op), symbols.get(call.callee), indices);
                } else if op.def().is_registered() {
                    // An unknown op may have symbols of its own, so calls in it stay unknown.
                    regions.extend(op.regions());
                }
            }
        }
    }

    fn add_call(
        &mut self,
        call: Site<'a>,
        callee: Option<Op<'a>>,
        indices: &HashMap<*const Body, BodyIndex>,
    ) -> Option<()> {
        let (callee, callable) = (callee?, callee?.interface::<Callable>()?);
        // Under another data layout, the same ops mean something else.
        let code = callee.isolated_body().filter(|code| code.index_width() == call.1.index_width());
        let index = indices[&std::ptr::from_ref(code?)];
        let function = match &mut self.functions[index] {
            Some(function) => function,
            absent => absent.insert(Function {
                definition: (indices[&std::ptr::from_ref(callee.body())], callee),
                exits: callable.exits()?,
                callable,
                callers: Vec::new(),
                is_closed: false,
            }),
        };
        function.callers.push(call);
        self.calls[call.0].push((call.1.id(), index));
        Some(())
    }

    fn close(&mut self, root: &Body) {
        let is_private = |function: &Function<'_>| {
            let visibility = function.definition.1.attribute("sym_visibility");
            visibility.and_then(Attribute::as_text).is_some_and(|own| **own == *b"private")
        };
        if !self.functions().any(|(_, function)| is_private(function)) {
            return;
        }
        let named = self.named_but_not_called(root);
        let is_hidden = |function: &Function<'_>| {
            is_private(function)
                && function.definition.1.symbol_name().is_some_and(|name| !named.contains(name))
        };
        let is_open = |&index: &BodyIndex| !self.function(index).is_some_and(is_hidden);
        let mut pending: Vec<BodyIndex> = (0..self.bodies.len()).filter(is_open).collect();
        while let Some(caller) = pending.pop() {
            for &(_, callee) in &self.calls[caller] {
                let function = self.functions[callee].as_mut().expect("a callee is a function");
                if !function.is_closed && is_hidden(function) {
                    function.is_closed = true;
                    pending.push(callee);
                }
            }
        }
    }

    /// The names that are used other than as the callee of a known call.
    fn named_but_not_called(&self, root: &Body) -> HashSet<Text> {
        let mut named = HashSet::default();
        for (_, attribute) in root.owner_attributes() {
            attribute_references(attribute, &mut |path| named.extend(path.iter().cloned()));
        }
        for (index, body) in self.bodies.iter().enumerate() {
            body.walk(|op| {
                let mut called = self.callee((index, op)).and_then(|_| op.interface::<CallSite>());
                references_of(op, &mut |path| {
                    if called.take_if(|call| path == std::slice::from_ref(call.callee)).is_none() {
                        named.extend(path.iter().cloned());
                    }
                });
            });
        }
        named
    }
}

/// [`Op::has_only_effects`], where the ops that `is_exempt` accepts count as having none.
pub(crate) fn has_only_effects<'a>(
    op: Op<'a>,
    allowed: &dyn Fn(Op<'a>, Access, Memory<'a>) -> bool,
    is_exempt: &dyn Fn(Op<'a>) -> bool,
) -> bool {
    let mut inner = op.regions().flat_map(Region::blocks).flat_map(|block| block.ops());
    if op.has(Traits::PURE_IF_REGIONS_ARE) {
        op.has_only_own_effects(allowed) && inner.all(|op| has_only_effects(op, allowed, is_exempt))
    } else {
        op.has_only_effects(allowed) || is_exempt(op)
    }
}
