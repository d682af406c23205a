//! `retriggers_itself`: a rule whose change to a fact that it matched makes a new match, for ever.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::effects::{
    Term, all_actions, ends_the_run, kind_of_target, patterns, slots_read, unconditional, unconverted,
};
use crate::compile::ir::{Action, Effect, Expr, Node, Pattern, Role, RuleDef, Shape, Slot, Target, Test};
use crate::compile::{Polarity, visit_all};
use crate::eval::Verb;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::KindId;

/// An action that changes a matched fact at every firing, so that the same pattern matches it again.
struct Loop {
    action: Span,
    pattern: Span,
    kind: KindId,
    column: usize,
}

/// What a rule reads and writes, which decides whether it can break another rule's loop.
struct Footprint<'a> {
    rule: &'a RuleDef,
    reads: Vec<KindId>,
    /// `None` if it ends the run, or may change any kind.
    writes: Option<Vec<KindId>>,
    own_loop: Option<Loop>,
}

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let ordinary = context.rules().filter(|rule| matches!(rule.role, Role::Ordinary));
    let footprints: Vec<Footprint> = ordinary.map(|rule| footprint(context, rule)).collect();
    // The indexes of the rules that have no loop, by the kinds that they read.
    let mut readers: FxHashMap<KindId, Vec<usize>> = FxHashMap::default();
    // A rule that reads a derived kind may depend on any other kind through it.
    let mut readers_of_derived = Vec::new();
    for (index, footprint) in footprints.iter().enumerate() {
        if footprint.own_loop.is_some() {
            continue;
        }
        for &kind in &footprint.reads {
            if context.model.kind(kind).is_derived {
                readers_of_derived.push(index);
            } else {
                readers.entry(kind).or_default().push(index);
            }
        }
    }

    let mut findings = Vec::new();
    for (index, looping) in footprints.iter().enumerate() {
        let Some(found) = &looping.own_loop else { continue };
        let mut others = readers.get(&found.kind).into_iter().flatten().chain(&readers_of_derived);
        if others.any(|&other| can_break_loop(context, &footprints, other, index)) {
            continue;
        }
        let field = &context.model.kind(found.kind).fields[found.column].name;
        let warning = Diagnostic::warning(format!("{} retriggers itself without end", looping.rule.title()))
            .label(format!("this changes `{field}`, which makes a new match"))
            .related(context.locate(found.pattern), "this matches the changed fact too")
            .with_help(format!(
                "add a condition that bounds `{field}`, or retract what has been dealt with; for a total, use `sum` or `count`"
            ));
        findings.push(Finding::new(Lint::RetriggersItself, found.action, warning));
    }
    findings
}

/// Whether another rule can fire before the looping one, and then end the run or change what that one reads.
fn can_break_loop(
    context: &Context,
    footprints: &[Footprint],
    other_index: usize,
    looping_index: usize,
) -> bool {
    let other = &footprints[other_index];
    let looping = &footprints[looping_index];
    let wins_a_tie = other_index < looping_index || !context.fires_in_order();
    let can_fire_first = other.rule.priority > looping.rule.priority
        || other.rule.priority == looping.rule.priority && wins_a_tie
        || context.text.is_declaration_settable(other.rule.span)
        || context.text.is_declaration_settable(looping.rule.span);
    let interferes = match &other.writes {
        Some(kinds) => kinds.iter().any(|kind| looping.reads.contains(kind)),
        None => true,
    };
    can_fire_first && interferes
}

fn footprint<'a>(context: &Context, rule: &'a RuleDef) -> Footprint<'a> {
    let reads = context.summaries.of(|visitor| visit_all(&rule.conditions, Polarity::Both, visitor));
    let writes = kinds_written(rule);
    let own_loop = match &writes {
        Some(writes) if !reads.whole_position => find_loop(context, rule, writes),
        _ => None,
    };
    Footprint { rule, reads: reads.kind_list(), writes, own_loop }
}

/// A kind for each action that changes a fact. `None` if the rule ends the run, or may change any kind.
fn kinds_written(rule: &RuleDef) -> Option<Vec<KindId>> {
    let mut kinds = Vec::new();
    for (effect, _) in all_actions(&rule.actions) {
        match effect {
            Effect::Assert(kind, _) | Effect::Derive(kind, _) => kinds.push(*kind),
            Effect::Retract(target) | Effect::Modify(target, _) => kinds.push(kind_of_target(target)?),
            Effect::AssertValue(_) => return None,
            // The rules of the module may do anything, whatever their priority.
            Effect::Signal(Verb::Focus, _) => return None,
            _ if ends_the_run(effect) => return None,
            _ => {}
        }
    }
    Some(kinds)
}

fn find_loop(context: &Context, rule: &RuleDef, writes: &[KindId]) -> Option<Loop> {
    for action in unconditional(&rule.actions) {
        for (condition, pattern) in patterns(&rule.conditions) {
            if let Some(column) = ever_changing_column(context, rule, action, pattern)
                && leaves_the_rest_alone(context, rule, pattern, writes)
            {
                return Some(Loop {
                    action: action.span,
                    pattern: condition.span,
                    kind: pattern.kind,
                    column,
                });
            }
        }
    }
    None
}

/// A column of the matched fact that the action changes at every firing, if no condition can come to fail as it does.
fn ever_changing_column(
    context: &Context,
    rule: &RuleDef,
    action: &Action,
    pattern: &Pattern,
) -> Option<usize> {
    let changes = changes_to(context, action, pattern)?;
    let mut changing: FxHashSet<Slot> = pattern.fact.into_iter().collect();
    for &(column, _) in &changes {
        match pattern.fields[column] {
            Shape::Any => {}
            Shape::Bind(slot) => {
                changing.insert(slot);
            }
            Shape::Equal(_) | Shape::List(_) | Shape::Parts(..) => return None,
        }
    }

    let mut lets = FxHashMap::default();
    for condition in &rule.conditions {
        if !slots_read(condition).iter().any(|slot| changing.contains(slot)) {
            continue;
        }
        match &condition.test {
            // Anything but arithmetic may come to have no value, and so fail.
            Test::Let(Shape::Bind(slot), value @ Expr { node: Node::Arithmetic(..), .. }) => {
                changing.insert(*slot);
                lets.insert(*slot, value);
            }
            Test::Compare(comparison, a, b) => {
                let (high, low) = match comparison {
                    Comparison::Greater | Comparison::AtLeast => (a, b),
                    Comparison::Less | Comparison::AtMost => (b, a),
                    Comparison::Equal | Comparison::NotEqual => return None,
                };
                // `?n >= 0` goes on holding as `?n` grows, and `?n < 9` as it shrinks.
                let is_fixed = |side: &Expr| !side.variables().iter().any(|slot| changing.contains(slot));
                let keeps_holding = is_fixed(low) && is_stepped(pattern, &changes, high, 1)
                    || is_fixed(high) && is_stepped(pattern, &changes, low, -1);
                if !keeps_holding {
                    return None;
                }
            }
            _ => return None,
        }
    }
    for action in unconditional(&rule.actions) {
        if let Effect::Let(Shape::Bind(slot), value) = &action.effect {
            lets.insert(*slot, value);
        }
    }

    let kind = context.model.kind(pattern.kind);
    for (column, value) in changes {
        let is_old = |expr: &Expr| match &unconverted(expr).node {
            Node::Member(fact, field) => {
                pattern.fact.is_some_and(|slot| fact.variable() == Some(slot))
                    && context.model.heap.text(*field) == kind.fields[column].name
            }
            _ => is_matched_value(pattern, column, expr),
        };
        if never_settles(value, &is_old, &lets) {
            return Some(column);
        }
    }
    None
}

/// The columns of the matched fact that the action gives new values, with those values. The action must modify that
/// fact, or assert one with the same key.
fn changes_to<'a>(
    context: &Context,
    action: &'a Action,
    pattern: &Pattern,
) -> Option<Vec<(usize, &'a Expr)>> {
    let mut changes: Vec<(usize, &Expr)> = match &action.effect {
        Effect::Modify(Target::Matched(_, row), changes) if *row == pattern.row => {
            changes.iter().map(|(column, value)| (column.as_index(), value)).collect()
        }
        Effect::Assert(kind, values) if *kind == pattern.kind => {
            let key = context.model.kind(*kind).key.as_ref()?;
            if !key.iter().all(|&column| is_matched_value(pattern, column, &values[column])) {
                return None;
            }
            values.iter().enumerate().collect()
        }
        _ => return None,
    };
    changes.retain(|&(column, value)| !is_matched_value(pattern, column, value));
    Some(changes)
}

/// Whether `expr` is the variable or the constant that the pattern has in this column.
fn is_matched_value(pattern: &Pattern, column: usize, expr: &Expr) -> bool {
    Term::of(expr).is_some_and(|term| Some(term) == Term::in_field(&pattern.fields[column]))
}

/// Whether `expr` is the value of a column to which one of the changes adds a constant with this sign.
fn is_stepped(pattern: &Pattern, changes: &[(usize, &Expr)], expr: &Expr, sign: i64) -> bool {
    changes.iter().any(|&(column, value)| {
        let is_old = |part: &Expr| is_matched_value(pattern, column, part);
        is_old(expr) && direction(value, &is_old) == Some(sign)
    })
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
        // `not ?flag` flips for ever.
        Node::Holds(conditions) => {
            let [only] = &conditions[..] else { return false };
            let Test::Not(negated) = &only.test else { return false };
            let [inner] = &negated[..] else { return false };
            matches!(&inner.test, Test::IsTrue(flag) if is_old(flag))
        }
        _ => false,
    }
}

/// Whether the rule changes the pattern's kind just once, and changes nothing that its other conditions read.
fn leaves_the_rest_alone(context: &Context, rule: &RuleDef, pattern: &Pattern, writes: &[KindId]) -> bool {
    let other_reads = context.summaries.of(|visitor| {
        for condition in &rule.conditions {
            if condition.pattern().is_none_or(|other| other.row != pattern.row) {
                condition.visit(Polarity::Both, visitor);
            }
        }
    });
    let may_change = |kind: &KindId| writes.contains(kind) || context.model.kind(*kind).is_derived;
    let write_count = writes.iter().filter(|&&kind| kind == pattern.kind).count();
    write_count == 1 && !other_reads.kind_list().iter().any(may_change)
}
