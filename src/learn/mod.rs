//! Policies that are learnt: by genetic programming, or as a value network. This layer knows no particular game.
//!
//! A [`LearnerSpec`] is a policy file that declares what a learner may use. The learners run its functions and queries
//! as they are written, or through a hook's twin, which gives the same results.

pub(crate) mod evolve;
mod listing;
pub(crate) mod network;
mod seat;

use std::sync::Arc;

use crate::arena::Spread;
use crate::compile::{Compiled, PolicyModel};
use crate::policy::Policy;
use crate::syntax::ast::Declaration;

pub(crate) struct LearnerSpec {
    pub policy: Policy,
    pub declarations: Vec<Declaration>,
    pub twins: Twins,
}

/// What a learner's hook supplies.
#[derive(Clone, Default)]
pub(crate) struct Twins {
    pub evolve: Option<Arc<dyn evolve::EvolveTwin>>,
    pub network: Option<Arc<dyn network::NetworkTwin>>,
}

impl LearnerSpec {
    pub fn program(&self) -> &Compiled {
        &self.policy.rules.as_ref().expect("a lesson is read from a file").program
    }

    pub fn model(&self) -> &PolicyModel {
        self.program().model.policy.as_ref().expect("a lesson is a policy")
    }

    /// What a game is scored by: its first measure if it is for one player, and else the result.
    pub fn aim(&self) -> String {
        let is_solo = self.policy.game.players().len() == 1;
        self.policy
            .game
            .0
            .measure_names()
            .into_iter()
            .next()
            .filter(|_| is_solo)
            .unwrap_or("score against random".to_owned())
    }

    /// Changes whenever the game, the declarations or a parameter does.
    pub fn fingerprint(&self) -> String {
        let model = &self.program().model;
        let game = &self.policy.game;
        let declarations = model
            .game_text
            .iter()
            .chain(&self.declarations)
            .filter(|declaration| listing::bears_on_learning(declaration));
        let texts = declarations.map(|declaration| model.sources.locate(declaration.span).text());
        let values =
            game.parameters().iter().chain(&model.parameters).map(|parameter| parameter.value.to_string());
        format!("{:016x}", checksum(texts.chain(values).collect::<Vec<_>>().join("\n").as_bytes()))
    }
}

/// Stored files hold this, so it is frozen.
fn checksum(bytes: &[u8]) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks(8).fold(bytes.len() as u64, |sum, chunk| crate::value::mix(sum, word(chunk)))
}

/// The mean of some scores.
fn spread(scores: impl IntoIterator<Item = f64>) -> Spread {
    let mut spread = Spread::default();
    scores.into_iter().for_each(|score| spread.add(score));
    spread
}
