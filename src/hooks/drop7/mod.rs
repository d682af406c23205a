//! Drop7's twin: a simulator on bitboards, and what joins it to the game's facts.

mod bitboard;
mod facts;
mod simulator;
#[cfg(test)]
mod tests;
mod trait_hooks;
mod traits;
mod twin;

use super::Hook;

pub(super) fn hooks() -> Vec<Hook> {
    let mut hooks = vec![Hook::native_game("drop7", include_str!("written_against.rules"), twin::Twin::new)];
    hooks.extend(trait_hooks::hooks());
    hooks
}
