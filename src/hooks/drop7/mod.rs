//! Drop7's twin: a simulator on bitboards, and what joins it to the game's facts.

mod bitboard;
mod evolve;
mod facts;
mod network;
mod primitives;
mod sight;
mod simulator;
#[cfg(test)]
mod tests;
mod trait_hooks;
mod traits;
mod twin;

use std::sync::Arc;

use super::Hook;
use crate::compile::Model;
use crate::learn::Twins;

pub(super) fn hooks() -> Vec<Hook> {
    let game = include_str!("written_against.rules");
    let primitives =
        [game, include_str!("traits_written_against.rules"), include_str!("evolve_written_against.rules")];
    let evolve =
        |model: &mut Model| Some(Twins { evolve: Some(Arc::new(evolve::Twin::new(model)?)), network: None });
    let network =
        |model: &mut Model| Some(Twins { evolve: None, network: Some(Arc::new(network::Twin::new(model)?)) });
    let mut hooks = vec![
        Hook::native_game("drop7", game, twin::Twin::new),
        Hook::native_learner("drop7.evolve", &primitives, evolve),
        Hook::native_learner(
            "drop7.network",
            &[game, include_str!("network_written_against.rules")],
            network,
        ),
    ];
    hooks.extend(trait_hooks::hooks());
    hooks
}
