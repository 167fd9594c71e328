//! Runs functions with the same evaluators that fold them.

mod frame;
mod lifetimes;

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use foldir_ir::{
    Body, Callable, Diagnostic, Evaluated, Folder, Module, Op, Origin, SourceFile, SymbolTable,
    Text, Values,
};
use foldir_numeric::{Context, Fault, Limits, Tensor};

pub(crate) use self::frame::Frame;
use self::lifetimes::Lifetimes;

/// How deep calls and regions nest by default: what a 2 MiB stack holds in a debug build.
const DEFAULT_DEPTH_LIMIT: usize = 150;

/// Why a run stopped, and where.
#[derive(Clone, Debug)]
pub struct Trap {
    /// The cause.
    pub fault: Fault,
    /// The cause, at the op that met it.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Trap {}

/// Runs the functions of one module. Variables keep their values from one call to the next.
pub struct Interpreter<'m> {
    file: Option<&'m SourceFile>,
    symbols: Arc<SymbolTable<'m>>,
    variables: HashMap<Text, Option<Tensor>>,
    /// By the address of the body.
    lifetimes: HashMap<usize, Rc<Lifetimes>>,
    is_folding: bool,
    /// That of each call.
    context: Arc<Context>,
    depth_limit: usize,
    depth: usize,
    /// The innermost op that met the fault that is being passed up.
    culprit: Option<Op<'m>>,
    /// The first warning from each kind of op, with that op's name.
    warnings: Vec<(&'static str, String)>,
    disturbance: Option<Disturbance>,
}

/// Changes a value that an op is about to take, or has given.
pub type Disturbance = Box<dyn FnMut(Op<'_>, &mut Tensor)>;

impl<'m> Interpreter<'m> {
    /// What running one op costs beyond its elements, in the scalar steps of a step limit.
    pub const STEPS_PER_OP: u64 = foldir_ir::STEPS_PER_OP;

    /// An interpreter for the functions directly in `module`.
    pub fn new(module: &'m Module) -> Self {
        let symbols = SymbolTable::new(module.op()).into();
        Self { file: module.file(), is_folding: false, ..Self::for_folding(symbols) }
    }

    /// One whose results are to become constants. It can call the functions among `symbols`, but
    /// has no variables.
    pub(crate) fn for_folding(symbols: Arc<SymbolTable<'m>>) -> Self {
        Self {
            file: None,
            symbols,
            variables: HashMap::default(),
            lifetimes: HashMap::default(),
            is_folding: true,
            context: Arc::default(),
            depth_limit: DEFAULT_DEPTH_LIMIT,
            depth: 0,
            culprit: None,
            warnings: Vec::new(),
            disturbance: None,
        }
    }

    /// Turns to the functions and variables directly in `nested`, a module inside this one.
    #[must_use]
    pub fn within(self, nested: Op<'m>) -> Self {
        Self { symbols: SymbolTable::new(nested).into(), variables: HashMap::default(), ..self }
    }

    /// Gives each call the limits of `context`, and its memory and cancellation.
    #[must_use]
    pub fn with_context(self, context: &Context) -> Self {
        Self { context: context.with_limits(context.limits()).into(), ..self }
    }

    /// Stops each call with [`Fault::Limit`] once it has taken this many scalar steps.
    #[must_use]
    pub fn with_step_limit(mut self, steps: u64) -> Self {
        self.set_step_limit(steps);
        self
    }

    /// Lets calls and regions nest this deep. Each level takes up to 12 KiB of the thread's stack.
    #[must_use]
    pub fn with_depth_limit(self, depth_limit: usize) -> Self {
        Self { depth_limit, ..self }
    }

    /// Gives the variables their first values again, and sets a new step limit.
    pub fn restart(&mut self, step_limit: u64) {
        self.variables.clear();
        self.set_step_limit(step_limit);
    }

    fn set_step_limit(&mut self, work: u64) {
        self.context = self.context.with_limits(Limits { work, ..self.context.limits() }).into();
    }

    /// Passes the operands and results of each op through `disturbance`, to show how much an
    /// outcome hangs on them.
    pub fn set_disturbance(&mut self, disturbance: Option<Disturbance>) {
        self.disturbance = disturbance;
    }

    /// The scalar steps that the last call took.
    pub fn steps(&self) -> u64 {
        self.context.spent()
    }

    /// Where an op was given its customary result though its dialect defines none, such as C's for
    /// a power of a negative number. Each kind of op warns once.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(|(_, warning)| warning.as_str())
    }

    /// The results of the function called `name`.
    ///
    /// # Errors
    /// If there is no such function, the arguments do not fit it, or an op has no result.
    pub fn call(&mut self, name: &str, arguments: Vec<Tensor>) -> Result<Values, Trap> {
        let context = self.context.clone();
        context.reset();
        self.culprit = None;
        self.call_function(&name.into(), arguments.into(), &context).map_err(|fault| {
            let diagnostic = match self.culprit {
                Some(op) => op.error(format_args!("is {fault}")),
                None => Diagnostic::new(Origin::default(), &fault),
            };
            Trap { fault, diagnostic: diagnostic.in_file(self.file) }
        })
    }

    fn call_function(&mut self, name: &Text, arguments: Values, context: &Context) -> Evaluated {
        let function = self.symbols.get(name).and_then(Op::interface::<Callable>);
        let Some(code) = function.map(|function| function.code).filter(|code| !code.is_empty())
        else {
            return Err(Fault::unsupported(format!(
                "calling @{}, which has no body here",
                name.to_string_lossy()
            )));
        };
        Ok(Frame::new(self, code.body()).run(code, arguments, context)?.values)
    }

    /// The value of the variable called `name`, which is none until it has been given one.
    pub fn variable(&mut self, name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        if self.is_folding {
            return Err(Fault::unsupported("using a variable in this fold"));
        }
        if !self.variables.contains_key(name) {
            let Some(definition) = self.symbols.get(name) else {
                return Err(Fault::undefined(format!(
                    "there is no variable @{}",
                    name.to_string_lossy()
                )));
            };
            let evaluate = || definition.evaluate_in(&mut [], &self.context, &mut Folder);
            let initial = definition.has_evaluator().then(evaluate).transpose()?;
            self.variables
                .insert(name.clone(), initial.and_then(|values| values.into_iter().next()));
        }
        Ok(self.variables.entry(name.clone()).or_default())
    }

    fn disturb(&mut self, op: Op<'_>, values: &mut [Tensor]) {
        if let Some(disturbance) = &mut self.disturbance {
            values.iter_mut().for_each(|value| disturbance(op, value));
        }
    }

    fn warn(&mut self, op: Op<'_>, fault: &Fault) {
        let name = op.name();
        if self.warnings.iter().all(|(known, _)| *known != name) {
            let warning = format!("'{name}' is {fault}; it was given the customary result");
            self.warnings.push((name, warning));
        }
    }

    fn lifetimes(&mut self, body: &Body) -> Rc<Lifetimes> {
        let address = std::ptr::from_ref(body).addr();
        self.lifetimes.entry(address).or_insert_with(|| Rc::new(Lifetimes::new(body))).clone()
    }
}
