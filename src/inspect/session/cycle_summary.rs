//! What has happened so far, read back from the journal.

use std::collections::BTreeMap;

use super::Session;
use super::journal::Fate;
use crate::source::Location;

/// One cycle. Facts are written as in the language.
pub(crate) struct CycleSummary<'s> {
    pub rule: Option<&'s (String, Location)>,
    pub bindings: &'s str,
    pub matched: Vec<&'s str>,
    pub added: Vec<&'s str>,
    /// A fact that was modified is here as it was, and in `added` as it is.
    pub removed: Vec<&'s str>,
    pub remarks: Vec<&'s str>,
}

impl Session {
    /// The cycle that led to the present. There is none at the start.
    pub fn cycle_summary(&self) -> Option<CycleSummary<'_>> {
        let journal = &self.journal;
        let cycle = Some(self.now).filter(|&now| now > 0)?;
        let facts = |are_added: bool| {
            let records =
                journal.records_of(cycle).iter().filter(|record| (record.fate == Fate::Added) == are_added);
            records.map(|record| journal.text(record.fact)).collect()
        };
        let remarks = up_to(&journal.remarks, cycle);
        Some(CycleSummary {
            rule: journal.rule(cycle),
            bindings: &journal.entry(cycle).bindings,
            matched: journal.matched(cycle).iter().map(|&fact| journal.text(fact)).collect(),
            added: facts(true),
            removed: facts(false),
            remarks: remarks[up_to(remarks, cycle - 1).len()..].iter().map(|(_, remark)| &**remark).collect(),
        })
    }

    /// The lines printed so far, each with its cycle.
    pub fn printed(&self) -> &[(u64, String)] {
        up_to(&self.journal.printed, self.now)
    }

    /// Every move up to the furthest cycle, each with its own.
    pub fn moves(&self) -> &[(u64, String)] {
        &self.journal.moves
    }

    /// Whether a cycle that has been reached is a firing of a policy's.
    pub fn is_a_thought(&self, cycle: u64) -> bool {
        cycle > 0 && self.journal.entry(cycle).seat().is_some()
    }

    /// The rules that have fired most of late, which are the likely cause of a runaway.
    pub fn busiest_rules(&self) -> Vec<&str> {
        const WINDOW: usize = 1_000;
        const MOST: usize = 3;
        let mut counts = BTreeMap::<&str, usize>::new();
        for (name, _) in (1..=self.now).rev().take(WINDOW).filter_map(|cycle| self.journal.rule(cycle)) {
            *counts.entry(name).or_default() += 1;
        }
        let mut rules: Vec<&str> = counts.keys().copied().collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(counts[rule]));
        rules.truncate(MOST);
        rules
    }
}

fn up_to(list: &[(u64, String)], cycle: u64) -> &[(u64, String)] {
    &list[..list.partition_point(|&(at, _)| at <= cycle)]
}
