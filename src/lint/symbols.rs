//! `misspelt_symbol`: any word is a symbol, so where no enum guards a field, a typo loads silently.
//!
//! Similar spelling alone proves nothing: `gita` and `sita` are both names. A typo also shows in how it is used. It is looked
//! for but never stored, or it is stored once and never looked for.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::finding::{Finding, Lint};
use super::variables::are_of_a_series;
use crate::compile::ir::Shape;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{Expr, Form, Infix, Item};
use crate::syntax::walk::Part;

const MAX_SYMBOL_LENGTH: usize = 64;

#[derive(Default)]
struct Uses {
    /// In a pattern or a comparison.
    sought: Vec<Span>,
    /// Anywhere else.
    stored: Vec<Span>,
    /// How many of those are in `init` or a constant, where lists of similar names are normal.
    listed: usize,
    /// An enum, a game's players or a data file has it, so it is spelt as meant.
    is_declared: bool,
}

impl Uses {
    fn count(&self) -> usize {
        self.sought.len() + self.stored.len()
    }
}

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let symbols = uses_by_symbol(context);
    let mut by_deletion: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for &name in symbols.keys() {
        for deletion in deletions(name) {
            by_deletion.entry(deletion).or_default().push(name);
        }
    }
    let mut findings = Vec::new();
    for (&name, uses) in &symbols {
        let is_odd = uses.stored.is_empty() || uses.count() == 1;
        if uses.is_declared || !is_odd {
            continue;
        }
        let mut near = FxHashSet::default();
        for deletion in deletions(name) {
            near.extend(
                by_deletion[&deletion].iter().copied().filter(|other| is_one_typo_apart(name, other)),
            );
        }
        // A symbol with several neighbours is probably one of a family, and no typo.
        let [meant] = near.into_iter().collect::<Vec<_>>()[..] else { continue };
        if !is_likely_typo(context, &symbols, name, meant) {
            continue;
        }
        for &span in uses.sought.iter().chain(&uses.stored) {
            let label =
                if uses.stored.is_empty() { "nothing ever stores this" } else { "nothing else uses this" };
            let warning = Diagnostic::warning(format!("the symbol `{name}` is one letter from `{meant}`"))
                .label(label)
                .with_help(format!(
                    "did you mean `{meant}`? An `enum` as the field's type would catch such slips"
                ))
                .with_fix(name, meant);
            findings.push(Finding::new(Lint::MisspeltSymbol, span, warning));
        }
    }
    findings
}

fn is_likely_typo(context: &Context, symbols: &IndexMap<&str, Uses>, name: &str, meant: &str) -> bool {
    let uses = &symbols[name];
    let meant_uses = &symbols[meant];
    if uses.stored.is_empty() && !context.contents.awaits_data {
        // If each is used once, either could be the typo, and the rule that cannot match is the place to look.
        return meant_uses.is_declared || !meant_uses.stored.is_empty();
    }
    let looks_alike = name.chars().next() == meant.chars().next() && meant.chars().count() >= 4;
    let is_common = match uses.listed {
        0 => meant_uses.is_declared || meant_uses.count() >= 2,
        _ => meant_uses.count() >= 3,
    };
    looks_alike && uses.count() == 1 && is_common && (uses.listed == 0 || !meant_uses.sought.is_empty())
}

fn is_one_typo_apart(a: &str, b: &str) -> bool {
    let is_long = a.chars().count().max(b.chars().count()) >= 3;
    let lower_a = a.to_lowercase();
    let lower_b = b.to_lowercase();
    strsim::osa_distance(a, b) == 1 && (lower_a == lower_b || is_long && !are_of_a_series(a, b))
}

/// The word, and the word without each of its letters. Two words that are one typo apart share one of these, so an index
/// of them finds neighbours without comparing every pair. This is the symmetric delete algorithm.
fn deletions(word: &str) -> Vec<String> {
    if word.len() > MAX_SYMBOL_LENGTH {
        return Vec::new();
    }
    let without = |(at, letter): (usize, char)| [&word[..at], &word[at + letter.len_utf8()..]].concat();
    word.char_indices().map(without).chain([word.to_owned()]).collect()
}

fn uses_by_symbol<'a>(context: &Context<'a>) -> IndexMap<&'a str, Uses> {
    let mut sought = pattern_fields(context);
    let mut symbols: IndexMap<&str, Uses> = IndexMap::new();
    for declaration in context.text.all() {
        let is_list = matches!(declaration.item, Item::Init(_) | Item::Constant(_));
        let is_board = matches!(declaration.item, Item::Board(_));
        declaration.item.walk(&mut |part| match part {
            Part::Expr(Expr { form: Form::Infix(Infix::Compare(_), a, b), .. }) => {
                sought.extend([a.span, b.span])
            }
            // A `board` stores nothing: its other words are colours, or text to draw.
            Part::Expr(Expr { form: Form::Word(word), span })
                if (!is_board || sought.contains(span)) && !context.is_type_or_constant(word) =>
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
    for name in
        context.text.declared_symbols().into_iter().chain(context.data.symbols.iter().map(String::as_str))
    {
        symbols.entry(name).or_default().is_declared = true;
    }
    symbols
}

/// The spans of the values that patterns compare fields with.
fn pattern_fields(context: &Context) -> FxHashSet<Span> {
    let mut spans = FxHashSet::default();
    context.for_each_pattern(|pattern| {
        for shape in &pattern.fields {
            if let Shape::Equal(value) = shape {
                spans.insert(value.span);
            }
        }
    });
    spans
}
