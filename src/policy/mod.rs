//! Policies and the players that play by them: decisions, look-ahead, and what a player remembers.

mod board;
mod compiled;
mod decision;
mod gallery;
mod look_ahead;
mod mind;
mod outsider;
mod player;
mod public;
mod recall;
mod search;

pub use decision::Decision;
pub(crate) use decision::Opinions;
pub(crate) use gallery::{Gallery, Spectator};
pub(crate) use mind::{Mind, Thought};
pub(crate) use outsider::{Forfeit, Outsider};
pub use player::Player;
pub use public::Policy;
