//! `cross_product`: conditions that nothing links, so that every match of one pairs with every match of the other.

use super::effects::{all_actions, slots_read};
use super::{Finding, Lint, Subject};
use crate::compile::Polarity;
use crate::compile::ir::{Condition, Effect, Pattern, RuleDef, Shape, Slot, Test};
use crate::eval::Verb;
use crate::source::Diagnostic;

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    // A move that takes one of these and one of those is how a game offers every pair.
    let rules = subject.rules().filter(|rule| rule.as_move().is_none());
    rules.filter_map(|rule| check_rule(subject, rule)).collect()
}

fn check_rule(subject: &Subject, rule: &RuleDef) -> Option<Finding> {
    let mut groups = link(rule);
    let mut listed = Vec::new();
    let mut first: Option<(&Condition, Slot)> = None;
    for condition in &rule.conditions {
        let Some(group) = slots_of(condition).first().map(|&slot| groups.find(slot)) else { continue };
        // Looking up each item of a list finds many facts too.
        let is_many = match &condition.test {
            Test::Each { .. } => {
                listed.push(group);
                false
            }
            Test::Pattern(pattern) if listed.contains(&group) => subject.contents.can_be_many(pattern.kind),
            _ => has_many_matches(subject, condition),
        };
        match first {
            None if is_many => first = Some((condition, group)),
            Some((earlier, other)) if is_many && other != group => {
                let a = subject.quote(earlier.span);
                let b = subject.quote(condition.span);
                let warning = Diagnostic::warning(format!("{a} and {b} share no variable"))
                    .label("is paired with each match of this")
                    .related(subject.locate(earlier.span), "each match of this")
                    .with_help("use one variable in both, or add a test that links them; if one only has to be there, put `exists` before it");
                return Some(Finding::new(Lint::CrossProduct, condition.span, warning));
            }
            _ => {}
        }
    }
    None
}

fn has_many_matches(subject: &Subject, condition: &Condition) -> bool {
    match &condition.test {
        Test::Pattern(pattern) => !condition.bound().is_empty() && !finds_one_at_most(subject, pattern),
        Test::Distinct { branches, outputs } => {
            let is_many = |inner: &Condition| {
                matches!(inner.test, Test::Each { .. }) || has_many_matches(subject, inner)
            };
            let reads_many = || {
                let reads = subject.summaries.of(|visitor| condition.visit(Polarity::Both, visitor));
                reads.kind_list().into_iter().any(|kind| subject.contents.can_be_many(kind))
            };
            !outputs.is_empty() && branches.iter().flatten().any(is_many) && reads_many()
        }
        _ => false,
    }
}

fn finds_one_at_most(subject: &Subject, pattern: &Pattern) -> bool {
    let is_given = |&column: &usize| matches!(pattern.fields[column], Shape::Equal(_));
    // `setting(limit, ?n)` looks a value up by name, whether or not a key says so.
    let is_named = matches!(&pattern.fields[..], [Shape::Equal(name), _] if name.constant().is_some_and(|word| word.is_symbol()));
    is_named
        || !subject.contents.can_be_many(pattern.kind)
        || subject.model.kind(pattern.kind).unique_columns().iter().all(is_given)
}

fn slots_of(condition: &Condition) -> Vec<Slot> {
    [condition.bound(), slots_read(condition)].concat()
}

/// Groups the variables that a condition, a test among the actions or a score brings together.
fn link(rule: &RuleDef) -> Groups {
    let mut groups = Groups((0..rule.slots.len()).map(Slot::new).collect());
    rule.conditions.iter().for_each(|condition| groups.join(&slots_of(condition)));
    for (effect, _) in all_actions(&rule.actions) {
        match effect {
            Effect::If(test, ..) | Effect::For(test, _) => {
                test.iter().for_each(|part| groups.join(&slots_of(part)))
            }
            Effect::Signal(Verb::Score, values) => {
                values.iter().for_each(|value| groups.join(&value.variables()))
            }
            _ => {}
        }
    }
    groups
}

/// Disjoint sets: each slot points toward the one that stands for its group.
struct Groups(Vec<Slot>);

impl Groups {
    fn find(&mut self, mut slot: Slot) -> Slot {
        while self.0[slot.index()] != slot {
            self.0[slot.index()] = self.0[self.0[slot.index()].index()];
            slot = self.0[slot.index()];
        }
        slot
    }

    fn join(&mut self, slots: &[Slot]) {
        for pair in slots.windows(2) {
            let a = self.find(pair[0]);
            let b = self.find(pair[1]);
            self.0[b.index()] = a;
        }
    }
}
