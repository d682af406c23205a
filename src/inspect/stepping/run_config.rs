//! What a session or a rule test is to run.

use std::sync::Arc;

use crate::compile::Strategy;
use crate::engine::Program;
use crate::game::{Game, ReplaySetup, Setup};
use crate::policy::{Player, Policy};
use crate::source::{Result, Source};

#[derive(Clone)]
pub(crate) enum RunConfig {
    Program {
        program: Program,
        strategy: Option<Strategy>,
        facts: Vec<Arc<Source>>,
    },
    Game {
        game: Game,
        /// `None` is a human.
        seats: Vec<Option<Policy>>,
        setup: Setup,
        /// The game's number in a match with this seed, from 0. The number decides the game's draws.
        number: u64,
        replay_setup: ReplaySetup,
        /// Called with each player once its `init` has run.
        prepare: Option<Arc<Preparation>>,
    },
}

pub(crate) type Preparation = dyn Fn(&mut Player) -> Result<()> + Send + Sync;

#[cfg(feature = "cli")]
impl RunConfig {
    /// Whether the seed can matter.
    pub fn may_draw(&self) -> bool {
        match self {
            Self::Program { program, strategy, .. } => {
                let model = &program.0.model;
                strategy.or(model.strategy) == Some(Strategy::Random) || model.game_calls_random()
            }
            Self::Game { game, seats, .. } => {
                game.0.calls_random || game.0.has_chance() || seats.iter().any(Option::is_some)
            }
        }
    }
}
