//! The conflict set, as data: what waits to fire, and why each loses to the first.

use super::sort_key::SortKey;
use super::{Activation, Criterion, Cycle, bindings};
use crate::compile::{Compiled, Strategy};
use crate::eval::Machine;
use crate::source::{Location, Result};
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
}

#[derive(Debug, Clone)]
pub(crate) struct AgendaEntry {
    pub rule: String,
    pub location: Location,
    pub priority: i64,
    pub bindings: Vec<(String, Value)>,
    /// Why the first goes before it. `None` for the first itself.
    pub loses_on: Option<Criterion>,
}

impl ConflictSet {
    /// Of the first `most` of `waiting`, which is best first.
    pub fn new(
        program: &Compiled,
        machine: &Machine,
        strategy: Strategy,
        waiting: &[Waiting],
        most: usize,
    ) -> Self {
        let sort_key = |one: &Waiting| SortKey::new(program, &machine.memory, &one.activation, one.birth);
        let criterion =
            |winner: &Waiting, loser: &Waiting| match sort_key(winner).compare(&sort_key(loser), strategy) {
                Some((_, criterion)) => criterion,
                None if strategy == Strategy::Random => Criterion::Draw,
                None if winner.activation.rule == loser.activation.rule => Criterion::MatchOrder,
                None => Criterion::RuleOrder,
            };
        let entry = |(place, one): (usize, &Waiting)| {
            let declared = program.definition(one.activation.rule);
            AgendaEntry {
                rule: declared.name.clone(),
                location: program.code.sources.locate(declared.span),
                priority: declared.priority,
                bindings: bindings(
                    program,
                    machine,
                    &declared.slots,
                    &declared.variables,
                    &one.activation.registers,
                ),
                loses_on: (place > 0).then(|| criterion(&waiting[0], one)),
            }
        };
        Self {
            entries: waiting.iter().take(most).enumerate().map(entry).collect(),
            is_cut: waiting.len() > most,
        }
    }
}

impl Cycle {
    pub fn conflict_set(
        &self,
        program: &Compiled,
        machine: &mut Machine,
        most: usize,
    ) -> Result<ConflictSet> {
        let mut waiting = Vec::new();
        self.each_waiting(program, machine, |_, one| {
            waiting.push(one);
            waiting.len() <= most
        })?;
        Ok(ConflictSet::new(program, machine, self.strategy, &waiting, most))
    }
}
