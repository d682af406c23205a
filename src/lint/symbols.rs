//! `misspelt_symbol`: any word is a symbol, so where no enum guards a field, a slip loads silently.
//!
//! Nearness alone proves nothing: `gita` and `sita` are both names. A slip also shows in how it is used. It is looked
//! for but never stored, or it is stored once and never looked for.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::variables::are_of_a_series;
use super::{Finding, Lint, Subject};
use crate::compile::ir::Shape;
use crate::compile::{Polarity, Visit, visit_all};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{Expr, Form, Infix, Item};
use crate::syntax::walk::Part;

const LONGEST_SYMBOL: usize = 64;
pub(super) const TYPE_NAMES: [&str; 7] = ["any", "bool", "int", "float", "symbol", "string", "fact"];

#[derive(Default)]
struct Uses {
    /// In a pattern or a comparison.
    sought: Vec<Span>,
    /// Anywhere else.
    stored: Vec<Span>,
    /// How many of those are in `init` or a constant, where lists of similar names are normal.
    listed: usize,
    /// By an enum, a game's players or a data file.
    is_vouched_for: bool,
}

impl Uses {
    fn count(&self) -> usize {
        self.sought.len() + self.stored.len()
    }
}

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let symbols = gather(subject);
    let mut by_remnant: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for &name in symbols.keys() {
        remnants(name).into_iter().for_each(|remnant| by_remnant.entry(remnant).or_default().push(name));
    }
    let mut findings = Vec::new();
    for (&name, uses) in &symbols {
        if uses.is_vouched_for || !(uses.stored.is_empty() || uses.count() == 1) {
            continue;
        }
        let near: FxHashSet<&str> = remnants(name)
            .iter()
            .flat_map(|remnant| &by_remnant[remnant])
            .copied()
            .filter(|other| is_a_slip_away(name, other))
            .collect();
        // With several neighbours, it is one of a family.
        let [meant] = near.into_iter().collect::<Vec<_>>()[..] else { continue };
        if !is_suspect((name, uses), (meant, &symbols[meant]), subject.contents.awaits_data) {
            continue;
        }
        for &span in uses.sought.iter().chain(&uses.stored) {
            let label =
                if uses.stored.is_empty() { "nothing ever stores this" } else { "nothing else uses this" };
            let warning = Diagnostic::warning(format!("the symbol `{name}` is one letter from `{meant}`"))
                .label(label)
                .with_help(format!(
                    "did you mean `{meant}`? An `enum` as the field's type would catch such slips"
                ));
            findings.push(Finding::new(Lint::MisspeltSymbol, span, warning));
        }
    }
    findings
}

fn is_suspect((name, uses): (&str, &Uses), (meant, common): (&str, &Uses), awaits_data: bool) -> bool {
    if uses.stored.is_empty() && !awaits_data {
        // If each is used once, either could be the slip, and the rule that cannot match is the place to look.
        return common.is_vouched_for || !common.stored.is_empty();
    }
    let looks_alike = name.chars().next() == meant.chars().next() && meant.chars().count() >= 4;
    let is_common = match uses.listed {
        0 => common.is_vouched_for || common.count() >= 2,
        _ => common.count() >= 3,
    };
    looks_alike && uses.count() == 1 && is_common && (uses.listed == 0 || !common.sought.is_empty())
}

fn is_a_slip_away(a: &str, b: &str) -> bool {
    let is_long = a.chars().count().max(b.chars().count()) >= 3;
    let lower_a = a.to_lowercase();
    let lower_b = b.to_lowercase();
    strsim::osa_distance(a, b) == 1 && (lower_a == lower_b || is_long && !are_of_a_series(a, b))
}

/// The word, and the word less each letter. Two words that are one slip apart share one of these.
fn remnants(word: &str) -> Vec<String> {
    if word.len() > LONGEST_SYMBOL {
        return Vec::new();
    }
    let without = |(at, letter): (usize, char)| [&word[..at], &word[at + letter.len_utf8()..]].concat();
    word.char_indices().map(without).chain([word.to_owned()]).collect()
}

fn gather<'a>(subject: &Subject<'a>) -> IndexMap<&'a str, Uses> {
    let mut sought = pattern_fields(subject);
    let mut symbols: IndexMap<&str, Uses> = IndexMap::new();
    let mut vouched: Vec<&str> = Vec::new();
    for declaration in subject.text.all() {
        match &declaration.item {
            Item::Enum(declared) => vouched.extend(declared.members.iter().map(|name| name.text.as_str())),
            Item::Game(game) => vouched.extend(game.players.iter().map(|name| name.text.as_str())),
            _ => {}
        }
        let is_list = matches!(declaration.item, Item::Init(_) | Item::Constant(_));
        let is_board = matches!(declaration.item, Item::Board(_));
        declaration.item.walk(&mut |part| match part {
            Part::Expr(Expr { form: Form::Infix(Infix::Compare(_), a, b), .. }) => {
                sought.extend([a.span, b.span])
            }
            // A board names colours, and draws what a picture may put there.
            Part::Expr(Expr { form: Form::Word(word), span })
                if (!is_board || sought.contains(span))
                    && !TYPE_NAMES.contains(&word.as_str())
                    && subject.model.constant(word, subject.owner).is_none() =>
            {
                let uses = symbols.entry(word).or_default();
                if sought.contains(span) {
                    uses.sought.push(*span);
                } else {
                    uses.stored.push(*span);
                    uses.listed += usize::from(is_list);
                }
            }
            _ => {}
        });
    }
    for name in vouched.into_iter().chain(subject.data.symbols.iter().map(String::as_str)) {
        symbols.entry(name).or_default().is_vouched_for = true;
    }
    symbols
}

/// Where a pattern compares a field.
fn pattern_fields(subject: &Subject) -> FxHashSet<Span> {
    let mut spans = FxHashSet::default();
    let mut note = |part: Visit, _| {
        let Visit::Pattern(pattern) = part else { return };
        for shape in &pattern.fields {
            if let Shape::Equal(value) = shape {
                spans.insert(value.span);
            }
        }
    };
    for rule in &subject.model.rules {
        visit_all(&rule.conditions, Polarity::Both, &mut note);
        rule.actions.iter().for_each(|action| action.visit(&mut note));
    }
    for body in subject.model.functions.iter().filter_map(|function| function.body.as_ref()) {
        body.visit(Polarity::Both, &mut note);
    }
    spans
}
