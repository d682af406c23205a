//! Warnings about programs that load, but probably do not say what was meant.
//!
//! A false alarm costs more than a miss, so every lint keeps quiet about what it cannot see through.

mod actions;
mod allow;
mod contents;
mod joins;
mod loops;
mod marks;
mod never_fires;
mod never_made;
mod shadows;
mod symbols;
mod text;
mod variables;

use rustc_hash::FxHashSet;

use crate::compile::ir::{Role, RuleDef};
use crate::compile::{Model, Owner, Summaries, effects};
use crate::source::{Diagnostic, Location, Span};
use allow::Allowances;
use contents::Contents;
pub(crate) use contents::Data;
use text::Text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lint {
    UnusedVariable,
    NeverMade,
    MisspeltSymbol,
    RetriggersItself,
    NeverFires,
    CrossProduct,
    UnmarkedVariable,
    WholeRandom,
    OverriddenAction,
    Unknown,
}

impl Lint {
    const ALLOWABLE: [Self; 9] = [
        Self::UnusedVariable,
        Self::NeverMade,
        Self::MisspeltSymbol,
        Self::RetriggersItself,
        Self::NeverFires,
        Self::CrossProduct,
        Self::UnmarkedVariable,
        Self::WholeRandom,
        Self::OverriddenAction,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::UnusedVariable => "unused_variable",
            Self::NeverMade => "never_made",
            Self::MisspeltSymbol => "misspelt_symbol",
            Self::RetriggersItself => "retriggers_itself",
            Self::NeverFires => "never_fires",
            Self::CrossProduct => "cross_product",
            Self::UnmarkedVariable => "unmarked_variable",
            Self::WholeRandom => "whole_random",
            Self::OverriddenAction => "overridden_action",
            Self::Unknown => "unknown_lint",
        }
    }
}

struct Finding {
    lint: Lint,
    span: Span,
    warning: Diagnostic,
}

impl Finding {
    fn new(lint: Lint, span: Span, warning: Diagnostic) -> Self {
        Self { lint, span, warning }
    }
}

/// What every lint looks at.
struct Subject<'a> {
    model: &'a Model,
    owner: Owner,
    text: &'a Text<'a>,
    data: &'a Data,
    contents: Contents<'a>,
    summaries: Summaries,
}

impl Subject<'_> {
    /// The owner's rules and moves.
    fn rules(&self) -> impl Iterator<Item = &RuleDef> {
        self.model.rules.iter().filter(|rule| rule.owner == self.owner && !matches!(rule.role, Role::Init))
    }

    fn locate(&self, span: Span) -> Location {
        self.model.sources.locate(span)
    }

    fn quote(&self, span: Span) -> String {
        format!("`{}`", self.locate(span).text())
    }
}

/// The warnings about `owner`'s files, which are those from `first_file` on, in the order of the source.
pub(crate) fn lint(model: &Model, owner: Owner, first_file: u32, data: &Data) -> Vec<(Lint, Diagnostic)> {
    let text = Text::new(model, owner, first_file);
    let contents = Contents::new(model, &text, data);
    let subject = Subject { model, owner, text: &text, data, contents, summaries: Summaries::new(model) };
    let (allowances, mut findings) = Allowances::read(&text);
    // Of two findings at one place the first is kept, so causes come before their effects.
    let lints = [
        variables::check,
        actions::check,
        symbols::check,
        never_made::check,
        loops::check,
        never_fires::check,
        shadows::check,
        joins::check,
    ];
    findings.extend(lints.iter().flat_map(|check| check(&subject)));
    let mut places = FxHashSet::default();
    findings.retain(|found| {
        found.span.file >= first_file
            && places.insert(found.span)
            && !allowances.cover(found.lint, found.span)
    });
    findings.sort_by_key(|found| found.span);
    let finish = |Finding { lint, span, warning }| {
        let warning = warning.at(subject.locate(span));
        match lint {
            Lint::Unknown => (lint, warning),
            _ => {
                (lint, warning.note(format!("if this is meant, write `// allow({})` above it", lint.name())))
            }
        }
    };
    findings.into_iter().map(finish).collect()
}
