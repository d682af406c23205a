//! What a learner is given.

use super::twins::Twins;
use crate::compile::{Compiled, PolicyModel};
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{GameStreams, Position, Setup, seeds};
use crate::policy::Policy;
use crate::source::Result;
use crate::syntax::ast::{Declaration, Item};
use crate::value::checksum;

/// A loaded policy file whose `evolve` or `network` declaration lists the functions and queries that a learner may
/// use. The declarations are kept so that the learnt policy can be written with copies of them.
pub(crate) struct LearnerSpec {
    pub policy: Policy,
    pub declarations: Vec<Declaration>,
    pub twins: Twins,
}

impl LearnerSpec {
    pub fn program(&self) -> &Compiled {
        &self.policy.rules.as_ref().expect("a learner's spec is read from a file").program
    }

    pub fn model(&self) -> &PolicyModel {
        self.program().model.policy.as_ref().expect("a learner's spec is a policy")
    }

    /// The measure that scores a game: the first, if the game is for one player, and has any and no payoff.
    pub fn scoring_measure(&self) -> Option<String> {
        if self.policy.game.players().len() != 1 || self.has_payoff() {
            return None;
        }
        self.policy.game.0.measure_names().into_iter().next()
    }

    pub fn has_payoff(&self) -> bool {
        self.program().game().payoff.is_some()
    }

    /// The name of what the learner maximises.
    pub fn objective(&self) -> String {
        if self.has_payoff() {
            let is_alone = self.policy.game.players().len() == 1;
            return if is_alone { "payoff" } else { "payoff against random" }.to_owned();
        }
        self.scoring_measure().unwrap_or_else(|| "score against random".to_owned())
    }

    /// Changes whenever the game, the declarations or a parameter does. Checkpoints hold it.
    pub(super) fn fingerprint(&self) -> String {
        let model = &self.program().model;
        let mut parts = Vec::new();
        for declaration in model.game_text.iter().chain(&self.declarations) {
            if !matches!(declaration.item, Item::Test(_) | Item::Board(_) | Item::Policy(_)) {
                parts.push(model.sources.locate(declaration.span).text());
            }
        }
        for parameter in self.policy.game.parameters().iter().chain(&model.parameters) {
            parts.push(parameter.value.to_string());
        }
        checksum(parts.join("\n").as_bytes())
    }

    /// The streams of game `number` of a match with this seed.
    pub(super) fn streams(&self, seed: u64, number: u64) -> GameStreams {
        seeds::game_streams(seed, number, self.program().game().players.len())
    }

    /// The start of a game whose chance draws from `random`.
    pub(super) fn start(&self, random: Stream) -> Result<Position> {
        Position::arranged(&self.policy.game, random, EventSink::default(), &Setup::default())
    }

    /// The position that every game starts from. `None` if the start is random.
    pub(super) fn fixed_start(&self) -> Result<Option<Position>> {
        let start = self.start(Stream::new(&[0]))?;
        Ok(if start.machine.random.was_used() { None } else { Some(start) })
    }
}
