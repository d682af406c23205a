//! The record of an engine's run, which the library's `why` reads.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::bindings::Bindings;
use super::derivation::{Cause, Derivation, Removal, Why};
use super::finding::WhyNot;
use super::journal::{Actor, ChangeKind, EventPhase, FactChange, Journal};
use super::last_match::last_match;
use super::provenance::{Origin, Provenance};
use super::questions::ask_why_not;
use super::rewind::Rewind;
use super::snapshot::{RunHistory, Snapshot, Witness};
use super::why::{DEFAULT_WHY_DEPTH, Replay, TreeBuilder, never_there};
use crate::compile::{Compiled, RuleId};
use crate::data::import_fact;
use crate::engine::{Engine, Event};
use crate::source::{Error, Location, Result, on_a_deep_stack};
use crate::value::Fact;

/// How many changes one `why` may undo and redo, to find the facts that queries and aggregates read.
const MAX_REWOUND: usize = 10_000_000;

/// A record of one [`Engine`]'s run, which can say why a fact is there.
///
/// Give its [`listener`](Self::listener) to the engine's [`Options`](crate::Options), and use the engine as usual.
/// The history grows with every firing and every change, and [`Limits`](crate::Limits) do not bound it. A clone of
/// the history shares its record. A clone of the engine shares its listener, so run only one of the two.
/// The history of a [resumed](Engine::resume) engine starts with the saved facts, and counts firings from there.
///
/// A question fires no rule again. It finds earlier facts by undoing the recorded changes on a copy.
///
/// [`why`](Self::why) has an example.
#[derive(Clone)]
pub struct History(Arc<Mutex<Recording>>);

struct Recording {
    journal: Journal,
    /// The bindings of each firing, in order. The journal has them only as text.
    bindings: Vec<Bindings>,
    /// What the latest change was part of, and so what any withdrawal that follows is part of.
    phase: EventPhase,
}

impl History {
    /// An empty history.
    pub fn new() -> Self {
        let journal = Journal::keeping_values();
        Self(Arc::new(Mutex::new(Recording { journal, bindings: Vec::new(), phase: EventPhase::Start })))
    }

    /// The listener that fills this history. A listener of your own can pass each event on to it.
    pub fn listener(&self) -> impl FnMut(&Event) + Send + use<> {
        let history = self.clone();
        move |event: &Event| history.lock().record(event)
    }

    /// The firings and facts behind a fact; and if the fact is gone, what removed it.
    ///
    /// It is an error if the fact has never been there, or if the history has not as many firings as `engine`.
    /// No other check is made that it is the history of that engine.
    ///
    /// ```
    /// use gatta::{Cause, Engine, Fact, History, Loader, Options, Removal};
    ///
    /// let text = "
    ///     fact order(n: int)  fact shipped(n: int)
    ///     rule ship { when ?order <- order(?n) then retract ?order, assert shipped(?n) }
    /// ";
    /// let program = Loader::new().file("shop.rules", text).program("shop.rules")?;
    /// let history = History::new();
    /// let mut engine = Engine::with_options(&program, Options::new().listener(history.listener()))?;
    /// let order = Fact::new("order", [7]);
    /// engine.assert(&order)?;
    /// engine.run()?;
    ///
    /// let shipped = history.why(&engine, &Fact::new("shipped", [7]))?;
    /// assert!(matches!(&shipped.derivation.cause, Cause::Rule { name, firing: 1, .. } if name == "ship"));
    /// assert_eq!(shipped.derivation.supports[0].fact, order);
    /// assert!(shipped.to_string().starts_with("shipped(7)  by `ship` at cycle 1 (shop.rules:3)"));
    /// assert!(matches!(history.why(&engine, &order)?.removal, Some(Removal::Retracted(_))));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn why(&self, engine: &Engine, fact: &Fact) -> Result<Why> {
        let recording = self.recording_of(engine)?;
        on_a_deep_stack(|| recording.why(engine, fact))
    }

    /// Answers as [`Engine::why_not`] does, and adds when the rule fired or last matched, or when the fact was removed.
    ///
    /// ```
    /// use gatta::{Engine, History, Loader, Options};
    ///
    /// let text = "fact cake()  init { cake() }  rule eat { when ?cake <- cake() then retract ?cake }";
    /// let program = Loader::new().file("cake.rules", text).program("cake.rules")?;
    /// let history = History::new();
    /// let mut engine = Engine::with_options(&program, Options::new().listener(history.listener()))?;
    /// engine.run()?;
    /// let answer = history.why_not(&engine, "eat")?.to_string();
    /// assert!(answer.contains("it matched at cycle 0, until `eat` retracted `cake()`"));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn why_not(&self, engine: &Engine, subject: &str) -> Result<WhyNot> {
        let recording = self.recording_of(engine)?;
        ask_why_not(Snapshot::of_engine(engine), subject, &EnginePast { engine, journal: &recording.journal })
    }

    fn lock(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recording_of(&self, engine: &Engine) -> Result<MutexGuard<'_, Recording>> {
        let recording = self.lock();
        if engine.sink.listener.is_none() || recording.journal.len() != engine.firings() - engine.resumed_at {
            return Err(not_its_history());
        }
        Ok(recording)
    }
}

fn not_its_history() -> Error {
    Error::usage("this is not the engine's history: give `History::listener` to one engine, when it is made")
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("firings", &self.lock().journal.len()).finish_non_exhaustive()
    }
}

impl Recording {
    fn record(&mut self, event: &Event) {
        match event {
            Event::Fired(firing) | Event::Moved(_, firing) => {
                self.journal.begin_cycle(None, Some(firing));
                self.bindings.push(firing.bindings.clone());
                self.phase = EventPhase::Cycle;
            }
            Event::Init(_) => self.phase = EventPhase::Start,
            Event::Changed(..) => self.phase = EventPhase::Input,
            Event::Withdrawn(_) => {}
        }
        self.journal.record_changes(self.journal.len(), None, std::slice::from_ref(event), self.phase);
    }

    fn why(&self, engine: &Engine, fact: &Fact) -> Result<Why> {
        let program = &engine.program;
        let now = self.journal.len();
        let mut machine = engine.machine.clone();
        // The journal knows the fact as it is stored: with `2.0` for a `2` in a float field, say.
        let (kind, fields) = import_fact(program, &mut machine.heap, fact)?;
        let text = machine.heap.export_fact(program.model.kind(kind).symbol, &fields).to_string();
        let is_there = machine.memory.find(kind, &fields).is_some();

        let rewind = Rewind::new(program, machine, &self.journal);
        let mut replay = EngineReplay { rewind, bindings: &self.bindings };
        let mut builder = TreeBuilder::new(&self.journal, &mut replay, DEFAULT_WHY_DEPTH);
        if is_there {
            let tree = builder.present_fact(None, text, now)?;
            let derivation = self.derivation(&tree).ok_or_else(not_its_history)?;
            return Ok(Why { derivation, removal: None, text: tree.to_string() });
        }
        let Some([gone, tree]) = builder.missing_fact(None, &text, now)? else {
            return Err(never_there(&text));
        };
        // A fact whose last record adds it, and which is not there, was in a file that failed to load.
        let removal =
            gone.record.and_then(|record| self.removal(record)).ok_or_else(|| never_there(&text))?;
        let derivation = self.derivation(&tree).ok_or_else(not_its_history)?;
        Ok(Why { derivation, removal: Some(removal), text: format!("{gone}\n{tree}") })
    }

    /// `None` unless the tree's root is a fact whose addition was recorded.
    fn derivation(&self, tree: &Provenance) -> Option<Derivation> {
        let record = tree.record?;
        let mut derivation = Derivation {
            fact: self.journal.value(record.fact).clone(),
            cause: self.cause(record)?,
            supports: Vec::new(),
            absences: Vec::new(),
            is_complete: !matches!(tree.origin, Origin::Cut | Origin::Repeated),
        };
        for support in &tree.supports {
            if matches!(support.origin, Origin::Absence) {
                derivation.absences.push(support.text.clone());
            } else if let Some(support) = self.derivation(support) {
                derivation.supports.push(support);
            } else {
                derivation.is_complete = false;
            }
        }
        Some(derivation)
    }

    fn removal(&self, record: FactChange) -> Option<Removal> {
        let cause = self.cause(record)?;
        match record.change_kind {
            ChangeKind::Added => None,
            ChangeKind::Removed => Some(Removal::Retracted(cause)),
            ChangeKind::Became(other) => Some(Removal::Modified(self.journal.value(other).clone(), cause)),
            ChangeKind::Withdrawn => Some(Removal::Withdrawn(cause)),
        }
    }

    /// `None` for a change that only a game can make.
    fn cause(&self, record: FactChange) -> Option<Cause> {
        Some(match record.actor {
            Actor::Firing => {
                let (name, location) = self.journal.rule(record.cycle)?.clone();
                let bindings = self.bindings[record.cycle as usize - 1].clone();
                Cause::Rule { name, location, firing: record.cycle, bindings }
            }
            Actor::Init(location) => Cause::Init(self.journal.location(location).clone()),
            Actor::File(location) => Cause::File(self.journal.location(location).clone()),
            Actor::User => Cause::Caller { firings: record.cycle },
            Actor::Referee => return None,
        })
    }
}

struct EngineReplay<'a> {
    rewind: Rewind<'a>,
    bindings: &'a [Bindings],
}

impl Replay for EngineReplay<'_> {
    fn programs(&self) -> Vec<Arc<Compiled>> {
        vec![Arc::clone(&self.rewind.snapshot.program)]
    }

    fn inner_witnesses(&mut self, cycle: u64, rule: &Location) -> Result<Option<Vec<Witness>>> {
        if self.rewind.changes_made > MAX_REWOUND {
            return Ok(None);
        }
        self.rewind.go_to(cycle - 1)?;
        self.rewind.snapshot.inner_witnesses(rule, &self.bindings[cycle as usize - 1]).map(Some)
    }
}

struct EnginePast<'a> {
    engine: &'a Engine,
    journal: &'a Journal,
}

impl RunHistory for EnginePast<'_> {
    fn ending(&self) -> Option<String> {
        self.engine.ending()
    }

    fn firing_of(&self, rule: &str, bindings: &str) -> Option<u64> {
        self.journal.firing_of(rule, bindings, self.journal.len())
    }

    fn removal_of(&self, fact: &str) -> Option<(u64, Option<String>)> {
        self.journal.removal_of(None, fact, self.journal.len())
    }

    fn last_match(&self, snapshot: &mut Snapshot, rule: RuleId) -> Result<Option<String>> {
        let mut rewind = Rewind::new(&self.engine.program, self.engine.machine.clone(), self.journal);
        last_match(self.journal, snapshot, rule, self.journal.len(), |cycle| {
            rewind.go_to(cycle)?;
            Ok(rewind.snapshot.clone())
        })
    }
}
