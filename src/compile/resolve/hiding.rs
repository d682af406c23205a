//! Resolves `seen by`, and finds out whether a policy must guess at what it cannot see.

use super::resolver::Resolver;
use crate::compile::{GameModel, Owner, Polarity, SeenBy, Summaries, visit_all};
use crate::source::{Diagnostic, listing};
use crate::syntax::ast::{self, Name};
use crate::value::{KindId, Type};

impl Resolver<'_> {
    pub fn declare_seen_by(&mut self, kind: KindId, viewer: &Name) {
        if !self.is_in_game() {
            let help = "leave it out; only a game has players to hide a fact from";
            return self.report(
                viewer.span,
                Diagnostic::error("only a game's facts have `seen by`").with_help(help),
            );
        }
        let declared = self.model.kind(kind);
        let seen_by = match declared.column(&viewer.text) {
            Some(column) => SeenBy::Field(column),
            None if viewer.text == "nobody" => SeenBy::Nobody,
            None => {
                let error = Diagnostic::error(format!("`{}` has no field `{}`", declared.name, viewer.text))
                    .with_help("name the field that holds the player, or write `seen by nobody`")
                    .suggesting(&viewer.text, declared.field_names().chain(["nobody"]));
                return self.report(viewer.span, error);
            }
        };
        self.model.kinds[kind.index()].seen_by = seen_by;
        if let Some(game) = &mut self.model.game {
            game.hidden_kinds.push(kind);
        }
    }

    /// Reports a `seen by` field that cannot hold a player. The kind's fields must have their types.
    pub fn check_seen_by(&mut self, declared: &ast::FactKind) {
        let Some(viewer) = &declared.seen_by else { return };
        let Some(game) = &self.model.game else { return };
        let Some(kind) = self.model.kind_named(&declared.name.text, self.owner) else { return };
        let kind = self.model.kind(kind);
        let SeenBy::Field(column) = kind.seen_by else { return };
        let ty = &kind.fields[column].ty;
        let can_hold_a_player = match ty {
            Type::Enum(members) => game.players.iter().any(|&player| members.ordinal(player).is_some()),
            _ => ty.overlaps(&Type::Symbol),
        };
        if can_hold_a_player {
            return;
        }
        let players = listing(game.players.iter().map(|&player| self.model.heap.text(player)), "and");
        let message =
            format!("{} is {}, so it cannot hold a player", kind.describe_field(column), ty.described());
        let help =
            format!("name a field that is a `symbol` or an enum of {players}, or write `seen by nobody`");
        self.report(viewer.span, Diagnostic::error(message).with_help(help));
    }

    pub fn note_need_of_guesses(&mut self) {
        let Some(policy) = &self.model.policy else { return };
        if !self.model.game.as_ref().is_some_and(GameModel::hides_anything) {
            return;
        }
        let reads = Summaries::new(&self.model).of(|visitor| {
            for body in self.model.functions.iter().filter_map(|function| function.body.as_ref()) {
                body.visit(Polarity::Both, visitor);
            }
            for rule in self.model.rules.iter().filter(|rule| rule.owner == Owner::Policy) {
                visit_all(&rule.conditions, Polarity::Both, visitor);
                for action in &rule.actions {
                    action.visit(visitor);
                }
            }
        });
        let needs_guesses = reads.looks_ahead || policy.search.is_some();
        if let Some(policy) = &mut self.model.policy {
            policy.needs_guesses = needs_guesses;
        }
    }
}
