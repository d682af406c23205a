//! What has happened so far, read back from the journal and the transcript.

use super::Session;
use crate::inspect::journal::ChangeKind;
use crate::inspect::unnamed::is_unnamed;
use crate::source::Location;

/// One cycle. Facts are written as in the language.
pub(crate) struct CycleSummary<'s> {
    /// The name and location of what fired.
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
        let journal = self.seen_journal();
        let transcript = self.seen_transcript();
        let cycle = self.now;
        if cycle == 0 {
            return None;
        }
        let mut added = Vec::new();
        let mut removed = Vec::new();
        for record in journal.records_of(cycle) {
            let list = if record.change_kind == ChangeKind::Added { &mut added } else { &mut removed };
            list.push(journal.text(record.fact));
        }
        let earlier_remarks = up_to(&transcript.remarks, cycle - 1).len();
        let remarks = &up_to(&transcript.remarks, cycle)[earlier_remarks..];
        Some(CycleSummary {
            rule: journal.rule(cycle).filter(|(name, _)| !is_unnamed(name)),
            bindings: &journal.entry(cycle).bindings,
            matched: journal.matched(cycle).iter().map(|&fact| journal.text(fact)).collect(),
            added,
            removed,
            remarks: remarks.iter().map(|(_, remark)| remark.as_str()).collect(),
        })
    }

    /// The facts that have been added or removed after a cycle, up to the present.
    pub fn facts_changed_since(&self, cycle: u64) -> impl Iterator<Item = &str> {
        let journal = self.seen_journal();
        (cycle + 1..=self.now)
            .flat_map(|cycle| journal.records_of(cycle))
            .map(|record| journal.text(record.fact))
    }

    /// The lines printed so far, each with its cycle.
    pub fn printed(&self) -> &[(u64, String)] {
        up_to(&self.seen_transcript().printed, self.now)
    }

    /// Every move up to the furthest cycle, each with its cycle.
    pub fn moves(&self) -> &[(u64, String)] {
        &self.seen_transcript().moves
    }

    /// Whether a cycle that has been reached is the firing of a policy's rule.
    pub fn is_policy_firing(&self, cycle: u64) -> bool {
        cycle > 0 && self.journal.entry(cycle).seat().is_some()
    }
}

fn up_to(list: &[(u64, String)], cycle: u64) -> &[(u64, String)] {
    &list[..list.partition_point(|&(at, _)| at <= cycle)]
}
