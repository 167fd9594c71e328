//! Runs functions with the same evaluators that fold them.

mod frame;
mod lifetimes;

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use foldir_ir::func::Func;
use foldir_ir::{
    Body, Diagnostic, Evaluated, Module, Op, Origin, SourceFile, SymbolTable, Text, Values,
};
use foldir_numeric::{Fault, Tensor};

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
    symbols: SymbolTable<'m>,
    variables: HashMap<Text, Option<Tensor>>,
    /// By the address of the body.
    lifetimes: HashMap<usize, Rc<Lifetimes>>,
    is_folding: bool,
    step_limit: Option<u64>,
    steps: u64,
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
    pub const STEPS_PER_OP: u64 = 2048;

    /// An interpreter for the functions directly in `module`.
    pub fn new(module: &'m Module) -> Self {
        let symbols = SymbolTable::new(module.op());
        Self {
            file: module.file(),
            symbols,
            is_folding: false,
            step_limit: None,
            ..Self::for_folding()
        }
    }

    /// One that has no functions or variables, and the work limit of a fold.
    pub(crate) fn for_folding() -> Self {
        Self {
            file: None,
            symbols: SymbolTable::default(),
            variables: HashMap::default(),
            lifetimes: HashMap::default(),
            is_folding: true,
            step_limit: Some(foldir_ir::MAX_FOLD_WORK),
            steps: 0,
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
        Self { symbols: SymbolTable::new(nested), variables: HashMap::default(), ..self }
    }

    /// Stops each call with [`Fault::Limit`] once it has taken this many scalar steps.
    #[must_use]
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { step_limit: Some(steps), ..self }
    }

    /// Lets calls and regions nest this deep. Each level takes up to 12 KiB of the thread's stack.
    #[must_use]
    pub fn with_depth_limit(self, depth_limit: usize) -> Self {
        Self { depth_limit, ..self }
    }

    /// Gives the variables their first values again, and sets a new step limit.
    pub fn restart(&mut self, step_limit: u64) {
        self.variables.clear();
        self.step_limit = Some(step_limit);
    }

    /// Passes the operands and results of each op through `disturbance`, to show how much an
    /// outcome hangs on them.
    pub fn set_disturbance(&mut self, disturbance: Option<Disturbance>) {
        self.disturbance = disturbance;
    }

    /// The scalar steps that the last call took, if there is a step limit.
    pub fn steps(&self) -> u64 {
        self.steps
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
        (self.steps, self.culprit) = (0, None);
        self.call_function(&name.into(), arguments.into()).map_err(|fault| {
            let diagnostic = match self.culprit {
                Some(op) => op.error(format_args!("is {fault}")),
                None => Diagnostic::new(Origin::default(), &fault),
            };
            Trap { fault, diagnostic: diagnostic.in_file(self.file) }
        })
    }

    fn call_function(&mut self, name: &Text, arguments: Values) -> Evaluated {
        let function = self.symbols.get(name).and_then(Op::to::<Func>);
        let Some(code) = function.map(Func::code).filter(|code| !code.is_empty()) else {
            return Err(Fault::unsupported(format!(
                "calling @{}, which has no body here",
                name.to_string_lossy()
            )));
        };
        Ok(Frame::new(self, code.body()).run(code, arguments)?.values)
    }

    /// The value of the variable called `name`, which is none until it has been given one.
    pub fn variable(&mut self, name: &Text) -> Result<&mut Option<Tensor>, Fault> {
        if !self.variables.contains_key(name) {
            let Some(definition) = self.symbols.get(name) else {
                return Err(Fault::undefined(format!(
                    "there is no variable @{}",
                    name.to_string_lossy()
                )));
            };
            let evaluate = || definition.evaluate(&[], &mut foldir_ir::Folder);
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

    fn charge(&mut self, steps: u64) -> Result<(), Fault> {
        self.steps = self.steps.saturating_add(steps);
        match self.step_limit {
            Some(limit) if self.steps > limit => Err(Fault::limit("the work exceeds the limit")),
            _ => Ok(()),
        }
    }

    fn lifetimes(&mut self, body: &Body) -> Rc<Lifetimes> {
        let address = std::ptr::from_ref(body).addr();
        self.lifetimes.entry(address).or_insert_with(|| Rc::new(Lifetimes::new(body))).clone()
    }
}
