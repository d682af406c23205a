//! Checks that `derive` has one meaning, and orders the derived kinds.

use rustc_hash::FxHashSet;

use super::ir::{Action, Condition, Effect, RuleDef, Slot};
use super::reads::Summaries;
use super::resolver::Resolver;
use super::visit::{Polarity, Visit, visit_all};
use crate::source::{Diagnostic, Span};
use crate::value::KindId;

/// A rule derives `made` from `read`.
struct Dependency {
    made: KindId,
    read: KindId,
    is_positive: bool,
    span: Span,
}

impl Resolver<'_> {
    pub fn stratify(&mut self) {
        let summaries = Summaries::new(&self.model);
        let mut dependencies = Vec::new();
        let mut faults = Vec::new();
        for rule in self.model.rules.iter().filter(|rule| !rule.derives.is_empty()) {
            let mut purity =
                Purity { summaries: &summaries, tainted: FxHashSet::default(), faults: &mut faults };
            purity.check(&rule.actions, true);
            dependencies.extend(
                dependencies_of(rule, &summaries).filter(|found| self.model.kind(found.read).is_derived),
            );
        }
        for span in faults {
            let help = "bind what it needs in the rule's `when`, so that a change to that withdraws the fact";
            let message = "what a rule derives may depend only on its variables and constants";
            self.report(span, Diagnostic::error(message).with_help(help));
        }
        for negative in dependencies.iter().filter(|found| !found.is_positive) {
            if leans_on(negative.read, negative.made, &dependencies) {
                let name = &self.model.kind(negative.made).name;
                let diagnostic = Diagnostic::error(format!(
                    "`{name}` is derived from its own absence, or from an aggregate of itself"
                ))
                .note("deriving it could take its own support away, so it would neither stand nor fall")
                .with_help("`assert` it instead");
                self.report(negative.span, diagnostic);
            }
        }
        let mut strata = vec![0; self.model.kinds.len()];
        let mut changed = self.faults == 0;
        while std::mem::take(&mut changed) {
            for found in &dependencies {
                let least = strata[found.read.index()] + u32::from(!found.is_positive);
                changed |= least > strata[found.made.index()];
                strata[found.made.index()] = least.max(strata[found.made.index()]);
            }
        }
        self.model.strata = strata;
    }
}

fn dependencies_of(rule: &RuleDef, summaries: &Summaries) -> impl Iterator<Item = Dependency> {
    rule.conditions.iter().flat_map(move |condition| {
        let reads = summaries.of(|visitor| condition.visit(Polarity::Positive, visitor));
        reads.kinds.into_iter().flat_map(move |(read, polarity)| {
            let is_positive = polarity == Polarity::Positive;
            rule.derives.iter().map(move |&made| Dependency { made, read, is_positive, span: condition.span })
        })
    })
}

/// Whether `kind` is `base`, or is derived from it by any steps.
fn leans_on(kind: KindId, base: KindId, dependencies: &[Dependency]) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![kind];
    while let Some(kind) = pending.pop() {
        if seen.insert(kind) {
            pending.extend(dependencies.iter().filter(|found| found.made == kind).map(|found| found.read));
        }
    }
    seen.contains(&base)
}

/// Follows facts and random draws through a rule's actions, to see if they reach a `derive`.
struct Purity<'a> {
    summaries: &'a Summaries,
    tainted: FxHashSet<Slot>,
    faults: &'a mut Vec<Span>,
}

impl Purity<'_> {
    fn check(&mut self, actions: &[Action], is_pure_here: bool) {
        for action in actions {
            match &action.effect {
                Effect::Derive(..) if !(is_pure_here && self.is_pure(|visitor| action.visit(visitor))) => {
                    self.faults.push(action.span)
                }
                Effect::Let(shape, _) if !self.is_pure(|visitor| action.visit(visitor)) => {
                    let mut bound = Vec::new();
                    shape.add_bound(&mut bound);
                    self.tainted.extend(bound);
                }
                Effect::If(test, then, otherwise) => {
                    let is_pure = is_pure_here && self.are_pure(test);
                    [then, otherwise].into_iter().for_each(|branch| self.check(branch, is_pure));
                }
                Effect::For(each, body) => self.check(body, is_pure_here && self.are_pure(each)),
                _ => {}
            }
        }
    }

    fn are_pure(&self, conditions: &[Condition]) -> bool {
        self.is_pure(|visitor| visit_all(conditions, Polarity::Both, visitor))
    }

    fn is_pure<'a>(&self, walk: impl Fn(&mut dyn FnMut(Visit<'a>, Polarity))) -> bool {
        let mut is_tainted = false;
        walk(&mut |part, _| is_tainted |= part.variable().is_some_and(|slot| self.tainted.contains(&slot)));
        !is_tainted && self.summaries.of(walk).is_pure()
    }
}
