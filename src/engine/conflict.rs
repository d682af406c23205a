//! The conflict set, as data: what waits to fire, and why each loses to the first.

use super::sort_key::SortKey;
use super::{Activation, Criterion, bindings};
use crate::compile::{Compiled, Strategy};
use crate::eval::Machine;
use crate::source::Location;
use crate::value::Value;

/// An activation that holds and has not fired.
#[derive(Clone)]
pub(crate) struct Waiting {
    pub activation: Activation,
    /// The cycle in which it began to hold.
    pub birth: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ConflictSet {
    /// In the order that they would fire, if no firing changed anything.
    pub entries: Vec<AgendaEntry>,
    /// Whether more are waiting than these.
    pub is_cut: bool,
    /// The focus stack that the entries were selected under, from the top down.
    pub focus: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct AgendaEntry {
    pub rule: String,
    pub location: Location,
    pub priority: i64,
    pub bindings: Vec<(String, Value)>,
    /// Why the first entry goes before this one. `None` for the first itself.
    pub loses_on: Option<Criterion>,
}

impl ConflictSet {
    /// Describes the first `max_entries` of `waiting`, which is best first.
    pub fn new(
        program: &Compiled,
        machine: &Machine,
        strategy: Strategy,
        waiting: &[Waiting],
        max_entries: usize,
    ) -> Self {
        let mut entries = Vec::new();
        for next in waiting.iter().take(max_entries) {
            let declared = program.definition(next.activation.rule);
            let registers = &next.activation.registers;
            let mut loses_on = None;
            if !entries.is_empty() {
                loses_on = Some(deciding_criterion(program, machine, strategy, &waiting[0], next));
            }
            entries.push(AgendaEntry {
                rule: declared.name.clone(),
                location: program.code.sources.locate(declared.span),
                priority: declared.priority,
                bindings: bindings(program, machine, &declared.slots, &declared.variables, registers),
                loses_on,
            });
        }
        Self { entries, is_cut: waiting.len() > max_entries, focus: Vec::new() }
    }
}

fn deciding_criterion(
    program: &Compiled,
    machine: &Machine,
    strategy: Strategy,
    winner: &Waiting,
    loser: &Waiting,
) -> Criterion {
    let sort_key = |one: &Waiting| SortKey::new(program, &machine.memory, &one.activation, one.birth);
    match sort_key(winner).compare(&sort_key(loser), strategy) {
        Some((_, criterion)) => criterion,
        None if strategy == Strategy::Random => Criterion::Random,
        None if winner.activation.rule == loser.activation.rule => Criterion::MatchOrder,
        None => Criterion::RuleOrder,
    }
}
