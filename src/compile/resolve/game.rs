//! Resolves `game`, `policy for` and moves, and adds the built-in facts that come with them.

use std::sync::Arc;

use super::resolver::Resolver;
use crate::compile::model::Named;
use crate::compile::{Callable, Class, GameModel, Owner, PolicyModel, Stuck, Ties};
use crate::source::{Diagnostic, plural};
use crate::syntax::ast::{self, Declaration, Item, Name, Target};
use crate::value::{Enum, KindId, Type};

impl<'a> Resolver<'a> {
    /// Whether the text being resolved is a game's, and not a policy's or a plain program's.
    pub fn is_in_game(&self) -> bool {
        self.owner == Owner::Base && self.model.game.is_some()
    }

    /// Declares the game or the policy. This comes first, since other declarations are checked against it.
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
        let player = self.add_kind("player", &who, Class::Status, None);
        let turn = self.add_kind("turn", &who, Class::Status, None);
        let won = self.add_kind("won", &who, Class::Status, None);
        let lost = self.add_kind("lost", &who, Class::Status, None);
        let drawn = self.add_kind("drawn", &[], Class::Status, None);
        let over = self.add_kind("over", &[], Class::Status, None);
        self.model.kinds[turn.index()].schema.key = Some(Vec::new());
        self.name_built_in(&[player, turn, won, lost, drawn, over]);
        self.model.game = Some(GameModel {
            name: game.name.text.clone(),
            doc: doc.to_owned(),
            players,
            player_type,
            stuck: stuck.unwrap_or(Stuck::Draws),
            measures: game.measures.iter().map(|measure| self.declare_function(measure)).collect(),
            stuck_if: game.stuck_if.as_ref().map(|test| self.add_function(test)),
            payoff: game.payoff.as_ref().map(|payoff| self.add_function(payoff)),
            hidden_kinds: Vec::new(),
            secret_moves: Vec::new(),
            player,
            turn,
            won,
            lost,
            drawn,
            over,
        });
    }

    fn declare_policy(&mut self, target: &Target, doc: &str) {
        let player_type = self.model.game.as_ref().map_or(Type::Symbol, |game| game.player_type.clone());
        let who = ("p", player_type);
        let chosen = ("move", Type::Fact(None));
        let me = self.add_kind("me", std::slice::from_ref(&who), Class::PolicyView, None);
        let legal = self.add_kind("legal", std::slice::from_ref(&chosen), Class::PolicyView, None);
        let played = self.add_kind("played", &[who, chosen.clone()], Class::PolicyView, None);
        let odds = self.add_kind("odds", &[chosen, ("probability", Type::Float)], Class::PolicyView, None);
        self.model.kinds[me.index()].schema.key = Some(Vec::new());
        self.model.kinds[played.index()].schema.key = Some(vec![0]);
        self.model.policy = Some(PolicyModel {
            doc: doc.to_owned(),
            is_for_any: matches!(target, Target::Any),
            ties: Ties::Random,
            search: None,
            evolve: None,
            network: None,
            needs_guesses: false,
            me,
            legal,
            played,
            odds,
        });
    }

    /// Names a policy's built-in facts. This comes last, so that the policy's own declarations shadow them.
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

    pub fn declare_move(&mut self, name: &Name, parameters: &'a [ast::Field], is_secret: bool) {
        if !self.is_in_game() {
            let mut diagnostic = Diagnostic::error("only a game has moves");
            if self.owner == Owner::Base {
                diagnostic = diagnostic.with_help("declare one: `game name { players first, second }`");
            }
            self.report(name.span, diagnostic);
        }
        let kind = match self.model.callable(&name.text, self.owner) {
            Some(&Callable::Kind(kind)) if self.model.kind(kind).class == Class::Move => kind,
            _ => {
                let kind = self.declare_kind(name, parameters, Class::Move);
                if is_secret && let Some(game) = &mut self.model.game {
                    game.secret_moves.push(kind);
                }
                return;
            }
        };
        if self.model.game.as_ref().is_some_and(|game| game.secret_moves.contains(&kind) != is_secret) {
            let message = format!("only some of the rules of the move `{}` are `secret`", name.text);
            let help = "make them all secret, or give the secret ones a name of their own";
            self.report(name.span, Diagnostic::error(message).with_help(help));
        }
        let earlier = self.model.kind(kind);
        if earlier.fields.len() != parameters.len() {
            let message = format!("`{}` has {} elsewhere", name.text, plural(earlier.fields.len(), "field"));
            self.report(
                name.span,
                Diagnostic::error(message).note("rules that share a move's name share its fields"),
            );
        }
    }

    /// Gives a move's untyped fields the types of its variables, to catch a policy's misspelt symbol.
    pub fn infer_move_types(&mut self) {
        if self.owner != Owner::Base {
            return;
        }
        for kind in self.model.kinds_where(|kind| kind.class == Class::Move) {
            for column in 0..self.model.kind(kind).fields.len() {
                let inferred = self.move_field_type(kind, column);
                let field = &mut self.model.kinds[kind.index()].schema.fields[column];
                if field.ty == Type::Any {
                    field.ty = inferred;
                }
            }
        }
    }

    /// A type that covers what every rule of this move puts in the column.
    fn move_field_type(&self, kind: KindId, column: usize) -> Type {
        let mut types = Vec::new();
        for rule in &self.model.rules {
            if let Some(declared) = rule.as_move()
                && declared.kind == kind
            {
                types.push(rule.slots[declared.fields[column].index()].ty.clone());
            }
        }
        match types.into_iter().reduce(|a, b| a.join(&b)) {
            Some(ty) if ty.is_int() => Type::Int,
            Some(ty @ (Type::Bool | Type::Symbol | Type::Enum(_) | Type::String | Type::Fact(_))) => ty,
            _ => Type::Any,
        }
    }
}
