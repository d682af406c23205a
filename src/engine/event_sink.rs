//! Where printed lines and events go.

use std::sync::{Arc, Mutex, PoisonError};

#[cfg(feature = "cli")]
use super::signal::describe_signal;
use super::{Activation, Change, ConflictSet, Event, Firing, bindings};
use crate::compile::ir::Role;
use crate::compile::{Compiled, RuleId};
use crate::eval::{Checkpoint, Machine, Verb};
use crate::memory::{self, FactRef, Mark};
use crate::source::Location;

pub(crate) type Listener = Arc<Mutex<dyn FnMut(&Event) + Send>>;

/// Makes the sink for what happens inside an `after`, from the number of active `after`s.
pub(crate) type LookAheadSinks = Arc<dyn Fn(usize) -> EventSink + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct EventSink {
    pub listener: Option<Listener>,
    /// Lines that nobody has taken yet.
    pub printed: Vec<String>,
    /// If `Some`, collects each firing's rule and the undo trail's mark from just before it.
    pub marks: Option<Vec<(RuleId, Mark)>>,
    /// How much of the conflict set to report with each firing.
    pub conflict_set_wanted: Option<usize>,
    /// The conflict set from which the current firing was selected.
    pub conflict_set: Option<ConflictSet>,
    /// If `None`, what happens inside an `after` is not reported.
    pub ahead: Option<LookAheadSinks>,
}

impl EventSink {
    pub fn new(listener: Option<Listener>) -> Self {
        Self { listener, ..Self::default() }
    }

    /// Whether each firing must be reported, so that no fast path may skip any.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.listener.is_some() || self.marks.is_some()
    }

    /// Reports actions that have just run to their end.
    #[inline]
    pub fn report_firing(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        activation: &Activation,
        before: &Checkpoint,
        number: u64,
    ) {
        if machine.signals.len() > before.signals || program.profiler.is_some() || self.is_watching() {
            self.report_firing_in_full(program, machine, activation, before, number);
        }
    }

    #[inline(never)]
    fn report_firing_in_full(
        &mut self,
        program: &Compiled,
        machine: &Machine,
        activation: &Activation,
        before: &Checkpoint,
        number: u64,
    ) {
        let first_line = self.printed.len();
        for signal in machine.signals[before.signals..].iter().filter(|signal| signal.verb == Verb::Print) {
            self.printed.push(machine.heap.printed(signal.subject));
        }
        if let Some(rule_profile) = program.rule_profile(activation.rule) {
            rule_profile.count_firing();
        }
        if let Some(marks) = &mut self.marks {
            marks.push((activation.rule, before.mark));
        }
        if self.listener.is_some() {
            let firing = describe(program, machine, activation, before, number);
            let firing = Firing {
                printed: self.printed[first_line..].to_vec(),
                #[cfg(feature = "cli")]
                conflict_set: self.conflict_set.take(),
                ..firing
            };
            self.notify(&event(program, machine, activation, firing));
        }
    }

    /// Reports the removals since `mark`, which truth maintenance made.
    #[inline]
    pub fn report_withdrawals(&self, program: &Compiled, machine: &Machine, mark: Mark) {
        if self.listener.is_some() {
            for change in machine.memory.changes_since(mark).iter().filter(|change| !change.added) {
                self.notify(&Event::Withdrawn(machine.export(&program.code, change.fact)));
            }
        }
    }

    /// Reports the changes since `mark`, which no rule made.
    #[inline]
    pub fn report_changes(
        &self,
        program: &Compiled,
        machine: &Machine,
        mark: Mark,
        location: impl FnOnce() -> Option<Location>,
    ) {
        if let Some(event) = self.changes_event(program, machine, mark, location) {
            self.notify(&event);
        }
    }

    /// The event that `report_changes` would send. `None` if there is no listener or no change.
    #[inline]
    pub fn changes_event(
        &self,
        program: &Compiled,
        machine: &Machine,
        mark: Mark,
        location: impl FnOnce() -> Option<Location>,
    ) -> Option<Event> {
        if self.listener.is_none() || machine.memory.mark() == mark {
            return None;
        }
        Some(Event::Changed(changes(program, machine, mark), location()))
    }

    pub fn notify(&self, event: &Event) {
        if let Some(listener) = &self.listener {
            listener.lock().unwrap_or_else(PoisonError::into_inner)(event);
        }
    }
}

#[cold]
fn describe(
    program: &Compiled,
    machine: &Machine,
    activation: &Activation,
    before: &Checkpoint,
    number: u64,
) -> Firing {
    let declared = program.definition(activation.rule);
    Firing {
        number,
        rule: declared.name.clone(),
        doc: declared.doc.clone(),
        location: program.code.sources.locate(declared.span),
        bindings: bindings(program, machine, &declared.slots, &declared.variables, &activation.registers),
        matched: activation.facts(program).map(|fact| machine.export(&program.code, fact)).collect(),
        changes: changes(program, machine, before.mark),
        #[cfg(feature = "cli")]
        signals: machine.signals[before.signals..]
            .iter()
            .filter_map(|signal| describe_signal(machine, signal))
            .collect(),
        printed: Vec::new(),
        #[cfg(feature = "cli")]
        conflict_set: None,
        #[cfg(feature = "cli")]
        mover: match declared.as_move() {
            Some(of_move) if !of_move.is_chance => turn_at(program, machine, before.mark),
            _ => None,
        },
    }
}

/// The seat whose turn it was at `mark`. A move has passed the turn by the time that it is reported.
#[cfg(feature = "cli")]
fn turn_at(program: &Compiled, machine: &Machine, mark: Mark) -> Option<usize> {
    let game = program.game();
    let mut changes = machine.memory.changes_since(mark).iter();
    let turn = match changes.find(|&&memory::Change { fact, added }| fact.kind == game.turn && !added) {
        Some(passed) => passed.fact,
        None => *machine.memory.facts_of(&[game.turn]).first()?,
    };
    game.player_type.ordinal(machine.memory.fields(turn)[0])
}

fn event(program: &Compiled, machine: &Machine, activation: &Activation, firing: Firing) -> Event {
    let declared = program.definition(activation.rule);
    match &declared.role {
        Role::Init => Event::Init(firing),
        Role::Ordinary => Event::Fired(firing),
        Role::Move(of_move) => {
            let fields =
                of_move.fields.iter().map(|&slot| machine.heap.export(activation.registers[slot.index()]));
            let name = machine.heap.find_symbol(&declared.name).expect("a move's name is that of a kind");
            Event::Moved(machine.heap.named_fact(name, fields.collect()), firing)
        }
    }
}

fn changes(program: &Compiled, machine: &Machine, since: Mark) -> Vec<Change> {
    let export = |fact: FactRef| machine.export(&program.code, fact);
    let mut trail = machine.memory.changes_since(since).iter();
    let mut changes = Vec::new();
    while let Some(&memory::Change { fact, added }) = trail.next() {
        if added {
            changes.push(Change::Added(export(fact)));
        } else if let Some(row) = machine.memory.table(fact.kind).successor(fact.row) {
            // A `modify` is two entries of the trail: the removal, and then the successor.
            trail.next();
            changes.push(Change::Modified(export(fact), export(FactRef { row, ..fact })));
        } else {
            changes.push(Change::Removed(export(fact)));
        }
    }
    changes
}
