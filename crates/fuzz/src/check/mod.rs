//! Everything that must hold of one program.

mod meaning;
mod options;
mod pipelines;
mod rounding;
mod tally;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldir_ir::{Module, PrintOptions, Registry, RewriteOptions, Rewriter, SourceFile};
use foldir_passes::ChooseLayouts;
use rayon::ThreadPoolBuilder;

pub(crate) use self::meaning::inputs;
use self::pipelines::{PIPELINES, Pipeline};
pub use self::tally::{Event, Tally};

/// A program this long is run again with other numbers of threads. No shorter one starts any.
const THREADED_BYTES: usize = 100_000;

/// A check that a program failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What went wrong, in words that are the same for every program.
    pub check: String,
    /// How it went wrong for this one.
    pub detail: String,
}

impl Finding {
    /// The check that fails if foldir does not accept the program itself.
    pub const INVALID: &str = "the program is rejected";

    /// A failure of `check`.
    pub fn new(check: impl fmt::Display, detail: impl fmt::Display) -> Self {
        Self { check: check.to_string(), detail: detail.to_string() }
    }

    fn invalid(detail: impl fmt::Display) -> Self {
        Self::new(Self::INVALID, detail)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.check, self.detail)
    }
}

/// Checks programs, and counts what they exercise.
pub struct Checker {
    registry: Registry,
    top_down: RewriteOptions,
    bottom_up: RewriteOptions,
    peepholes: RewriteOptions,
    layouts: ChooseLayouts,
    tally: Arc<Mutex<Tally>>,
}

impl Default for Checker {
    fn default() -> Self {
        Self::with_rules(RewriteOptions::default)
    }
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fails `check` unless two texts are the same.
fn same(expected: &str, actual: &str, check: impl fmt::Display) -> Result<(), Finding> {
    if expected == actual {
        Ok(())
    } else {
        Err(Finding::new(check, format!("{expected}became\n{actual}")))
    }
}

impl Checker {
    /// A checker that canonicalizes with other rules than foldir's own.
    pub fn with_rules(options: impl Fn() -> RewriteOptions) -> Self {
        let tally = Arc::new(Mutex::new(Tally::default()));
        let observed = |bottom_up, peepholes| {
            let tally = tally.clone();
            let observer = move |def, name| lock(&tally).add(Event::Rule(def, name), 1);
            RewriteOptions { bottom_up, peepholes, observer: Some(Box::new(observer)), ..options() }
        };
        Self {
            registry: foldir::registry(),
            top_down: observed(false, false),
            bottom_up: observed(true, false),
            peepholes: observed(false, true),
            layouts: ChooseLayouts::default(),
            tally,
        }
    }

    /// A checker that chooses layouts from other facts than the ops declare.
    pub fn with_layouts(layouts: ChooseLayouts) -> Self {
        Self { layouts, ..Self::default() }
    }

    /// Whether rewriting `text` applies one of `rules`, or fails. This is far quicker than a check.
    pub fn applies(&self, text: &str, rules: &[Event<'_>]) -> bool {
        let count = || rules.iter().map(|&rule| lock(&self.tally).count(rule)).sum::<u64>();
        let rewrite =
            |mut module: Module| Rewriter::new(&self.peepholes).run_all(module.body_mut());
        let before = count();
        Module::parse(text, &self.registry).and_then(rewrite).is_err() || count() > before
    }

    /// What the programs so far have exercised.
    pub fn tally(&self) -> Tally {
        lock(&self.tally).clone()
    }

    /// Checks the program with this text, and gives each different text that pipelines make of it.
    ///
    /// # Errors
    /// The first check that fails. A panic is such a failure.
    pub fn check(&self, text: &str) -> Result<Vec<String>, Finding> {
        self.note(Event::Program);
        catch_unwind(AssertUnwindSafe(|| self.check_pipelines(text))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            Err(Finding::new(
                "panic",
                message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default(),
            ))
        })
    }

    fn note(&self, event: Event<'_>) {
        lock(&self.tally).add(event, 1);
    }

    fn check_pipelines(&self, text: &str) -> Result<Vec<String>, Finding> {
        let input = Module::parse(text, &self.registry).map_err(Finding::invalid)?;
        let runs = self.runs(&input)?;
        let mut texts = vec![input.to_string()];
        self.check_syntax(&input, &texts[0], "the input")?;
        for pipeline in PIPELINES {
            let name = pipeline.name;
            let output = self.transform(pipeline, input.clone())?;
            let printed = output.to_string();
            if text.len() > THREADED_BYTES {
                self.check_threads(pipeline, text, &printed)?;
            }
            if !texts.contains(&printed) {
                let differs = |why| Finding::new(format_args!("{name} changes the meaning"), why);
                runs.iter()
                    .try_for_each(|run| run.check_refined(&output).map(drop).map_err(differs))?;
                self.check_syntax(&output, &printed, name)?;
                texts.push(printed.clone());
            }
            if pipeline.settles && printed != texts[0] {
                let again = self.transform(pipeline, output)?.to_string();
                same(&printed, &again, format_args!("{name} changes its own output"))?;
            }
        }
        self.check_options(&input, &runs)?;
        Ok(texts)
    }

    fn transform(&self, pipeline: &Pipeline, mut module: Module) -> Result<Module, Finding> {
        match pipeline.run(self, &mut module).and_then(|()| Ok(module.verify()?)) {
            Ok(()) => Ok(module),
            Err(error) => Err(Finding::new(format_args!("{} fails", pipeline.name), error)),
        }
    }

    /// Checks that `module`, which prints as `printed`, is read back from each of its forms.
    fn check_syntax(&self, module: &Module, printed: &str, origin: &str) -> Result<(), Finding> {
        let (mut generic, mut bytecode) = (Vec::new(), Vec::new());
        // In hex, eight booleans or fewer would not tell how they are packed.
        let options = PrintOptions { generic: true, hex_over: Some(8), ..PrintOptions::default() };
        module
            .write(&options, &mut generic)
            .map_err(|error| Finding::new("printing fails", error))?;
        foldir_bytecode::write(module, &self.registry, &mut bytecode)
            .map_err(|error| Finding::new("writing bytecode fails", error))?;
        let forms = [
            ("custom", Module::parse(printed, &self.registry)),
            ("generic", Module::parse(&String::from_utf8_lossy(&generic), &self.registry)),
            (
                "bytecode",
                foldir_bytecode::read(
                    &SourceFile::new("<bytecode>", bytecode.into()),
                    &self.registry,
                ),
            ),
        ];
        for (form, read) in forms {
            let check = format_args!("the {form} form of {origin} does not round-trip");
            // A file need not tell its version.
            let read = read.and_then(|mut read| read.convert(module.version()).map(|()| read));
            same(printed, &read.map_err(|error| Finding::new(check, error))?.to_string(), check)?;
        }
        Ok(())
    }

    fn check_threads(
        &self,
        pipeline: &Pipeline,
        text: &str,
        expected: &str,
    ) -> Result<(), Finding> {
        for threads in [1, 5] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            let printed = pool
                .map_err(|error| Finding::new("threads do not start", error))?
                .install(|| {
                    let input = Module::parse(text, &self.registry).map_err(Finding::invalid)?;
                    self.transform(pipeline, input).map(|output| output.to_string())
                })?;
            same(
                expected,
                &printed,
                format_args!("{} depends on the number of threads", pipeline.name),
            )?;
        }
        Ok(())
    }
}
