//! Passes in order, each on the module or on the ops nested in it.

mod passes;
mod syntax;

use foldir_ir::{Body, Diagnostic, Module, Op, Registry};
use foldir_passes::{Budget, Pass, constant_bytes};
use rayon::prelude::*;

use self::passes::Action;
pub(crate) use self::passes::PASSES;
pub(crate) use self::syntax::{Options, switch};
use crate::Error;
use crate::error::note;

/// One level of nesting, such as the `func.func` in `builtin.module(func.func(cse))`.
#[derive(Clone)]
struct Anchor {
    op_name: String,
    /// Tells this nested pipeline from others on the same ops.
    first_step: usize,
}

impl Anchor {
    fn selects(&self, body: &Body) -> bool {
        self.op_name == "any" || self.op_name == body.owner().name
    }

    fn ops_in<'b>(&self, body: &'b Body) -> Vec<Op<'b>> {
        let mut ops = Vec::new();
        body.walk(|op| ops.extend(op.isolated_body().filter(|own| self.selects(own)).map(|_| op)));
        ops
    }
}

/// A pass at its place in a pipeline.
pub(crate) struct Step {
    /// The name in flags and pipelines.
    pub(crate) name: &'static str,
    /// The name in IR dumps and timings.
    pub(crate) title: &'static str,
    action: Action,
    position: usize,
    scope: Vec<Anchor>,
}

/// A list of passes, as `foldir-opt` runs them.
///
/// ```
/// use foldir::{Pipeline, ir::Module};
///
/// let text = "func.func @f() { %unused = arith.constant 1 : i8  return }";
/// let mut module = Module::parse(text, &foldir::registry())?;
/// let pipeline: Pipeline = "builtin.module(func.func(canonicalize{top-down=false}))".parse()?;
/// pipeline.run(&mut module, None)?;
/// assert!(!module.to_string().contains("arith.constant"));
/// # Ok::<(), foldir::Error>(())
/// ```
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl Pipeline {
    /// Appends the pass called `name`, to run on the module with options such as `top-down=false`.
    pub fn push(&mut self, name: &str, options: &str) -> Result<(), Error> {
        Ok(self.push_in(Vec::new(), name, options)?)
    }

    /// Appends a pass of your own, to run on the module.
    pub fn add(&mut self, name: &'static str, pass: impl Pass + 'static) {
        let (position, action) = (self.steps.len(), pass.into());
        self.steps.push(Step { name, title: name, action, position, scope: Vec::new() });
    }

    /// Appends a pass of your own, to run on each op called `op_name` in the module, such as
    /// `func.func`. They are taken in parallel if there is no budget.
    pub fn add_nested(&mut self, op_name: &str, name: &'static str, pass: impl Pass + 'static) {
        let (position, action) = (self.steps.len(), pass.into());
        let scope = vec![Anchor { op_name: op_name.into(), first_step: position }];
        self.steps.push(Step { name, title: name, action, position, scope });
    }

    fn push_in(&mut self, scope: Vec<Anchor>, name: &str, options: &str) -> Result<(), String> {
        let def = PASSES.iter().find(|def| def.name == name).ok_or_else(|| {
            let names: Vec<_> = PASSES.iter().map(|def| def.name).collect();
            format!("foldir has no pass {name:?}; it has {}", names.join(", "))
        })?;
        let build = |mut options| {
            let pass = (def.build)(&mut options)?;
            options.finish().map(|()| pass)
        };
        let action =
            Options::new(options).and_then(build).map_err(|why| format!("{name}: {why}"))?;
        let (name, title, position) = (def.name, def.title, self.steps.len());
        self.steps.push(Step { name, title, action, position, scope });
        Ok(())
    }

    /// Runs the passes, which share `budget`. Without one, a pipeline that folds constants gets
    /// the default for the module, and any other is unlimited.
    pub fn run(&self, module: &mut Module, budget: Option<Budget>) -> Result<(), Diagnostic> {
        let mut budget = budget.unwrap_or_else(|| self.default_budget(module));
        self.steps.iter().try_for_each(|step| step.run(module, &mut budget))
    }

    pub(crate) fn default_budget(&self, module: &Module) -> Budget {
        if self.steps.iter().filter_map(Step::pass).any(Pass::needs_budget) {
            Budget::for_constant_bytes(constant_bytes(module.body()))
        } else {
            Budget::Unlimited
        }
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Fails if a pass has an option that does not suit the dialects in `registry`.
    pub(crate) fn check_rule_names(&self, registry: &Registry) -> Result<(), String> {
        self.steps.iter().try_for_each(|step| {
            let checked = step.pass().map_or(Ok(()), |pass| pass.check(registry));
            checked.map_err(|why| format!("{}: {why}", step.name))
        })
    }
}

impl Step {
    fn pass(&self) -> Option<&dyn Pass> {
        match &self.action {
            Action::Rewrite(pass) | Action::RewriteAndRetype(pass) => Some(&**pass),
            _ => None,
        }
    }

    pub(crate) fn run(&self, module: &mut Module, budget: &mut Budget) -> Result<(), Diagnostic> {
        let mut run_in = |scope: &[Anchor], pass: &dyn Pass| {
            let outcome = apply(pass, module.body_mut(), scope, budget);
            outcome.map_err(|error| error.in_file(module.file()))
        };
        match (&self.action, &self.scope[..]) {
            (Action::Rewrite(pass), scope) => run_in(scope, &**pass),
            (Action::RewriteAndRetype(pass), scope) => {
                run_in(scope, &**pass)?;
                self.refine_results(module);
                Ok(())
            }
            (Action::StripLocations, []) => {
                module.strip_locations();
                Ok(())
            }
            // An op's own location is kept in the body around it.
            (Action::StripLocations, [outer @ .., anchor]) => {
                run_in(outer, &|body: &mut Body, _: &mut Budget| {
                    for op in Vec::from_iter(anchor.ops_in(body).into_iter().map(Op::id)) {
                        body.strip_location(op);
                        body.isolated_mut(op).into_iter().for_each(Body::strip_locations);
                    }
                    Ok(())
                })
            }
            (Action::Report(report), _) => {
                self.targets(module).into_iter().for_each(|(_, op)| note(report(op)));
                Ok(())
            }
        }
    }

    /// A function's type is kept in the body around it, and its callers may be anywhere.
    fn refine_results(&self, module: &mut Module) {
        let targets = self.targets(module);
        let mut pending: Vec<&Body> =
            targets.iter().filter_map(|(_, op)| op.isolated_body()).collect();
        let mut chosen = foldhash::HashSet::default();
        while let Some(body) = pending.pop() {
            chosen.insert(std::ptr::from_ref(body));
            pending.extend(body.nested());
        }
        foldir_tosa::SHAPE_INFERENCE.refine_results(module.body_mut(), |function| {
            function.isolated_body().is_some_and(|own| chosen.contains(&std::ptr::from_ref(own)))
        });
    }

    /// Whether the step can make valid IR invalid, were it faulty.
    pub(crate) fn rewrites(&self) -> bool {
        self.pass().is_some()
    }

    pub(crate) fn is_nested(&self) -> bool {
        !self.scope.is_empty()
    }

    /// The ops that the step runs on. It takes them all before the next step takes any, whereas
    /// MLIR takes one op through a whole nested pipeline: sorting by the keys gives that order.
    pub(crate) fn targets<'m>(&self, module: &'m Module) -> Vec<(Vec<usize>, Op<'m>)> {
        let mut targets = vec![(Vec::new(), module.op())];
        for anchor in &self.scope {
            for (key, outer) in std::mem::take(&mut targets) {
                for op in outer.isolated_body().into_iter().flat_map(|body| anchor.ops_in(body)) {
                    targets.push(([&key[..], &[anchor.first_step, op.id().index()]].concat(), op));
                }
            }
        }
        targets.iter_mut().for_each(|(key, _)| key.push(self.position));
        targets
    }
}

/// Runs `pass` on the bodies that `scope` leads to from `body`.
fn apply(
    pass: &dyn Pass,
    body: &mut Body,
    scope: &[Anchor],
    budget: &mut Budget,
) -> Result<(), Diagnostic> {
    let [anchor, inner @ ..] = scope else { return pass.run(body, budget) };
    // Threads could not share a budget without their timing showing in the output.
    let is_parallel = matches!(budget, Budget::Unlimited) && body.is_worth_threads();
    let bodies: Vec<_> = body.nested_mut().filter(|nested| anchor.selects(nested)).collect();
    if is_parallel && bodies.len() > 1 {
        let failure = |body| apply(pass, body, inner, &mut Budget::Unlimited).err();
        bodies.into_par_iter().find_map_first(failure).map_or(Ok(()), Err)
    } else {
        bodies.into_iter().try_for_each(|body| apply(pass, body, inner, budget))
    }
}
