//! `never_fires`: conditions that cannot all hold, whatever the facts and the parameters.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::Class;
use crate::compile::effects::{Term, patterns};
use crate::compile::ir::{Condition, Expr, Pattern, Shape, Test};
use crate::source::{Diagnostic, Span, closest, listing};
use crate::syntax::ast::Comparison;
use crate::value::{Type, Word};

const MAX_LISTED: usize = 8;

/// Why a rule cannot match.
struct Flaw {
    /// A symbol in the condition, and the one that was probably meant.
    misspelling: Option<(String, String)>,
    span: Span,
    reason: String,
    contradicts: Option<Span>,
    help: String,
}

/// A constraint that a condition sets: comparing `left` with `right` gives one of `orders`.
struct Bound {
    left: Term,
    orders: Vec<Ordering>,
    right: Term,
    span: Span,
}

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let searches = [split_subtraction, false_constant, impossible_field, clashing_patterns, clashing_bounds];
    let mut findings = Vec::new();
    for rule in context.rules() {
        let Some(flaw) = searches.iter().find_map(|search| search(context, &rule.conditions)) else {
            continue;
        };
        let verb = if rule.as_move().is_some() { "be played" } else { "fire" };
        let mut warning = Diagnostic::warning(format!("{} can never {verb}: {}", rule.title(), flaw.reason));
        if let Some(other) = flaw.contradicts {
            warning = warning.related(context.locate(other), "it contradicts this");
        }
        warning = warning.with_help(flaw.help);
        if let Some((symbol, meant)) = flaw.misspelling {
            warning = warning.correcting(&symbol, &meant);
        }
        findings.push(Finding::new(Lint::NeverFires, flaw.span, warning));
    }
    findings
}

fn orders(comparison: Comparison) -> Vec<Ordering> {
    match comparison {
        Comparison::Equal => vec![Equal],
        Comparison::NotEqual => vec![Less, Greater],
        Comparison::Less => vec![Less],
        Comparison::AtMost => vec![Less, Equal],
        Comparison::Greater => vec![Greater],
        Comparison::AtLeast => vec![Equal, Greater],
    }
}

/// The value of a constant expression that no `--set` changes.
fn fixed(context: &Context, expr: &Expr) -> Option<Word> {
    let word = expr.constant()?;
    if word == Word::NOTHING || context.text.is_settable(expr.span) {
        return None;
    }
    Some(word)
}

fn fixed_field(context: &Context, shape: &Shape) -> Option<(Word, Span)> {
    let Shape::Equal(value) = shape else { return None };
    Some((fixed(context, value)?, value.span))
}

fn fixed_term(context: &Context, shape: &Shape) -> Option<Term> {
    Term::in_field(shape)
        .filter(|term| matches!(term, Term::Variable(_)) || fixed_field(context, shape).is_some())
}

/// The ends of a field's range, if no `--set` changes them.
fn fixed_range(context: &Context, pattern: &Pattern, column: usize) -> Option<(i64, i64)> {
    let kind = context.model.kind(pattern.kind);
    let Type::Range(low, high) = kind.fields[column].ty else { return None };
    // `is_declaration_settable` knows only `fact` declarations, so a move's range might change unnoticed.
    if kind.class == Class::Move || context.text.is_declaration_settable(kind.span?) {
        return None;
    }
    Some((low, high))
}

/// `?x -1 > 0` is the two conditions `?x` and `-1 > 0`.
fn split_subtraction(context: &Context, conditions: &[Condition]) -> Option<Flaw> {
    for pair in conditions.windows(2) {
        let Test::IsTrue(first) = &pair[0].test else { continue };
        let before = pair[0].span;
        let after = pair[1].span;
        if first.ty == Type::Bool || !matches!(pair[1].test, Test::Compare(..)) || before.file != after.file {
            continue;
        }
        let source = context.locate(before).source;
        let Some(gap) = source.text.get(before.end as usize..after.start as usize) else { continue };
        if gap.bytes().all(|byte| byte == b' ') && source.text[after.range()].starts_with('-') {
            return Some(Flaw {
                misspelling: None,
                span: before.to(after),
                reason: format!(
                    "this is two conditions, {} and {}",
                    context.quote(before),
                    context.quote(after)
                ),
                contradicts: None,
                help: "to subtract, put a space after the `-` too".to_owned(),
            });
        }
    }
    None
}

fn false_constant(context: &Context, conditions: &[Condition]) -> Option<Flaw> {
    let heap = &context.model.heap;
    let is_false = |condition: &&Condition| match &condition.test {
        // A named constant is probably a switch, which is off on purpose.
        _ if context.text.names_a_constant(condition.span) => false,
        Test::IsTrue(test) => test.constant() == Some(Word::FALSE),
        Test::Compare(comparison, a, b) => match (fixed(context, a), fixed(context, b)) {
            (Some(a), Some(b)) => !orders(*comparison).contains(&heap.compare(a, b)),
            _ => {
                a.variable().is_some()
                    && a.variable() == b.variable()
                    && !orders(*comparison).contains(&Equal)
            }
        },
        Test::Each { source, .. } => fixed(context, source).is_some_and(|list| heap.parts(list).is_empty()),
        _ => false,
    };
    conditions.iter().find(is_false).map(|condition| Flaw {
        misspelling: None,
        span: condition.span,
        reason: format!("{} never holds", context.quote(condition.span)),
        contradicts: None,
        help: "correct the condition or remove it; a variable begins with `?`".to_owned(),
    })
}

/// A pattern that looks for what its field never holds.
fn impossible_field(context: &Context, conditions: &[Condition]) -> Option<Flaw> {
    conditions.iter().find_map(|condition| match &condition.test {
        Test::Pattern(pattern) => {
            (0..pattern.fields.len()).find_map(|column| impossible_value(context, pattern, column))
        }
        Test::Exists(inner) => impossible_field(context, inner),
        _ => None,
    })
}

fn impossible_value(context: &Context, pattern: &Pattern, column: usize) -> Option<Flaw> {
    let (word, span) = fixed_field(context, &pattern.fields[column])?;
    let heap = &context.model.heap;
    let kind = context.model.kind(pattern.kind);
    let field = format!("the `{}` of `{}`", kind.fields[column].name, kind.name);
    if let Some(int) = heap.as_int(word) {
        let (low, high) = fixed_range(context, pattern, column)?;
        if (low..=high).contains(&int) {
            return None;
        }
        let help = format!("use a value from {low} to {high}, or widen the field");
        return Some(Flaw {
            misspelling: None,
            span,
            reason: format!("{field} is never {int}"),
            contradicts: None,
            help,
        });
    }
    if !word.is_symbol() {
        return None;
    }
    let name = heap.text(word);
    let symbol_sets: Vec<_> = context.contents.symbols_in((pattern.kind, column))?.collect();
    if symbol_sets.iter().any(|symbols| symbols.contains(name)) {
        return None;
    }
    let held: BTreeSet<&str> = symbol_sets.into_iter().flatten().copied().take(8 * MAX_LISTED).collect();
    let misspelling = closest(name, held.iter().copied()).map(|meant| (name.to_owned(), meant.to_owned()));
    let help = match held.len() {
        1..=MAX_LISTED => format!("look for {}, or add an action that stores `{name}`", listing(held, "or")),
        _ => format!("add an action that stores `{name}`, or write `?{name}` for a variable"),
    };
    Some(Flaw {
        span,
        reason: format!("nothing puts `{name}` in {field}"),
        contradicts: None,
        help,
        misspelling,
    })
}

/// A pattern beside its own `not`, or beside another with the same key and a different value.
fn clashing_patterns(context: &Context, conditions: &[Condition]) -> Option<Flaw> {
    for (first, pattern) in patterns(conditions) {
        let name = &context.model.kind(pattern.kind).name;
        for second in conditions {
            let flaw = |reason, help: &str| {
                Some(Flaw {
                    misspelling: None,
                    span: second.span,
                    reason,
                    contradicts: Some(first.span),
                    help: help.to_owned(),
                })
            };
            match &second.test {
                Test::Not(negated) if forbids(context, negated, pattern) => {
                    let help = "remove one of the two; to mean another fact, add a test such as `?b != ?a` inside the `not`";
                    return flaw(format!("it needs a `{name}` that it also forbids"), help);
                }
                Test::Pattern(other)
                    if first.span < second.span && differ_under_one_key(context, pattern, other) =>
                {
                    let help = "for either one, join them with `or`";
                    return flaw(format!("it needs two `{name}` facts with one key"), help);
                }
                _ => {}
            }
        }
    }
    None
}

/// Whether the conditions under a `not` are one pattern, which matches every fact that `pattern` does.
fn forbids(context: &Context, negated: &[Condition], pattern: &Pattern) -> bool {
    let [only] = negated else { return false };
    let Some(absent) = only.pattern() else { return false };
    let covers =
        |(a, b): (&Shape, &Shape)| matches!(a, Shape::Any | Shape::Bind(_)) || are_same(context, a, b);
    absent.kind == pattern.kind && absent.fields.iter().zip(&pattern.fields).all(covers)
}

fn differ_under_one_key(context: &Context, a: &Pattern, b: &Pattern) -> bool {
    let Some(key) = &context.model.kind(a.kind).key else { return false };
    a.kind == b.kind
        && key.iter().all(|&column| are_same(context, &a.fields[column], &b.fields[column]))
        && a.fields.iter().zip(&b.fields).any(|(a, b)| are_different(context, a, b))
}

fn are_same(context: &Context, a: &Shape, b: &Shape) -> bool {
    fixed_term(context, a).is_some_and(|a| Some(a) == fixed_term(context, b))
}

fn are_different(context: &Context, a: &Shape, b: &Shape) -> bool {
    match (fixed_field(context, a), fixed_field(context, b)) {
        (Some((a, _)), Some((b, _))) => !context.model.heap.equal(a, b),
        _ => false,
    }
}

/// Two comparisons, or a comparison and a field's range, that leave a variable no value.
fn clashing_bounds(context: &Context, conditions: &[Condition]) -> Option<Flaw> {
    let bounds: Vec<Bound> = conditions.iter().flat_map(|condition| bounds_of(context, condition)).collect();
    for (index, second) in bounds.iter().enumerate() {
        if let Some(first) = bounds[..index].iter().find(|first| contradict(context, first, second)) {
            return Some(Flaw {
                misspelling: None,
                span: second.span,
                reason: format!(
                    "{} cannot hold after {}",
                    context.quote(second.span),
                    context.quote(first.span)
                ),
                contradicts: Some(first.span),
                help: "correct one of the two, or join them with `or`".to_owned(),
            });
        }
    }
    None
}

fn contradict(context: &Context, a: &Bound, b: &Bound) -> bool {
    if a.left != b.left {
        return false;
    }
    let order = match (a.right, b.right) {
        (Term::Constant(x), Term::Constant(y)) => context.model.heap.compare(x, y),
        (x, y) if x == y => Equal,
        _ => return false,
    };
    match order {
        Equal => !a.orders.iter().any(|order| b.orders.contains(order)),
        // Neither bound admits a value on the side toward the other, as with `?x < 1` and `?x > 5`.
        _ => !a.orders.contains(&order.reverse()) && !b.orders.contains(&order),
    }
}

fn bounds_of(context: &Context, condition: &Condition) -> Vec<Bound> {
    let bound = |left, orders, right| Bound { left, orders, right, span: condition.span };
    let term = |expr: &Expr| expr.variable().map(Term::Variable).or(fixed(context, expr).map(Term::Constant));
    let mut bounds = Vec::new();
    match &condition.test {
        Test::Compare(comparison, a, b) => {
            if let Some(a) = term(a)
                && let Some(b) = term(b)
                && a != b
            {
                let reversed = orders(*comparison).into_iter().map(Ordering::reverse).collect();
                bounds.push(bound(a, orders(*comparison), b));
                bounds.push(bound(b, reversed, a));
            }
        }
        Test::Pattern(pattern) => {
            for (column, shape) in pattern.fields.iter().enumerate() {
                let Shape::Bind(slot) = *shape else { continue };
                let Some((low, high)) = fixed_range(context, pattern, column) else { continue };
                if let Some(low) = Word::small(low) {
                    bounds.push(bound(
                        Term::Variable(slot),
                        orders(Comparison::AtLeast),
                        Term::Constant(low),
                    ));
                }
                if let Some(high) = Word::small(high) {
                    bounds.push(bound(
                        Term::Variable(slot),
                        orders(Comparison::AtMost),
                        Term::Constant(high),
                    ));
                }
            }
        }
        _ => {}
    }
    bounds
}
