//! `why` in a session, which finds earlier facts by replaying.

use std::sync::Arc;

use super::Session;
use crate::compile::{Compiled, Lifetime};
use crate::inspect::journal::FactChange;
use crate::inspect::provenance::Provenance;
use crate::inspect::snapshot::Witness;
use crate::inspect::why::{Replay, TreeBuilder, never_there, nothing_to_explain};
use crate::source::{Location, Result, Source};

/// How many of the facts that match a pattern get a tree.
const MAX_TREES: usize = 5;
/// How many cycles one `why` may replay, to find the facts that queries and aggregates read.
const MAX_REPLAYED: u64 = 2_000_000;

impl Session {
    /// A tree for each of the first few facts that match. For a fact that is gone: what removed it, and then its tree.
    pub fn why(&self, pattern: &Arc<Source>, at: Option<u64>, depth: usize) -> Result<Vec<Provenance>> {
        let now = self.reached(at)?;
        let (cycle, run_state) = self.state_for_question(now, |snapshot| snapshot.fact_pattern(pattern))?;
        let seat = self.seen_decider(&run_state);
        let mut snapshot = self.seen_snapshot(&run_state)?;
        let mut replay = SessionReplay { session: self, cycles_replayed: 0 };
        let mut builder = TreeBuilder::new(self.seen_journal(), &mut replay, depth);

        let mut trees = Vec::new();
        for fact in snapshot.facts_matching(pattern)?.iter().take(MAX_TREES) {
            trees.push(builder.present_fact(seat, fact.to_string(), cycle)?);
        }
        if !trees.is_empty() {
            return Ok(trees);
        }
        self.check_absence(&mut snapshot, pattern, &run_state)?;
        let fact_pattern = snapshot.fact_pattern(pattern)?;
        let text =
            if fact_pattern.is_exact { fact_pattern.to_string() } else { pattern.text.trim().to_owned() };
        match builder.missing_fact(seat, &text, cycle)? {
            Some(trees) => Ok(trees.into()),
            None if fact_pattern.is_ground() => Err(never_there(&text)),
            None => Err(nothing_to_explain(format!("no fact matches `{text}` now"), &text)),
        }
    }

    /// The tree of the firing of one cycle, whose facts are explained as they stood then. Its root has no text.
    #[cfg(feature = "studio")]
    pub fn why_fired(&self, cycle: u64, depth: usize) -> Result<Provenance> {
        use crate::inspect::provenance::Origin;

        let journal = self.seen_journal();
        let origin =
            if self.reached(Some(cycle))? == 0 { Origin::Given } else { Origin::of_firing(journal, cycle) };
        if !matches!(origin, Origin::Fired { .. }) {
            return Err(crate::source::Error::usage(format!("no firing is shown at cycle {cycle}")));
        }
        let mut replay = SessionReplay { session: self, cycles_replayed: 0 };
        let supports = TreeBuilder::new(journal, &mut replay, depth).supports(cycle, 1)?;
        Ok(Provenance::of_action(String::new(), origin, supports))
    }
}

pub(super) struct SessionReplay<'a> {
    pub session: &'a Session,
    /// Copying a state counts as some cycles too.
    pub cycles_replayed: u64,
}

impl Replay for SessionReplay<'_> {
    fn programs(&self) -> Vec<Arc<Compiled>> {
        self.session.programs()
    }

    fn inner_witnesses(&mut self, cycle: u64, rule: &Location) -> Result<Option<Vec<Witness>>> {
        let (saved_at, saved) = self.session.saved_states.at_or_before(cycle - 1);
        self.cycles_replayed += cycle - saved_at + saved.copy_cost() as u64 / 8;
        if self.cycles_replayed > MAX_REPLAYED {
            return Ok(None);
        }
        let mut run_state = self.session.state_at(cycle - 1)?.into_owned();
        let mut before = run_state.snapshot();
        // The journal has the bindings only as text, so the firing is made again for their values.
        if let Some(step) = run_state.advance()?
            && let Some(firing) = step.firing()
        {
            return before.inner_witnesses(rule, &firing.bindings).map(Some);
        }
        Ok(Some(Vec::new()))
    }

    fn was_forgotten(&self, addition: FactChange, until: u64) -> bool {
        let journal = self.session.seen_journal();
        let Some(seat) = journal.entry(addition.cycle).seat() else { return false };
        let Some(runner) = self.session.run_state.stepper().and_then(|stepper| stepper.runner(seat)) else {
            return false;
        };
        let program = &runner.referee.program;
        let Some(kind) = program.model.kind_named(journal.kind_name(addition.fact), program.owner) else {
            return false;
        };
        program.model.kind(kind).lasts == Lifetime::Decision
            && addition.cycle <= journal.start_of_decision(until)
    }
}
