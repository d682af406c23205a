//! A program, and a run of it.

use std::path::Path;
use std::sync::Arc;

use super::{Cycle, EventSink, Options, Pattern, Prompt, Queries, run_init};
use crate::compile::{Class, Compiled, Owner, Parameter, RuleId};
use crate::data::{import_fact, parse_facts, read_facts_with_ranges};
use crate::eval::{Fault, Machine, Stream, Verb};
use crate::memory::FactRef;
use crate::source::{Diagnostic, Error, Location, ReadOptions, Result, Source, on_a_deep_stack};
use crate::value::{Fact, KindId, Word};

/// A loaded rule file. It never changes, and is cheap to clone and to share between threads.
///
/// ```
/// let program = gatta::Loader::new().file("sized.rules", "param SIZE = 3").program("sized.rules")?;
/// let worker = std::thread::spawn(move || program.parameters()[0].name.clone());
/// assert_eq!(worker.join().unwrap(), "SIZE");
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

impl Program {
    /// Its `param`s, with the values in force.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.model.parameters
    }

    /// Says which of its hooks are off, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.model.warnings
    }

    /// Reads facts that are written as in a `.facts` file, and asserts none.
    ///
    /// ```
    /// let program = gatta::Loader::new().file("shop.rules", "fact stock(item, count)").program("shop.rules")?;
    /// assert_eq!(program.parse_facts("stock(count: 3, item: tea)")?[0].to_string(), "stock(tea, 3)");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn parse_facts(&self, text: &str) -> Result<Vec<Fact>> {
        parse_facts(&self.0, &Source::new("the text", text))
    }
}

/// Why a run ended. Reaching one of the [`Limits`](crate::Limits) is an [`Error`] instead.
///
/// ```
/// use gatta::{Engine, Loader, Stop};
///
/// let mut engine = Engine::new(&Loader::new().file("rest.rules", "rule rest { then halt }").program("rest.rules")?)?;
/// assert_eq!([engine.run()?, engine.run()?], [Stop::Halt, Stop::Quiet]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No activation is left.
    Quiet,
    /// A rule said `halt`.
    Halt,
    /// A rule has asked a question, and fires once it has an [answer](Engine::answer).
    Ask,
}

/// A program's facts, and the cycle that fires its rules.
///
/// ```
/// use gatta::{Engine, Fact, Loader, Stop};
///
/// let text = r#"fact guest(name)  rule greet { when guest(?name) then print "Hello, {?name}" }"#;
/// let program = Loader::new().file("greet.rules", text).program("greet.rules")?;
/// let mut engine = Engine::new(&program)?;
/// engine.assert(&Fact::new("guest", ["Maya"]))?;
/// assert_eq!(engine.run()?, Stop::Quiet);
/// assert_eq!(engine.take_output(), ["Hello, Maya"]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    pub(crate) program: Arc<Compiled>,
    pub(crate) machine: Machine,
    pub(crate) cycle: Cycle,
    pub(crate) sink: EventSink,
    /// A `halt` that has yet to be reported.
    pub(crate) is_halting: bool,
    /// How many rules had fired when the run was resumed.
    pub(crate) resumed_at: u64,
    pub(super) prompt: Option<Box<Prompt>>,
    pub(super) queries: Queries,
}

impl Engine {
    /// Runs the program's `init` blocks, with the default [`Options`].
    pub fn new(program: &Program) -> Result<Self> {
        Self::with_options(program, Options::new())
    }

    /// Runs the program's `init` blocks.
    pub fn with_options(program: &Program, options: Options) -> Result<Self> {
        let mut engine = Self::blank(program, options);
        engine.init()?;
        Ok(engine)
    }

    /// An engine whose `init` blocks have yet to run.
    pub(crate) fn blank(program: &Program, options: Options) -> Self {
        let program = Arc::clone(&program.0);
        let mut machine = program.machine();
        let sink = EventSink::new(options.listener);
        machine.cancel = options.cancel;
        machine.random = Stream::new(&[options.seed]);
        let mut cycle = Cycle::new(&program, options.strategy.or(program.model.strategy).unwrap_or_default());
        if options.is_savable {
            cycle.keep_history();
        }
        Self {
            program,
            machine,
            cycle,
            sink,
            is_halting: false,
            resumed_at: 0,
            prompt: None,
            queries: Queries::default(),
        }
    }

    pub(crate) fn init(&mut self) -> Result<()> {
        run_init(&self.program, &mut self.machine, Owner::Base, &mut self.sink)?;
        self.cycle.focus.apply_signals(&self.program, &self.machine, 0);
        self.is_halting = self.machine.signals.drain(..).any(|signal| signal.verb == Verb::Halt);
        self.machine.memory.commit();
        Ok(())
    }

    /// Fires rules until none is left, or one halts or asks. After a `halt`, another call goes on.
    /// Each call may make as many firings as the [limit](crate::Limits::firings), unless it goes on after a question.
    pub fn run(&mut self) -> Result<Stop> {
        if self.machine.answers.is_none() {
            self.cycle.firing_limit.begin_run();
        }
        loop {
            if let Some(stop) = self.step()? {
                return Ok(stop);
            }
        }
    }

    /// As [`run`](Self::run), but calls `goes_on` after each firing, and gives `None` once that says no.
    /// Unlike a [`Cancel`](crate::Cancel), this stops only between firings, so the run can always go on.
    ///
    /// ```
    /// let text = "fact n(n: int) key()  init { n(0) }  rule up { when n(?n) then assert n(?n + 1) }";
    /// let mut engine = gatta::Engine::new(&gatta::Loader::new().file("up.rules", text).program("up.rules")?)?;
    /// assert_eq!(engine.run_while(|engine| engine.firings() < 5)?, None);
    /// assert_eq!(engine.facts()[0].to_string(), "n(5)");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn run_while(&mut self, mut goes_on: impl FnMut(&mut Self) -> bool) -> Result<Option<Stop>> {
        if self.machine.answers.is_none() {
            self.cycle.firing_limit.begin_run();
        }
        loop {
            let stop = self.step()?;
            if stop.is_some() || !goes_on(self) {
                return Ok(stop);
            }
        }
    }

    /// Fires one rule and gives `None`, or else says why the run stops here.
    /// A firing that fails is undone, and is tried again unless it is [skipped](Engine::skip).
    pub fn step(&mut self) -> Result<Option<Stop>> {
        if std::mem::take(&mut self.is_halting) {
            return Ok(Some(Stop::Halt));
        }
        let note_halt = |machine: &Machine, _: RuleId| {
            self.is_halting = machine.signals.iter().any(|signal| signal.verb == Verb::Halt);
        };
        let has_fired = match self.cycle.step(&self.program, &mut self.machine, &mut self.sink, note_halt) {
            Ok(has_fired) => has_fired,
            Err(failure) => {
                self.pause_if_asking(failure)?;
                return Ok(Some(Stop::Ask));
            }
        };
        if self.machine.answers.is_some() {
            self.machine.answers = None;
            self.prompt = None;
        }
        if has_fired {
            return Ok(None);
        }
        self.cycle.firing_limit.begin_run();
        Ok(Some(Stop::Quiet))
    }

    /// Passes over the activation that would fire next, and says whether there was one. It counts as
    /// having fired, but nothing is done. An error in a condition cannot be skipped, and is given again.
    ///
    /// ```
    /// let text = "fact share(among: int)  init { share(2), share(0) }  rule cut { when share(?n) then print 6 / ?n }";
    /// let mut engine = gatta::Engine::new(&gatta::Loader::new().file("cake.rules", text).program("cake.rules")?)?;
    /// assert!(engine.run().is_err());
    /// engine.skip()?;
    /// engine.run()?;
    /// assert_eq!(engine.take_output(), ["3.0"]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn skip(&mut self) -> Result<bool> {
        self.machine.answers = None;
        self.prompt = None;
        self.cycle.skip(&self.program, &mut self.machine)
    }

    /// The error in a condition that has ended the run, if one has. No rule can then fire. A [savable](Options::savable)
    /// run can go on by [`save`](Self::save) and [`resume`](Self::resume), if its facts have not been changed since.
    pub fn failure(&self) -> Option<&Error> {
        self.cycle.failure()
    }

    /// How many rules have fired.
    pub fn firings(&self) -> u64 {
        self.cycle.firings()
    }

    /// The names of the modules on the focus stack, from the top down. One that has nothing to fire stays
    /// until the next cycle begins.
    ///
    /// ```
    /// let text = "init { focus [wash, dry] }  module wash { rule rinse { then halt } }  module dry {}";
    /// let mut engine = gatta::Engine::new(&gatta::Loader::new().file("dishes.rules", text).program("dishes.rules")?)?;
    /// engine.run()?;
    /// assert_eq!(engine.focus(), ["wash", "dry"]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn focus(&self) -> Vec<String> {
        self.cycle.focus.names(&self.program)
    }

    /// A measure of work that no machine's speed affects: rows tried, calls made and items built.
    /// It may differ between releases.
    pub fn steps(&self) -> u64 {
        self.machine.steps
    }

    /// The lines printed since the last call.
    pub fn take_output(&mut self) -> Vec<String> {
        std::mem::take(&mut self.sink.printed)
    }

    /// Every fact, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.program.export_all(&self.machine, |kind| matches!(kind.class, Class::Declared(_)))
    }

    /// Adds a fact, as `assert` does.
    pub fn assert(&mut self, fact: &Fact) -> Result<()> {
        self.change(|program, machine| {
            let (kind, fields) = import_fact(program, &mut machine.heap, fact)?;
            Ok(assert_if_writable(program, machine, kind, &fields)?)
        })
    }

    /// Adds facts, in order. If any is wrong, none is added.
    ///
    /// ```
    /// use gatta::{Engine, Fact, Loader};
    ///
    /// let mut engine = Engine::new(&Loader::new().file("dice.rules", "fact die(n: 1..=6)").program("dice.rules")?)?;
    /// assert!(engine.assert_all(&[Fact::new("die", [6]), Fact::new("die", [7])]).is_err());
    /// assert_eq!(engine.facts(), []);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn assert_all(&mut self, facts: &[Fact]) -> Result<()> {
        self.change(|program, machine| {
            for (index, fact) in facts.iter().enumerate() {
                let asserted = import_fact(program, &mut machine.heap, fact)
                    .and_then(|(kind, fields)| assert_if_writable(program, machine, kind, &fields));
                if let Err(fault) = asserted {
                    return Err(Error::from(fault).with_note(format!(
                        "it is fact {} of {}",
                        index + 1,
                        facts.len()
                    )));
                }
            }
            Ok(())
        })
    }

    /// Removes a fact, and says whether it was there.
    pub fn retract(&mut self, fact: &Fact) -> Result<bool> {
        self.change(|program, machine| {
            let (kind, fields) = import_fact(program, &mut machine.heap, fact)?;
            check_writable(program, kind)?;
            let Some(row) = machine.memory.find(kind, &fields) else { return Ok(false) };
            machine.memory.retract(FactRef { kind, row }, &machine.heap);
            Ok(true)
        })
    }

    /// Removes the facts that match a pattern, and says how many there were. [`Pattern`] has an example.
    pub fn retract_matching(&mut self, pattern: &Pattern) -> Result<usize> {
        self.change(|program, machine| {
            let (kind, rows) = pattern.rows(program, machine)?;
            check_writable(program, kind)?;
            for &row in &rows {
                machine.memory.retract(FactRef { kind, row }, &machine.heap);
            }
            Ok(rows.len())
        })
    }

    /// Asserts facts that are written as in a `.facts` file, in order. If any is wrong, none is asserted.
    /// [`Pattern`] has an example.
    pub fn assert_text(&mut self, text: &str) -> Result<()> {
        on_a_deep_stack(|| self.assert_source(&Source::new("the text", text)))
    }

    /// Asserts the facts of a `.facts`, CSV, TSV, JSON or JSON Lines file, in order. If any is wrong, none is asserted.
    ///
    /// A table's kind is the name of its file, or is given before it: `guest=people.csv`.
    pub fn load_facts(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let source = Source::read_data(path.as_ref(), ReadOptions::quiet(self.machine.limits.file_size))?;
        on_a_deep_stack(|| self.assert_source(&source))
    }

    pub(crate) fn assert_source(&mut self, source: &Arc<Source>) -> Result<()> {
        let program = &*self.program;
        let sink = &self.sink;
        let before = self.machine.checkpoint();
        // The listener is told only once the whole source has loaded, since an error undoes it all.
        let mut events = Vec::new();
        read_facts_with_ranges(program, &mut self.machine, source, |machine, kind, fields, range| {
            let mark = machine.memory.mark();
            assert_if_writable(program, machine, kind, fields)?;
            if let Some(event) =
                sink.changes_event(program, machine, mark, || Some(Location::new(source, range)))
            {
                events.push(event);
            }
            Ok(())
        })
        .inspect_err(|_| self.machine.roll_back(&before))?;
        for event in &events {
            self.sink.notify(event);
        }
        self.change(|_, _| Ok(()))
    }

    /// Makes a change from outside, wholly or not at all.
    pub(crate) fn change<T>(
        &mut self,
        make: impl FnOnce(&Compiled, &mut Machine) -> Result<T, Error>,
    ) -> Result<T> {
        let before = self.machine.checkpoint();
        let made = make(&self.program, &mut self.machine).inspect_err(|_| self.machine.roll_back(&before))?;
        self.sink.report_changes(&self.program, &self.machine, before.mark, || None);
        self.machine.reset_step_budget();
        self.cycle.firing_limit.begin_run();
        self.cycle.match_changes(&self.program, &mut self.machine, &self.sink);
        Ok(made)
    }
}

#[inline]
fn check_writable(program: &Compiled, kind: KindId) -> Result<(), Fault> {
    match program.model.kind(kind).protection(Owner::Base) {
        Some(reason) => Err(Fault::new(reason)),
        None => Ok(()),
    }
}

#[inline]
fn assert_if_writable(
    program: &Compiled,
    machine: &mut Machine,
    kind: KindId,
    fields: &[Word],
) -> Result<(), Fault> {
    check_writable(program, kind)?;
    machine.assert(kind, fields)?;
    Ok(())
}
