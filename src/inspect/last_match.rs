//! When a rule last matched, and what ended that match.

use super::journal::{ChangeKind, FactChange, Journal};
use super::provenance::Origin;
use super::snapshot::{Snapshot, Witness, rule_at};
use crate::compile::{Owner, RuleId};
use crate::source::Result;

/// Each cycle that is examined costs a copy of the facts. This bounds the total weight of the copies.
const MAX_COPIED: usize = 1_000_000;
const MAX_CYCLES: usize = 1_000;

/// As in "it matched at cycle 0, until `eat` retracted `order(1)`". `None` if the rule matches in `snapshot`,
/// which is of the cycle `now`, or has not matched lately.
///
/// `snapshot_at` is called with consecutive cycles, the earliest first.
pub(super) fn last_match(
    journal: &Journal,
    snapshot: &mut Snapshot,
    rule: RuleId,
    now: u64,
    mut snapshot_at: impl FnMut(u64) -> Result<Snapshot>,
) -> Result<Option<String>> {
    if now == 0 || snapshot.witnesses_of_a_match(rule)?.is_some() {
        return Ok(None);
    }
    let declared = snapshot.program.definition(rule);
    let location = snapshot.program.code.sources.locate(declared.span);
    let cycles = (MAX_COPIED / (1 + snapshot.machine.copy_cost())).clamp(1, MAX_CYCLES);
    let mut first = now.saturating_sub(cycles as u64);
    if declared.owner == Owner::Policy {
        first = first.max(journal.start_of_decision(now));
    }
    let mut last: Option<(u64, Vec<Witness>)> = None;
    for cycle in first..now {
        let mut earlier = snapshot_at(cycle)?;
        // An error in a condition counts as no match.
        if let Some(rule) = rule_at(&earlier.program, &location)
            && let Ok(Some(witnesses)) = earlier.witnesses_of_a_match(rule)
        {
            last = Some((cycle, witnesses));
        }
    }
    let Some((cycle, witnesses)) = last else { return Ok(None) };
    let model = &snapshot.program.model;
    let kinds_read: Vec<&str> =
        model.kinds_read_by(&[rule]).into_iter().map(|kind| &*model.kind(kind).name).collect();
    let mut text = format!("it matched at cycle {cycle}");
    if let Some(record) = change_that_ended_it(journal, cycle + 1, &witnesses, &kinds_read) {
        text += &format!(", until {}", describe_change(journal, record));
    }
    Ok(Some(text))
}

/// The loss of a fact that the match depended on, or else the only change to a kind that the rule reads.
fn change_that_ended_it(
    journal: &Journal,
    cycle: u64,
    witnesses: &[Witness],
    kinds_read: &[&str],
) -> Option<FactChange> {
    let facts: Vec<String> = witnesses.iter().filter_map(Witness::fact).map(ToString::to_string).collect();
    let mut relevant = Vec::new();
    for &record in journal.records_of(cycle) {
        let text = journal.text(record.fact);
        if record.change_kind != ChangeKind::Added && facts.iter().any(|fact| fact == text) {
            return Some(record);
        }
        if kinds_read.contains(&journal.kind_name(record.fact)) {
            relevant.push(record);
        }
    }
    match relevant[..] {
        [only] => Some(only),
        [change, result] if change.change_kind == ChangeKind::Became(result.fact) => Some(change),
        _ => None,
    }
}

fn describe_change(journal: &Journal, record: FactChange) -> String {
    let fact = journal.text(record.fact);
    let actor = match Origin::of(journal, record) {
        Origin::Fired { rule, .. } => format!("`{rule}`"),
        Origin::ByHand(_) => "you".to_owned(),
        _ => "the game".to_owned(),
    };
    match record.change_kind {
        ChangeKind::Added => format!("{actor} asserted `{fact}`"),
        ChangeKind::Removed => format!("{actor} retracted `{fact}`"),
        ChangeKind::Became(other) => format!("{actor} changed `{fact}` to `{}`", journal.text(other)),
        ChangeKind::Withdrawn => format!("`{fact}` lost its support"),
    }
}
