//! `cross_product`: conditions that nothing links, so that every match of one pairs with every match of the other.

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::Polarity;
use crate::compile::effects::{all_actions, slots_read, unconverted};
use crate::compile::ir::{Condition, Effect, Pattern, RuleDef, Shape, Slot, Test};
use crate::eval::Verb;
use crate::source::Diagnostic;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    // Moves are exempt, because a cross product is how a game offers every pair.
    let rules = context.rules().filter(|rule| rule.as_move().is_none());
    rules.filter_map(|rule| check_rule(context, rule)).collect()
}

fn check_rule(context: &Context, rule: &RuleDef) -> Option<Finding> {
    let mut groups = linked_variables(rule);
    let mut list_groups = Vec::new();
    let mut first_with_many: Option<(&Condition, Slot)> = None;
    for condition in &rule.conditions {
        let Some(&slot) = slots_of(condition).first() else { continue };
        let group = groups.find(slot);
        // A pattern that is linked to the items of a list is tried for each item, so it can match many facts.
        let is_many = match &condition.test {
            Test::Each { .. } => {
                list_groups.push(group);
                false
            }
            Test::Pattern(pattern) if list_groups.contains(&group) => {
                context.contents.can_be_many(pattern.kind)
            }
            _ => has_many_matches(context, condition),
        };
        match first_with_many {
            None if is_many => first_with_many = Some((condition, group)),
            Some((earlier, other)) if is_many && other != group => {
                let a = context.quote(earlier.span);
                let b = context.quote(condition.span);
                let warning = Diagnostic::warning(format!("{a} and {b} share no variable"))
                    .label("is paired with each match of this")
                    .related(context.locate(earlier.span), "each match of this")
                    .with_help("use one variable in both, or add a test that links them; if one only has to be there, put `exists` before it");
                return Some(Finding::new(Lint::CrossProduct, condition.span, warning));
            }
            _ => {}
        }
    }
    None
}

fn has_many_matches(context: &Context, condition: &Condition) -> bool {
    match &condition.test {
        Test::Pattern(pattern) => !condition.bound().is_empty() && !finds_one_at_most(context, pattern),
        Test::Distinct { branches, outputs } => {
            let is_many = |inner: &Condition| {
                matches!(inner.test, Test::Each { .. }) || has_many_matches(context, inner)
            };
            let reads_many = || {
                let reads = context.summaries.of(|visitor| condition.visit(Polarity::Both, visitor));
                reads.kind_list().into_iter().any(|kind| context.contents.can_be_many(kind))
            };
            !outputs.is_empty() && branches.iter().flatten().any(is_many) && reads_many()
        }
        _ => false,
    }
}

fn finds_one_at_most(context: &Context, pattern: &Pattern) -> bool {
    let is_given = |&column: &usize| matches!(pattern.fields[column], Shape::Equal(_));
    // `setting(limit, ?n)` looks a value up by name, whether or not a key says so.
    let is_named = match &pattern.fields[..] {
        [Shape::Equal(name), _] => name.constant().is_some_and(|word| word.is_symbol()),
        _ => false,
    };
    is_named
        || !context.contents.can_be_many(pattern.kind)
        || context.model.kind(pattern.kind).unique_columns().iter().all(is_given)
}

fn slots_of(condition: &Condition) -> Vec<Slot> {
    [condition.bound(), slots_read(condition)].concat()
}

/// Groups the variables that a condition, a test among the actions or a score brings together.
fn linked_variables(rule: &RuleDef) -> UnionFind {
    let mut groups = UnionFind { parents: (0..rule.slots.len()).map(Slot::new).collect() };
    for condition in &rule.conditions {
        groups.union(&slots_of(condition));
    }
    for (effect, _) in all_actions(&rule.actions) {
        match effect {
            Effect::If(conditions, ..) | Effect::For(conditions, _) => {
                for condition in conditions {
                    groups.union(&slots_of(condition));
                }
            }
            // An action's parameter stands for the variable that was passed.
            Effect::Let(Shape::Bind(slot), value) => {
                if let Some(passed) = unconverted(value).variable() {
                    groups.union(&[*slot, passed]);
                }
            }
            Effect::Call(call) => {
                for (slot, value) in &call.arguments {
                    groups.union(&[vec![*slot], value.variables()].concat());
                }
            }
            Effect::Signal(Verb::Score, values) => {
                for value in values {
                    groups.union(&value.variables());
                }
            }
            _ => {}
        }
    }
    groups
}

/// A disjoint-set forest with path halving. Each slot points toward the root that stands for its group.
struct UnionFind {
    parents: Vec<Slot>,
}

impl UnionFind {
    fn find(&mut self, mut slot: Slot) -> Slot {
        while self.parents[slot.index()] != slot {
            let parent = self.parents[slot.index()];
            self.parents[slot.index()] = self.parents[parent.index()];
            slot = self.parents[slot.index()];
        }
        slot
    }

    fn union(&mut self, slots: &[Slot]) {
        for pair in slots.windows(2) {
            let a = self.find(pair[0]);
            let b = self.find(pair[1]);
            self.parents[b.index()] = a;
        }
    }
}
