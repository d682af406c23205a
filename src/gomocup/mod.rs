//! Gomocup, the tournament of Gomoku programs: its protocol, its notations for openings, and its `.psq` files.
//!
//! In the protocol a *manager* starts an *engine*, and they exchange lines of text through the engine's standard
//! input and output. gatta can take either side: [`Engine`] answers a manager with the moves of a policy, and
//! [`external_engine`] makes another program a player in gatta's own games.

mod board;
mod clock;
mod engine;
mod inbox;
mod job;
mod lines;
mod manager;
mod openings;
mod policy_host;
mod process;
mod psq;
mod psq_files;
#[cfg(test)]
mod tests;
mod variant;

pub(crate) use engine::Engine;
pub(crate) use manager::{ENGINE_PREFIX, external_engine};
pub(crate) use openings::opening_moves;
pub(crate) use policy_host::{PolicyHost, RulesLoader};
pub(crate) use psq::{EndCode, read_psq};
pub(crate) use psq_files::{PsqFiles, find_psq_file, is_psq_path};

/// The bundled game that is meant when the user names none.
pub(crate) const DEFAULT_GAME: &str = "gomoku";
/// The strongest of that game's bundled policies.
pub(crate) const DEFAULT_POLICY: &str = "threats";
