//! `retriggers_itself`: a rule whose change to a fact that it matched makes a new match, for ever.

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::{Term, all_actions, ends_the_run, kind_of_target, patterns, slots_read, unconverted};
use super::{Finding, Lint, Subject};
use crate::compile::ir::{Action, Effect, Expr, Node, Pattern, Role, RuleDef, Shape, Slot, Target, Test};
use crate::compile::{Owner, Polarity, Strategy, visit_all};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::KindId;

struct Loop {
    action: Span,
    pattern: Span,
    kind: KindId,
    column: usize,
}

/// What another rule needs to have, and to do, to break a loop.
struct Profile<'a> {
    rule: &'a RuleDef,
    reads: Vec<KindId>,
    /// `None` if it ends the run, or may change any kind.
    writes: Option<Vec<KindId>>,
    own_loop: Option<Loop>,
}

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let ordinary = subject.rules().filter(|rule| matches!(rule.role, Role::Ordinary));
    let profiles: Vec<Profile> = ordinary.map(|rule| profile(subject, rule)).collect();
    // A rule that reads a derived kind, which is filed under `None`, may be watching any other through it.
    let mut watchers: FxHashMap<Option<KindId>, Vec<usize>> = FxHashMap::default();
    for (place, profile) in profiles.iter().enumerate().filter(|(_, profile)| profile.own_loop.is_none()) {
        for &kind in &profile.reads {
            watchers
                .entry(Some(kind).filter(|_| !subject.model.kind(kind).is_derived))
                .or_default()
                .push(place);
        }
    }
    let mut findings = Vec::new();
    for (place, looping) in profiles.iter().enumerate() {
        let Some(found) = &looping.own_loop else { continue };
        let can_stop_it = |&other_place: &usize| {
            let other = &profiles[other_place];
            let wins_a_tie = other_place < place || !goes_in_order(subject);
            let can_win = other.rule.priority > looping.rule.priority
                || other.rule.priority == looping.rule.priority && wins_a_tie
                || [other, looping].iter().any(|one| subject.text.is_declaration_settable(one.rule.span));
            can_win
                && other
                    .writes
                    .as_ref()
                    .is_none_or(|kinds| kinds.iter().any(|kind| looping.reads.contains(kind)))
        };
        if [Some(found.kind), None].iter().filter_map(|kind| watchers.get(kind)).flatten().any(can_stop_it) {
            continue;
        }
        let field = &subject.model.kind(found.kind).fields[found.column].name;
        let warning = Diagnostic::warning(format!("{} retriggers itself without end", looping.rule.title()))
            .label(format!("this changes `{field}`, which makes a new match"))
            .related(subject.locate(found.pattern), "this matches the changed fact too")
            .with_help(format!(
                "add a condition that bounds `{field}`, or retract what has been dealt with; for a total, use `sum` or `count`"
            ));
        findings.push(Finding::new(Lint::RetriggersItself, found.action, warning));
    }
    findings
}

/// Whether the earlier of two rules of one priority always fires first.
pub(super) fn goes_in_order(subject: &Subject) -> bool {
    match (subject.owner, subject.model.strategy) {
        (_, Some(strategy)) => strategy == Strategy::Order,
        (Owner::Policy, None) => true,
        (Owner::Base, None) => subject.model.game.is_some(),
    }
}

fn profile<'a>(subject: &Subject, rule: &'a RuleDef) -> Profile<'a> {
    let reads = subject.summaries.of(|visitor| visit_all(&rule.conditions, Polarity::Both, visitor));
    let written = |(effect, _): (&Effect, bool)| match effect {
        Effect::Assert(kind, _) | Effect::Derive(kind, _) => Some(Some(*kind)),
        Effect::Retract(target) | Effect::Modify(target, _) => Some(kind_of_target(target)),
        Effect::AssertValue(_) => Some(None),
        _ => ends_the_run(effect).then_some(None),
    };
    let writes: Option<Vec<KindId>> = all_actions(&rule.actions).into_iter().filter_map(written).collect();
    let own_loop = writes.as_ref().filter(|_| !reads.whole_position).and_then(|writes| {
        rule.actions.iter().find_map(|action| {
            patterns(&rule.conditions).find_map(|(condition, pattern)| {
                let column = moving_column(subject, rule, action, pattern)?;
                let found = Loop { action: action.span, pattern: condition.span, kind: pattern.kind, column };
                leaves_the_rest_alone(subject, rule, pattern, writes).then_some(found)
            })
        })
    });
    Profile { rule, reads: reads.kind_list(), writes, own_loop }
}

/// A field of the matched fact that the action changes at every firing, if no condition can come to fail by its changes.
fn moving_column(subject: &Subject, rule: &RuleDef, action: &Action, pattern: &Pattern) -> Option<usize> {
    let kind = subject.model.kind(pattern.kind);
    let is_kept = |column: usize, value: &Expr| {
        Term::of(value).is_some_and(|term| Some(term) == Term::in_field(&pattern.fields[column]))
    };
    let mut changes: Vec<(usize, &Expr)> = match &action.effect {
        Effect::Modify(Target::Matched(_, row), changes) if *row == pattern.row => {
            changes.iter().map(|(column, value)| (column.as_index(), value)).collect()
        }
        Effect::Assert(asserted, values)
            if *asserted == pattern.kind
                && kind.key.as_ref()?.iter().all(|&column| is_kept(column, &values[column])) =>
        {
            values.iter().enumerate().collect()
        }
        _ => return None,
    };
    changes.retain(|&(column, value)| !is_kept(column, value));
    let mut changing: FxHashSet<Slot> = pattern.fact.into_iter().collect();
    for &(column, _) in &changes {
        match pattern.fields[column] {
            Shape::Any => {}
            Shape::Bind(slot) => drop(changing.insert(slot)),
            Shape::Equal(_) | Shape::List(_) => return None,
        }
    }
    // `?n >= 0` goes on holding as `?n` grows, and `?n < 9` as it shrinks.
    let is_outrun = |comparison, a: &Expr, b: &Expr, changing: &FxHashSet<Slot>| {
        let (high, low) = match comparison {
            Comparison::Greater | Comparison::AtLeast => (a, b),
            Comparison::Less | Comparison::AtMost => (b, a),
            Comparison::Equal | Comparison::NotEqual => return false,
        };
        [(high, low, 1), (low, high, -1)].into_iter().any(|(side, limit, sign)| {
            let moves_away = |&(column, value): &(usize, &Expr)| {
                is_kept(column, side) && direction(value, &|part| is_kept(column, part)) == Some(sign)
            };
            changes.iter().any(moves_away) && !limit.variables().iter().any(|slot| changing.contains(slot))
        })
    };
    let mut lets = FxHashMap::default();
    for condition in &rule.conditions {
        let is_affected = slots_read(condition).iter().any(|slot| changing.contains(slot));
        match &condition.test {
            // Anything but arithmetic may come to have no value, and so fail.
            Test::Let(Shape::Bind(slot), value @ Expr { node: Node::Arithmetic(..), .. }) if is_affected => {
                changing.insert(*slot);
                lets.insert(*slot, value);
            }
            Test::Compare(comparison, a, b) if is_affected && is_outrun(*comparison, a, b, &changing) => {}
            _ if is_affected => return None,
            _ => {}
        }
    }
    for action in &rule.actions {
        if let Effect::Let(Shape::Bind(slot), value) = &action.effect {
            lets.insert(*slot, value);
        }
    }
    let moves = |&(column, value): &(usize, &Expr)| {
        let is_old = |expr: &Expr| match &unconverted(expr).node {
            Node::Member(fact, field) => {
                pattern.fact.is_some_and(|slot| fact.variable() == Some(slot))
                    && subject.model.heap.text(*field) == kind.fields[column].name
            }
            _ => is_kept(column, expr),
        };
        never_settles(value, &is_old, &lets)
    };
    changes.into_iter().find(moves).map(|(column, _)| column)
}

/// 1 for a new value such as `?n + 2`, and -1 for one such as `?n - 2`.
fn direction(new: &Expr, is_old: &dyn Fn(&Expr) -> bool) -> Option<i64> {
    let sign = |step: &Expr| Some(unconverted(step).constant()?.as_small()?.signum());
    match &unconverted(new).node {
        Node::Arithmetic(Arithmetic::Add, a, b) if is_old(a) => sign(b),
        Node::Arithmetic(Arithmetic::Add, a, b) if is_old(b) => sign(a),
        Node::Arithmetic(Arithmetic::Subtract, a, b) if is_old(a) => sign(b).map(|sign| -sign),
        _ => None,
    }
}

/// Whether a new value always differs from the old, as with `?n + 1`, but not `min(?n + 1, 9)` or `?n / 2`.
fn never_settles(new: &Expr, is_old: &dyn Fn(&Expr) -> bool, lets: &FxHashMap<Slot, &Expr>) -> bool {
    let carries = |part: &Expr| is_old(part) || never_settles(part, is_old, lets);
    let grows =
        |factor: &Expr| factor.constant().and_then(|word| word.as_small()).is_some_and(|n| n.abs() > 1);
    match &unconverted(new).node {
        Node::Variable(slot) => {
            lets.get(slot).is_some_and(|value| never_settles(value, is_old, &FxHashMap::default()))
        }
        Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, a, b) => carries(a) != carries(b),
        Node::Arithmetic(Arithmetic::Multiply, a, b) => grows(b) && carries(a) || grows(a) && carries(b),
        Node::Arithmetic(Arithmetic::Remainder, a, _) => never_settles(a, is_old, lets),
        Node::Holds(conditions) => {
            match conditions.iter().map(|condition| &condition.test).collect::<Vec<_>>()[..] {
                [Test::Not(inner)] => {
                    matches!(&inner[..], [only] if matches!(&only.test, Test::IsTrue(flag) if is_old(flag)))
                }
                _ => false,
            }
        }
        _ => false,
    }
}

/// Whether the firing changes that kind just once, and nothing that the other conditions read.
fn leaves_the_rest_alone(subject: &Subject, rule: &RuleDef, pattern: &Pattern, writes: &[KindId]) -> bool {
    let others =
        rule.conditions.iter().filter(|other| other.pattern().is_none_or(|it| it.row != pattern.row));
    let reads = subject.summaries.of(|visitor| others.for_each(|other| other.visit(Polarity::Both, visitor)));
    writes.iter().filter(|&&kind| kind == pattern.kind).count() == 1
        && reads
            .kind_list()
            .iter()
            .all(|kind| !writes.contains(kind) && !subject.model.kind(*kind).is_derived)
}
