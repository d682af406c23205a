//! Games that a person plays or watches. A [`Session`] takes [`Command`]s, and gives back what to show as data.
//! It does no input or output, so the line dialogue and the full screen share it.

mod command;
mod lineup;
mod session;
mod view;

pub(crate) use command::{COMMANDS, Command};
pub(crate) use lineup::{Lineup, PolicyLoader};
pub(crate) use session::{ReplayedGame, Session};
pub(crate) use view::{Choice, Heat, Line, Reply, View};
