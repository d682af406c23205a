//! When a rule last matched, and what put an end to that.

use super::Session;
use super::journal::{Fate, Record};
use super::why::{Origin, rule_at};
use crate::compile::RuleId;
use crate::inspect::Snapshot;
use crate::inspect::snapshot::Witness;
use crate::source::Result;

/// Each cycle that is looked at costs a copy of the facts. This bounds their weight in all.
const MOST_COPIED: usize = 1_000_000;
const MOST_CYCLES: usize = 1_000;

impl Session {
    /// As in "it matched at cycle 0, until `eat` retracted `order(1)`". `None` if the rule matches
    /// in `scene`, which is at `now`, or has not matched of late.
    pub(super) fn last_match(
        &self,
        snapshot: &mut Snapshot,
        rule: RuleId,
        now: u64,
    ) -> Result<Option<String>> {
        if now == 0 || snapshot.witnesses_of_a_match(rule)?.is_some() {
            return Ok(None);
        }
        let declared = snapshot.program.definition(rule);
        let location = snapshot.program.code.sources.locate(declared.span);
        let cycles = (MOST_COPIED / (1 + snapshot.machine.weight())).clamp(1, MOST_CYCLES);
        let mut first = now.saturating_sub(cycles as u64);
        if declared.owner == crate::compile::Owner::Policy {
            first = first.max(self.journal.start_of_run(now));
        }
        let mut run_state = self.state_at(first)?.into_owned();
        let mut last: Option<(u64, Vec<Witness>)> = None;
        for cycle in first..now {
            let mut earlier = run_state.snapshot();
            // A condition that failed to be worked out then did not match.
            if let Some(rule) = rule_at(&earlier.program, &location)
                && let Ok(Some(witnesses)) = earlier.witnesses_of_a_match(rule)
            {
                last = Some((cycle, witnesses));
            }
            run_state.advance_again()?;
            run_state.repeat(self.inputs.get(&(cycle + 1)))?;
        }
        let Some((cycle, witnesses)) = last else { return Ok(None) };
        let model = &snapshot.program.model;
        let read: Vec<&str> =
            model.kinds_read_by(&[rule]).into_iter().map(|kind| &*model.kind(kind).name).collect();
        let ending = self.cause_of_ending(cycle + 1, &witnesses, &read);
        let until = ending.map_or(String::new(), |record| format!(", until {}", self.deed(record)));
        Ok(Some(format!("it matched at cycle {cycle}{until}")))
    }

    /// The loss of a fact that the match rested on; or else the only change to a kind that the rule reads.
    fn cause_of_ending(&self, cycle: u64, witnesses: &[Witness], read: &[&str]) -> Option<Record> {
        let facts: Vec<String> =
            witnesses.iter().filter_map(Witness::fact).map(ToString::to_string).collect();
        let mut relevant = Vec::new();
        for &record in self.journal.records_of(cycle) {
            let text = self.journal.text(record.fact);
            if record.fate != Fate::Added && facts.iter().any(|fact| fact == text) {
                return Some(record);
            }
            if text.split('(').next().is_some_and(|kind| read.contains(&kind)) {
                relevant.push(record);
            }
        }
        match relevant[..] {
            [only] => Some(only),
            [change, result] if change.fate == Fate::Became(result.fact) => Some(change),
            _ => None,
        }
    }

    fn deed(&self, record: Record) -> String {
        let fact = self.journal.text(record.fact);
        let doer = match self.origin(record) {
            Origin::Fired { rule, .. } => format!("`{rule}`"),
            Origin::ByHand(_) => "you".to_owned(),
            _ => "the game".to_owned(),
        };
        match record.fate {
            Fate::Added => format!("{doer} asserted `{fact}`"),
            Fate::Removed => format!("{doer} retracted `{fact}`"),
            Fate::Became(other) => format!("{doer} changed `{fact}` to `{}`", self.journal.text(other)),
            Fate::Withdrawn => format!("`{fact}` lost its support"),
        }
    }
}
