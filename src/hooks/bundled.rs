//! The hooks of the bundled games.

use std::sync::LazyLock;

use super::hook::Hook;
use super::{drop7, gomoku};

pub(super) static HOOKS: LazyLock<Vec<Hook>> = LazyLock::new(|| [drop7::hooks(), gomoku::hooks()].concat());

/// Names that `native` may give to a function, and that have no twin: the compiled rules are faster than one.
pub(super) const NAMES_WITHOUT_TWINS: [&str; 3] =
    ["gomoku.joined", "gomoku.is_blocked_four", "gomoku.makes_five"];
