//! Policies and the players that play by them: decisions, look-ahead, and what a player remembers.

mod agent;
#[cfg(feature = "cli")]
mod board;
mod compiled;
mod decision;
mod depth_first;
mod external;
mod guide;
mod look_ahead;
#[cfg(feature = "cli")]
pub(crate) mod memory_file;
mod player;
mod public;
#[cfg(feature = "cli")]
mod recall;
mod rollout;
mod runner;
mod search;
mod tracer;

pub use agent::Agent;
pub use decision::Decision;
pub(crate) use decision::MoveScores;
#[cfg(feature = "cli")]
pub(crate) use external::ExternalPlayer;
pub(crate) use external::Forfeit;
pub use player::Player;
pub use public::Policy;
pub(crate) use runner::{PolicyRun, PolicyRunner};
#[cfg(feature = "cli")]
pub(crate) use tracer::Observer;
pub(crate) use tracer::Tracer;
