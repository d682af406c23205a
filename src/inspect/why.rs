//! `why`: builds the tree of firings and facts behind a fact.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::journal::{Actor, ChangeKind, FactChange, FactId, Journal};
use super::provenance::{Origin, Provenance};
use super::snapshot::{Witness, rule_at};
use crate::compile::ir::{Condition, Node, Test};
use crate::compile::{Compiled, Polarity, Visit};
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result};

/// How many firings deep a tree goes.
pub(crate) const DEFAULT_WHY_DEPTH: usize = 25;

/// A tree is cut when it has this many firings.
const MAX_FIRINGS: usize = 200;

/// What `why` needs of a run beyond its journal.
pub(super) trait Replay {
    fn programs(&self) -> Vec<Arc<Compiled>>;

    /// Goes back to just before the firing of `cycle`, and finds what its rule's conditions read apart from
    /// the facts of their own patterns. `None` if going back has become too expensive.
    fn inner_witnesses(&mut self, cycle: u64, rule: &Location) -> Result<Option<Vec<Witness>>>;

    /// Whether a policy had forgotten the fact that this firing added, by the cycle `until`.
    fn was_forgotten(&self, _addition: FactChange, _until: u64) -> bool {
        false
    }
}

/// Builds a proof tree, as the "how" explanation of an expert system does.
///
/// The journal says which firing last added a fact, and which facts that firing matched, and the same is then
/// asked of each of those. Facts that were read inside a query, a function or an aggregate are not in the
/// journal, so they are found by matching the rule again on the facts of that time.
pub(super) struct TreeBuilder<'a> {
    journal: &'a Journal,
    replay: &'a mut dyn Replay,
    max_depth: usize,
    /// The facts whose trees have been built, each with the cycle that added it.
    seen: FxHashSet<(FactId, u64)>,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(journal: &'a Journal, replay: &'a mut dyn Replay, max_depth: usize) -> Self {
        Self { journal, replay, max_depth, seen: FxHashSet::default() }
    }

    /// The tree of a fact that is there at `cycle`.
    pub fn present_fact(&mut self, seat: Option<usize>, text: String, cycle: u64) -> Result<Provenance> {
        self.tree_of_text(seat, text, cycle, 0)
    }

    /// What removed a fact, and then its tree. `None` if it had not been there by `cycle`.
    pub fn missing_fact(
        &mut self,
        seat: Option<usize>,
        text: &str,
        cycle: u64,
    ) -> Result<Option<[Provenance; 2]>> {
        let Some(last) = self.journal.last_record(seat, text, cycle) else { return Ok(None) };
        let how = match last.change_kind {
            ChangeKind::Added => "forgotten when its lifetime ended".to_owned(),
            ChangeKind::Removed => "removed".to_owned(),
            ChangeKind::Became(other) => format!("changed to {}", self.journal.text(other)),
            ChangeKind::Withdrawn => "withdrawn, having lost its support,".to_owned(),
        };
        let by = if last.change_kind == ChangeKind::Added {
            Origin::Given
        } else {
            Origin::of(self.journal, last)
        };
        let mut removal = Provenance::leaf(text.to_owned(), Origin::Gone { how, by: Box::new(by) });
        removal.record = Some(last);
        Ok(Some([removal, self.tree(last.fact, cycle, 0)?]))
    }

    fn tree_of_text(
        &mut self,
        seat: Option<usize>,
        text: String,
        until: u64,
        depth: usize,
    ) -> Result<Provenance> {
        match self.journal.find(seat, &text) {
            Some(fact) => self.tree(fact, until, depth),
            None => Ok(Provenance::leaf(text, Origin::Given)),
        }
    }

    fn tree(&mut self, fact: FactId, until: u64, depth: usize) -> Result<Provenance> {
        let text = self.journal.text(fact).to_owned();
        let Some(addition) = self.addition(fact, until) else {
            return Ok(Provenance::leaf(text, Origin::Given));
        };
        let mut node = Provenance::leaf(text, Origin::of(self.journal, addition));
        node.record = Some(addition);
        if !matches!(node.origin, Origin::Fired { .. }) {
            return Ok(node);
        }
        if depth >= self.max_depth || self.seen.len() >= MAX_FIRINGS {
            node.origin = Origin::Cut;
        } else if self.seen.insert((fact, addition.cycle)) {
            node.supports = self.supports(addition.cycle, depth + 1)?;
        } else {
            node.origin = Origin::Repeated;
        }
        Ok(node)
    }

    /// The trees of all that the firing of a cycle depended on.
    pub fn supports(&mut self, cycle: u64, depth: usize) -> Result<Vec<Provenance>> {
        let journal = self.journal;
        if journal.entry(cycle).is_censored {
            return Ok(vec![Provenance::leaf("its match".to_owned(), Origin::More)]);
        }
        let mut supports = Vec::new();
        for &matched in journal.matched(cycle) {
            supports.push(self.tree(matched, cycle - 1, depth)?);
        }
        let witnesses = self.witnesses(cycle)?;
        self.add_witnesses(&mut supports, witnesses, journal.entry(cycle).seat(), cycle - 1, depth)?;
        Ok(supports)
    }

    /// Adds the tree of each witness, as it stood at the cycle `until`, unless it is among `supports` already.
    pub fn add_witnesses(
        &mut self,
        supports: &mut Vec<Provenance>,
        witnesses: Vec<Witness>,
        seat: Option<usize>,
        until: u64,
        depth: usize,
    ) -> Result<()> {
        for witness in witnesses {
            match witness {
                Witness::Fact(fact) => {
                    let text = fact.to_string();
                    if supports.iter().all(|known| known.text != text) {
                        supports.push(self.tree_of_text(seat, text, until, depth)?);
                    }
                }
                Witness::Absence(text) => supports.push(Provenance::leaf(text, Origin::Absence)),
                Witness::More(text) => supports.push(Provenance::leaf(text, Origin::More)),
            }
        }
        Ok(())
    }

    /// The record that accounts for a fact's being there at the cycle `until`.
    fn addition(&self, fact: FactId, until: u64) -> Option<FactChange> {
        let mut additions =
            self.journal.history(fact, until).filter(|record| record.change_kind == ChangeKind::Added);
        let latest = additions.next()?;
        // Each decision starts from the facts that `init` gave, whatever earlier decisions did to them.
        if latest.actor == Actor::Firing
            && self.replay.was_forgotten(latest, until)
            && let Some(first) = additions.last()
            && matches!(first.actor, Actor::Init(_))
        {
            return Some(first);
        }
        Some(latest)
    }

    /// What the firing of a cycle depended on, apart from the facts of its own patterns.
    fn witnesses(&mut self, cycle: u64) -> Result<Vec<Witness>> {
        let Some((_, location)) = self.journal.rule(cycle) else { return Ok(Vec::new()) };
        for program in self.replay.programs() {
            let Some(rule) = rule_at(&program, location) else { continue };
            let conditions = &program.definition(rule).conditions;
            if may_read_more_facts(conditions)
                && let Some(witnesses) = self.replay.inner_witnesses(cycle, location)?
            {
                return Ok(witnesses);
            }
            let mut absences = Vec::new();
            for condition in conditions {
                if matches!(condition.test, Test::Not(_)) {
                    absences.push(Witness::Absence(program.code.sources.locate(condition.span).text()));
                }
            }
            return Ok(absences);
        }
        Ok(Vec::new())
    }
}

/// Whether a match could depend on a fact that none of the top-level patterns matched.
fn may_read_more_facts(conditions: &[Condition]) -> bool {
    let mut reads_facts = false;
    for condition in conditions {
        condition.visit_inside(Polarity::Positive, &mut |part, polarity| {
            reads_facts |= match part {
                Visit::Pattern(_) => polarity != Polarity::Negative,
                Visit::Expr(expr) => matches!(expr.node, Node::Call(..)),
            }
        });
    }
    reads_facts
}

pub(super) fn never_there(fact: &str) -> Error {
    nothing_to_explain(format!("`{fact}` has not been there yet"), fact)
}

pub(super) fn nothing_to_explain(message: String, pattern: &str) -> Error {
    Diagnostic::error(message)
        .with_help(format!("`whynot {pattern}` looks at the rules that could make it"))
        .into_error(ErrorKind::Usage)
}
