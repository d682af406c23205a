//! What stands for a move that a player does not see. No rule can have such a name.

pub(super) const SECRET_MOVE: &str = "a secret move";
pub(super) const CHANCE_MOVE: &str = "a move by chance";

/// Whether a firing with this name stands for a move that is not seen.
pub(crate) fn is_unnamed(rule: &str) -> bool {
    rule == SECRET_MOVE || rule == CHANCE_MOVE
}
