//! Drop7's twins: a simulator on bitboards, and what joins it to the game, to `features` and to the learners.

mod bitboard;
mod board_features;
mod champion_features;
#[cfg(test)]
mod champion_tests;
mod efforts;
#[cfg(feature = "cli")]
mod environment;
#[cfg(feature = "cli")]
mod evolve;
mod facts;
mod feature_extractor;
mod feature_hooks;
mod hashes;
mod network;
#[cfg(feature = "cli")]
mod primitives;
mod search;
mod simulator;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod train_features;
mod twin;

use std::sync::Arc;

use super::check::Reference;
use super::hook::{Builder, Hook};
use crate::compile::Model;
use crate::learn::Twins;
use champion_features::ChampionView;
#[cfg(feature = "cli")]
use evolve::Drop7Evolve;
use feature_extractor::View;
use network::Drop7Network;
use train_features::BoardView;
use twin::Drop7Game;

const GAME: &str = include_str!("../../../rules/drop7/game.rules");
const FEATURES: &str = include_str!("../../../rules/drop7/features.rules");
const EVOLVE: &str = include_str!("../../../rules/drop7/learn/evolve.rules");
const MODERN: &str = include_str!("../../../rules/drop7/learn/modern.rules");
const TRAIN: &str = include_str!("../../../rules/drop7/learn/train.rules");
const CHAMPION: &str = include_str!("../../../rules/drop7/learn/champion.rules");

pub(super) fn hooks() -> Vec<Hook> {
    let primitives = Reference::bundled(&[GAME, FEATURES, EVOLVE, MODERN]);
    let mut hooks = vec![
        Hook::new("drop7", &Reference::bundled(&[GAME]), Builder::game(Drop7Game::new)),
        Hook::new("drop7.evolve", &primitives, Builder::Learner(evolve_twin)),
        Hook::new(
            "drop7.network",
            &Reference::bundled(&[GAME, TRAIN]),
            Builder::Learner(network_twin::<BoardView>),
        ),
        Hook::new(
            "drop7.champion",
            &Reference::bundled(&[GAME, CHAMPION]),
            Builder::Learner(network_twin::<ChampionView>),
        ),
    ];
    hooks.extend(feature_hooks::hooks(&Reference::bundled(&[GAME, FEATURES])));
    hooks
}

#[cfg(feature = "cli")]
fn evolve_twin(model: &mut Model) -> Option<Twins> {
    Some(Twins { evolve: Some(Arc::new(Drop7Evolve::new(model)?)), network: None })
}

/// Only the command line evolves policies. Without it the hook is still known, and has nothing to supply.
#[cfg(not(feature = "cli"))]
fn evolve_twin(_: &mut Model) -> Option<Twins> {
    Some(Twins::default())
}

fn network_twin<V: View>(model: &mut Model) -> Option<Twins> {
    Some(Twins {
        #[cfg(feature = "cli")]
        evolve: None,
        network: Some(Arc::new(Drop7Network::<V>::new(model)?)),
    })
}
