//! The hooks of the bundled games.

use std::sync::LazyLock;

use super::Hook;

pub(super) static HOOKS: LazyLock<Vec<Hook>> =
    LazyLock::new(|| [super::drop7::hooks(), super::gomoku::hooks()].concat());
