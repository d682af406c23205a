//! What `game` and `policy for` add to a program.

use std::sync::Arc;

use super::ir::{Action, Effect};
use super::model::{Callable, Named};
use super::resolver::Resolver;
use super::{GameModel, Model, PolicyModel, Stuck, Ties};
use crate::compile::{Class, Owner};
use crate::eval::Verb;
use crate::source::{Diagnostic, plural};
use crate::syntax::ast::{self, Declaration, Item, Name, Target};
use crate::value::{Enum, KindId, Type};

impl<'a> Resolver<'a> {
    pub fn is_in_game(&self) -> bool {
        self.owner == Owner::Base && self.model.game.is_some()
    }

    pub fn declare_header(&mut self, declarations: &'a [Declaration]) {
        for declaration in declarations {
            match (&declaration.item, self.owner) {
                (Item::Game(game), Owner::Base) if self.model.game.is_none() => {
                    self.declare_game(game, &declaration.doc)
                }
                (Item::Policy(target), Owner::Policy) if self.model.policy.is_none() => {
                    self.declare_policy(target, &declaration.doc)
                }
                (Item::Game(_) | Item::Policy(_), _) => {
                    self.error(
                        declaration.span,
                        "a file and the files that it uses can declare only one game, or one policy",
                    );
                }
                _ => {}
            }
        }
    }

    fn declare_game(&mut self, game: &'a ast::Game, doc: &str) {
        let players = self.symbols(&game.players);
        if players.is_empty() {
            let help = format!("name them: `game {} {{ players first, second }}`", game.name.text);
            self.report(game.name.span, Diagnostic::error("this game has no players").with_help(help));
        }
        let player_type = Type::Enum(Arc::new(Enum::new("player".to_owned(), players.clone())));
        let outcomes = [("draws", Stuck::Draws), ("loses", Stuck::Loses), ("wins", Stuck::Wins)];
        let stuck = game.stuck.as_ref().and_then(|word| self.choice(word, "outcome", &outcomes));
        let who = [("p", player_type.clone())];
        let [player, turn, won, lost] =
            ["player", "turn", "won", "lost"].map(|name| self.add_kind(name, &who, Class::Status, None));
        let [drawn, over] = ["drawn", "over"].map(|name| self.add_kind(name, &[], Class::Status, None));
        self.model.kinds[turn.index()].schema.key = Some(Vec::new());
        self.name_built_in(&[player, turn, won, lost, drawn, over]);
        self.model.game = Some(GameModel {
            name: game.name.text.clone(),
            doc: doc.to_owned(),
            players,
            player_type,
            stuck: stuck.unwrap_or(Stuck::Draws),
            measures: game.measures.iter().map(|measure| self.declare_function(measure)).collect(),
            player,
            turn,
            won,
            lost,
            drawn,
            over,
        });
    }

    fn declare_policy(&mut self, target: &Target, doc: &str) {
        let who = ("p", self.model.game.as_ref().map_or(Type::Symbol, |game| game.player_type.clone()));
        let chosen = ("move", Type::Fact(None));
        let mut view = |name, fields: &[(&str, Type)]| self.add_kind(name, fields, Class::PolicyView, None);
        let policy = PolicyModel {
            doc: doc.to_owned(),
            is_for_any: matches!(target, Target::Any),
            ties: Ties::Random,
            search: None,
            evolve: None,
            network: None,
            me: view("me", std::slice::from_ref(&who)),
            legal: view("legal", std::slice::from_ref(&chosen)),
            played: view("played", &[who, chosen.clone()]),
            odds: view("odds", &[chosen, ("probability", Type::Float)]),
        };
        self.model.kinds[policy.me.index()].schema.key = Some(Vec::new());
        self.model.kinds[policy.played.index()].schema.key = Some(vec![0]);
        self.model.policy = Some(policy);
    }

    /// These are named last, so that a policy's own names hide them.
    pub fn declare_policy_facts(&mut self) {
        if let Some(policy) = &self.model.policy {
            self.name_built_in(&[policy.me, policy.legal, policy.played, policy.odds]);
        }
    }

    fn name_built_in(&mut self, kinds: &[KindId]) {
        for &kind in kinds {
            let name = self.model.kind(kind).name.clone();
            let built_in = Named { meaning: Callable::Kind(kind), span: None };
            self.model.names_mut(self.owner).callables.entry(name).or_insert(built_in);
        }
    }

    pub fn declare_move(&mut self, name: &Name, parameters: &'a [ast::Field]) {
        if !self.is_in_game() {
            let help = "declare one: `game name { players first, second }`";
            let help = (self.owner == Owner::Base).then(|| help.to_owned());
            self.report(name.span, Diagnostic::error("only a game has moves").maybe_help(help));
        }
        let earlier = match self.model.callable(&name.text, self.owner) {
            Some(&Callable::Kind(kind)) if self.model.kind(kind).class == Class::Move => {
                self.model.kind(kind)
            }
            _ => {
                self.declare_kind(name, parameters, Class::Move);
                return;
            }
        };
        if earlier.fields.len() != parameters.len() {
            let message = format!("`{}` has {} elsewhere", name.text, plural(earlier.fields.len(), "field"));
            self.report(
                name.span,
                Diagnostic::error(message).note("rules that share a move's name share its fields"),
            );
        }
    }

    /// Types a move's fields by its variables, so that a policy's misspelt symbol is caught.
    pub fn infer_move_types(&mut self) {
        for kind in self.model.kinds_where(|kind| kind.class == Class::Move && self.owner == Owner::Base) {
            for column in 0..self.model.kind(kind).fields.len() {
                let types = self.model.rules.iter().filter_map(|rule| {
                    let declared = rule.as_move().filter(|declared| declared.kind == kind)?;
                    Some(rule.slots[declared.fields[column].index()].ty.clone())
                });
                let inferred = match types.reduce(|a, b| a.join(&b)) {
                    Some(ty) if ty.is_int() => Type::Int,
                    Some(ty @ (Type::Bool | Type::Symbol | Type::Enum(_) | Type::String | Type::Fact(_))) => {
                        ty
                    }
                    _ => Type::Any,
                };
                let field = &mut self.model.kinds[kind.index()].schema.fields[column];
                if field.ty == Type::Any {
                    field.ty = inferred;
                }
            }
        }
    }
}

impl Model {
    pub fn can_be_won(&self) -> bool {
        self.can_end(Verb::Win, Stuck::Wins)
    }

    /// Being stuck is a draw unless the game says otherwise, so that says nothing of its intent.
    pub fn can_only_be_lost(&self) -> bool {
        !self.can_be_won() && !self.can_end(Verb::Draw, Stuck::Wins) && self.can_end(Verb::Lose, Stuck::Loses)
    }

    fn can_end(&self, by: Verb, or_by: Stuck) -> bool {
        self.game.iter().any(|game| game.stuck == or_by)
            || self.rules.iter().any(|rule| says(&rule.actions, by))
    }
}

fn says(actions: &[Action], verb: Verb) -> bool {
    actions.iter().any(|action| match &action.effect {
        Effect::Signal(said, _) => *said == verb,
        Effect::If(_, then, otherwise) => says(then, verb) || says(otherwise, verb),
        Effect::For(_, body) => says(body, verb),
        _ => false,
    })
}
