//! What every lint is given.

use super::contents::Contents;
use super::data::Data;
use super::text::ProgramText;
use crate::compile::ir::{Pattern, Role, RuleDef};
use crate::compile::{Model, Owner, Polarity, Strategy, Summaries, Visit, visit_all};
use crate::source::{Location, Span};

/// The program that is being checked, both as written and as compiled, with the analyses that the lints share.
pub(super) struct Context<'a> {
    pub model: &'a Model,
    pub owner: Owner,
    pub text: &'a ProgramText<'a>,
    pub data: &'a Data,
    pub contents: Contents<'a>,
    pub summaries: Summaries,
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model, owner: Owner, text: &'a ProgramText<'a>, data: &'a Data) -> Self {
        let contents = Contents::new(model, text, data);
        Self { model, owner, text, data, contents, summaries: Summaries::new(model) }
    }

    /// The owner's rules and moves.
    pub fn rules(&self) -> impl Iterator<Item = &RuleDef> {
        self.model.rules.iter().filter(|rule| rule.owner == self.owner && !matches!(rule.role, Role::Init))
    }

    /// Whether the earlier of two rules of one priority always fires first.
    pub fn fires_in_order(&self) -> bool {
        match (self.owner, self.model.strategy) {
            (_, Some(strategy)) => strategy == Strategy::Order,
            (Owner::Policy, None) => true,
            (Owner::Base, None) => self.model.game.is_some(),
        }
    }

    /// Calls `visit` for every pattern in every rule and function, whoever owns it.
    pub fn for_each_pattern(&self, mut visit: impl FnMut(&Pattern)) {
        let mut visitor = |part: Visit, _| {
            if let Visit::Pattern(pattern) = part {
                visit(pattern);
            }
        };
        for rule in &self.model.rules {
            visit_all(&rule.conditions, Polarity::Both, &mut visitor);
            if let Some(declared) = rule.as_move() {
                visit_all(&declared.unless, Polarity::Both, &mut visitor);
            }
            for action in &rule.actions {
                action.visit(&mut visitor);
            }
        }
        for function in &self.model.functions {
            if let Some(body) = &function.body {
                body.visit(Polarity::Both, &mut visitor);
            }
        }
    }

    /// Whether a bare word means something other than a symbol.
    pub fn is_type_or_constant(&self, word: &str) -> bool {
        const TYPE_NAMES: [&str; 7] = ["any", "bool", "int", "float", "symbol", "string", "fact"];
        TYPE_NAMES.contains(&word) || self.model.constant(word, self.owner).is_some()
    }

    pub fn locate(&self, span: Span) -> Location {
        self.model.sources.locate(span)
    }

    pub fn quote(&self, span: Span) -> String {
        format!("`{}`", self.locate(span).text())
    }
}
