//! The twin of Gomoku, and the hooks of its `threats` policy.

mod arguments;
mod empty_cells;
mod engine;
mod grid;
mod playout;
mod stones;
mod threats;
mod twin;

use super::check::Reference;
use super::hook::{Builder, Hook};
use grid::Grid;

const GAME: &str = include_str!("../../../rules/gomoku/game.rules");
const THREATS: &str = include_str!("../../../rules/gomoku/threats.rules");

pub(super) fn hooks() -> Vec<Hook> {
    let mut hooks = vec![Hook::new("gomoku", &Reference::bundled(&[GAME]), Builder::game(Grid::new))];
    hooks.extend(threats::hooks(&Reference::bundled(&[GAME, THREATS])));
    hooks
}
