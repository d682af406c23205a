//! What a program's actions can do, taken together: how they can end a game, and whether they draw or ask.

use super::effects::all_actions;
use crate::compile::ir::{Effect, Node};
use crate::compile::{GameModel, Model, Owner, Stuck, Visit};
use crate::eval::Verb;

impl Model {
    pub fn can_be_won(&self) -> bool {
        self.has_signal(Verb::Win) || self.has_stuck_outcome(Stuck::Wins)
    }

    /// A draw by being stuck does not count: it is the default, so the game's author may not intend it.
    pub fn can_only_be_lost(&self) -> bool {
        let can_be_lost = self.has_signal(Verb::Lose) || self.has_stuck_outcome(Stuck::Loses);
        can_be_lost && !self.can_be_won() && !self.has_signal(Verb::Draw)
    }

    /// Whether the game's own actions call `random`.
    pub fn game_calls_random(&self) -> bool {
        self.base_actions_contain(|node| matches!(node, Node::Random(_)))
    }

    /// Whether `after` depends on the seed of a decision: for a move's draws, or for a guess.
    pub fn look_ahead_draws(&self) -> bool {
        self.game_calls_random() || self.game.as_ref().is_some_and(GameModel::hides_anything)
    }

    /// Whether the program's actions call `ask`.
    #[cfg(feature = "cli")]
    pub fn asks(&self) -> bool {
        self.base_actions_contain(|node| matches!(node, Node::Ask(..) | Node::AskFor(..)))
    }

    fn has_stuck_outcome(&self, outcome: Stuck) -> bool {
        self.game.as_ref().is_some_and(|game| game.stuck == outcome)
    }

    fn has_signal(&self, verb: Verb) -> bool {
        let mut effects = self.rules.iter().flat_map(|rule| all_actions(&rule.actions));
        effects.any(|(effect, _)| matches!(effect, Effect::Signal(signal, _) if *signal == verb))
    }

    fn base_actions_contain(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        for rule in self.rules.iter().filter(|rule| rule.owner == Owner::Base) {
            for action in &rule.actions {
                action.visit(&mut |part, _| {
                    if let Visit::Expr(expr) = part {
                        found |= test(&expr.node);
                    }
                });
            }
        }
        found
    }
}
