//! `never_fires`: conditions that cannot all hold, whatever the facts and the parameters.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;

use super::effects::{Term, patterns};
use super::{Finding, Lint, Subject};
use crate::compile::Class;
use crate::compile::ir::{Condition, Expr, Pattern, RuleDef, Shape, Test};
use crate::source::{Diagnostic, Span, did_you_mean, listing};
use crate::syntax::ast::Comparison;
use crate::value::{Type, Word};

const MOST_LISTED: usize = 8;

/// Why a rule cannot match.
struct Flaw {
    span: Span,
    reason: String,
    against: Option<Span>,
    help: String,
}

/// What a condition says of a variable: that it stands in one of these orders to something.
struct Bound {
    subject: Term,
    orders: Vec<Ordering>,
    other: Term,
    span: Span,
}

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |rule: &RuleDef| {
        let searches =
            [split_subtraction, false_constant, impossible_field, clashing_patterns, clashing_bounds];
        let flaw = searches.iter().find_map(|search| search(subject, &rule.conditions))?;
        let verb = if rule.as_move().is_some() { "be played" } else { "fire" };
        let mut warning = Diagnostic::warning(format!("{} can never {verb}: {}", rule.title(), flaw.reason));
        if let Some(other) = flaw.against {
            warning = warning.related(subject.locate(other), "it contradicts this");
        }
        Some(Finding::new(Lint::NeverFires, flaw.span, warning.with_help(flaw.help)))
    };
    subject.rules().filter_map(finding).collect()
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

/// A constant that no `--set` changes.
fn fixed(subject: &Subject, expr: &Expr) -> Option<Word> {
    expr.constant().filter(|&word| word != Word::NOTHING && !subject.text.is_settable(expr.span))
}

fn fixed_field(subject: &Subject, shape: &Shape) -> Option<(Word, Span)> {
    let Shape::Equal(value) = shape else { return None };
    Some((fixed(subject, value)?, value.span))
}

fn fixed_term(subject: &Subject, shape: &Shape) -> Option<Term> {
    Term::in_field(shape)
        .filter(|term| matches!(term, Term::Variable(_)) || fixed_field(subject, shape).is_some())
}

/// The ends of a field's range, if no `--set` changes them.
fn fixed_range(subject: &Subject, pattern: &Pattern, column: usize) -> Option<(i64, i64)> {
    let kind = subject.model.kind(pattern.kind);
    let Type::Range(low, high) = kind.fields[column].ty else { return None };
    kind.span.filter(|&name| !subject.text.is_declaration_settable(name))?;
    // A move's types are not among the declarations that are watched for parameters.
    (kind.class != Class::Move).then_some((low, high))
}

/// `?x -1 > 0` is the two conditions `?x` and `-1 > 0`.
fn split_subtraction(subject: &Subject, conditions: &[Condition]) -> Option<Flaw> {
    conditions.windows(2).find_map(|pair| {
        let (Test::IsTrue(first), Test::Compare(..)) = (&pair[0].test, &pair[1].test) else { return None };
        let before = pair[0].span;
        let after = pair[1].span;
        let source = subject.locate(before).source;
        let gap = source
            .text
            .get(before.end as usize..after.start as usize)
            .filter(|_| before.file == after.file)?;
        let is_split = gap.bytes().all(|byte| byte == b' ') && source.text[after.range()].starts_with('-');
        (is_split && first.ty != Type::Bool).then(|| Flaw {
            span: before.to(after),
            reason: format!("this is two conditions, {} and {}", subject.quote(before), subject.quote(after)),
            against: None,
            help: "to subtract, put a space after the `-` too".to_owned(),
        })
    })
}

fn false_constant(subject: &Subject, conditions: &[Condition]) -> Option<Flaw> {
    let heap = &subject.model.heap;
    let is_false = |condition: &&Condition| match &condition.test {
        // A named constant is a switch, which someone means to flip.
        _ if subject.text.names_a_constant(condition.span) => false,
        Test::IsTrue(test) => test.constant() == Some(Word::FALSE),
        Test::Compare(comparison, a, b) => match (fixed(subject, a), fixed(subject, b)) {
            (Some(a), Some(b)) => !orders(*comparison).contains(&heap.compare(a, b)),
            _ => {
                a.variable().is_some()
                    && a.variable() == b.variable()
                    && !orders(*comparison).contains(&Equal)
            }
        },
        Test::Each { source, .. } => fixed(subject, source).is_some_and(|list| heap.parts(list).is_empty()),
        _ => false,
    };
    conditions.iter().find(is_false).map(|condition| Flaw {
        span: condition.span,
        reason: format!("{} never holds", subject.quote(condition.span)),
        against: None,
        help: "correct the condition or remove it; a variable begins with `?`".to_owned(),
    })
}

/// A pattern that looks for what its field never holds.
fn impossible_field(subject: &Subject, conditions: &[Condition]) -> Option<Flaw> {
    conditions.iter().find_map(|condition| match &condition.test {
        Test::Pattern(pattern) => {
            (0..pattern.fields.len()).find_map(|column| misfit(subject, pattern, column))
        }
        Test::Exists(inner) => impossible_field(subject, inner),
        _ => None,
    })
}

fn misfit(subject: &Subject, pattern: &Pattern, column: usize) -> Option<Flaw> {
    let (word, span) = fixed_field(subject, &pattern.fields[column])?;
    let heap = &subject.model.heap;
    let kind = subject.model.kind(pattern.kind);
    let field = format!("the `{}` of `{}`", kind.fields[column].name, kind.name);
    if let Some(int) = heap.as_int(word) {
        let (low, high) =
            fixed_range(subject, pattern, column).filter(|&(low, high)| int < low || high < int)?;
        let help = format!("use a value from {low} to {high}, or widen the field");
        return Some(Flaw { span, reason: format!("{field} is never {int}"), against: None, help });
    }
    let name = word.is_symbol().then(|| heap.text(word))?;
    let feeds: Vec<_> = subject.contents.symbols_in((pattern.kind, column))?.collect();
    if feeds.iter().any(|symbols| symbols.contains(name)) {
        return None;
    }
    let held: BTreeSet<&str> = feeds.into_iter().flatten().copied().take(8 * MOST_LISTED).collect();
    let help = did_you_mean(name, held.iter().copied()).unwrap_or_else(|| match held.len() {
        1..=MOST_LISTED => format!("look for {}, or add an action that stores `{name}`", listing(held, "or")),
        _ => format!("add an action that stores `{name}`, or write `?{name}` for a variable"),
    });
    Some(Flaw { span, reason: format!("nothing puts `{name}` in {field}"), against: None, help })
}

/// A pattern beside its own `not`, or beside another with the same key and a different value.
fn clashing_patterns(subject: &Subject, conditions: &[Condition]) -> Option<Flaw> {
    let are_same =
        |a: &Shape, b: &Shape| fixed_term(subject, a).is_some_and(|a| Some(a) == fixed_term(subject, b));
    let differ = |(a, b): (&Shape, &Shape)| {
        let values = fixed_field(subject, a).zip(fixed_field(subject, b));
        values.is_some_and(|((a, _), (b, _))| !subject.model.heap.equal(a, b))
    };
    let clash = |(first, pattern): (&Condition, &Pattern), second: &Condition| {
        let kind = subject.model.kind(pattern.kind);
        let (reason, help) = match &second.test {
            Test::Not(inner) if inner.len() == 1 => {
                let absent = inner[0].pattern().filter(|absent| absent.kind == pattern.kind)?;
                let covers =
                    |(a, b): (&Shape, &Shape)| matches!(a, Shape::Any | Shape::Bind(_)) || are_same(a, b);
                absent.fields.iter().zip(&pattern.fields).all(covers).then_some(())?;
                let help = "remove one of the two; to mean another fact, add a test such as `?b != ?a` inside the `not`";
                (format!("it needs a `{}` that it also forbids", kind.name), help)
            }
            Test::Pattern(other) if other.kind == pattern.kind && first.span < second.span => {
                let same_key =
                    kind.key.as_ref()?.iter().all(|&at| are_same(&pattern.fields[at], &other.fields[at]));
                (same_key && pattern.fields.iter().zip(&other.fields).any(differ)).then_some(())?;
                (
                    format!("it needs two `{}` facts with one key", kind.name),
                    "for either one, join them with `or`",
                )
            }
            _ => return None,
        };
        Some(Flaw { span: second.span, reason, against: Some(first.span), help: help.to_owned() })
    };
    patterns(conditions).find_map(|first| conditions.iter().find_map(|second| clash(first, second)))
}

/// Two comparisons, or a comparison and a field's range, that leave a variable no value.
fn clashing_bounds(subject: &Subject, conditions: &[Condition]) -> Option<Flaw> {
    let bounds: Vec<Bound> = conditions.iter().flat_map(|condition| bounds_of(subject, condition)).collect();
    let clash = |a: &Bound, b: &Bound| {
        let order = match (a.other, b.other) {
            (Term::Constant(x), Term::Constant(y)) => subject.model.heap.compare(x, y),
            (x, y) if x == y => Equal,
            _ => return false,
        };
        match order {
            Equal => !a.orders.iter().any(|order| b.orders.contains(order)),
            _ => !a.orders.contains(&order.reverse()) && !b.orders.contains(&order),
        }
    };
    bounds.iter().enumerate().find_map(|(place, second)| {
        let first =
            bounds[..place].iter().find(|first| first.subject == second.subject && clash(first, second))?;
        Some(Flaw {
            span: second.span,
            reason: format!("{} cannot hold after {}", subject.quote(second.span), subject.quote(first.span)),
            against: Some(first.span),
            help: "correct one of the two, or join them with `or`".to_owned(),
        })
    })
}

fn bounds_of(subject: &Subject, condition: &Condition) -> Vec<Bound> {
    let bound = |subject, orders, other| Bound { subject, orders, other, span: condition.span };
    let term = |expr: &Expr| expr.variable().map(Term::Variable).or(fixed(subject, expr).map(Term::Constant));
    let mut bounds = Vec::new();
    match &condition.test {
        Test::Compare(comparison, a, b) => {
            let Some((a, b)) = term(a).zip(term(b)).filter(|(a, b)| a != b) else { return bounds };
            let reversed = orders(*comparison).into_iter().map(Ordering::reverse).collect();
            bounds.extend([bound(a, orders(*comparison), b), bound(b, reversed, a)]);
        }
        Test::Pattern(pattern) => {
            for (column, shape) in pattern.fields.iter().enumerate() {
                let (Shape::Bind(slot), Some((low, high))) = (shape, fixed_range(subject, pattern, column))
                else {
                    continue;
                };
                for (comparison, end) in [(Comparison::AtLeast, low), (Comparison::AtMost, high)] {
                    let end = Word::small(end).map(Term::Constant);
                    bounds.extend(end.map(|end| bound(Term::Variable(*slot), orders(comparison), end)));
                }
            }
        }
        _ => {}
    }
    bounds
}
